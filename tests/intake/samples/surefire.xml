<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="shop.CartTest" tests="2" failures="1">
  <testcase name="total" classname="shop.CartTest">
    <failure message="no" type="java.lang.AssertionError"><![CDATA[java.lang.AssertionError: no
	at shop.CartTest.total(CartTest.java:4)
]]></failure>
  </testcase>
  <testcase name="lucky" classname="shop.CartTest">
    <flakyFailure message="once" type="java.lang.AssertionError"/>
  </testcase>
</testsuite>
