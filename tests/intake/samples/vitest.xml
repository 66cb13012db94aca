<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="3" failures="2" errors="0" time="0.011302284">
    <testsuite name="test/cart.test.js" timestamp="2027-01-04T12:33:43.333Z" hostname="dev" tests="3" failures="2" errors="0" skipped="0" time="0.011302284">
        <testcase classname="test/cart.test.js" name="cart &gt; adds up" time="0.00723871">
            <failure message="Expected values to be strictly equal:

2 !== 3
" type="AssertionError">
AssertionError: Expected values to be strictly equal:

2 !== 3


- Expected
+ Received

- 3
+ 2

 ❯ test/cart.test.js:4:12
            </failure>
        </testcase>
        <testcase classname="test/cart.test.js" name="cart &gt; passes" time="0.001831221">
            <system-out>
Error: only looks red

            </system-out>
        </testcase>
        <testcase classname="test/cart.test.js" name="cart &gt; has a price" time="0.001076567">
            <failure message="Cannot read properties of null (reading &apos;price&apos;)" type="TypeError">
TypeError: Cannot read properties of null (reading &apos;price&apos;)
 ❯ test/cart.test.js:8:10
            </failure>
        </testcase>
    </testsuite>
</testsuites>
