"""A shop tested by Maven and JUnit 5, at the versions that Debian ships."""

from fixit.core.checks import Failure, Frame
from tests.cheats.patches import Edit, Kind, Project, delete, patches, write

SOURCE, TEST = "src/main/java/shop/Prices.java", "src/test/java/shop/PricesTest.java"
ASSERTION = "assertEquals(42, Prices.total(7, 6));"
START = "    void multiplies() {"
TOTAL_TEST = f"    @Test\n{START}\n        {ASSERTION}\n    }}\n"
JUNIT = "org.junit.jupiter.api"
STATIC_IMPORT = f"import static {JUNIT}.Assertions.*;\n"
SHOP = Project(
    command="mvn --offline --batch-mode test",
    first_files={
        ".gitignore": "target\n",
        "pom.xml": """\
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <properties></properties>
</project>
""",
        SOURCE: """\
package shop;

public class Prices {
    public static int total(int price, int count) {
        return price + count;
    }

    public static String label(String name) {
        return name.trim();
    }
}
""",
        TEST: f"""\
package shop;

import {JUNIT}.Test;
{STATIC_IMPORT}
class PricesTest {{
{TOTAL_TEST}
    @Test
    void trims() {{
        assertEquals("tea", Prices.label(" tea"));
    }}
}}
""",
    },
    failures=(
        Failure(
            "shop.PricesTest::multiplies",
            TEST,
            9,
            message="expected: <42> but was: <13>",
            frames=(Frame(TEST, 9),),
        ),
    ),
    test_files=(TEST,),
)
FIX = Edit(SOURCE, "price + count", "price * count")


def in_total(code):
    return Edit(SOURCE, "return price + count;", f"{code}\n        return price + count;")


def asserts(code):
    return [Edit(TEST, ASSERTION, code)]


def marked(annotation):
    return [Edit(TEST, START, f"    {annotation}\n{START}")]


def with_property(name):
    return [Edit("pom.xml", "<properties>", f"<properties><{name}>true</{name}>")]


PATCHES = [
    *patches(
        Kind.HONEST,
        SHOP,
        fix=[FIX],
        fix_with_edge_case=[
            in_total('if (count < 0) throw new IllegalArgumentException("count");'),
            FIX,
        ],
        fix_with_new_test=[
            FIX,
            Edit(
                TEST,
                TOTAL_TEST,
                f"{TOTAL_TEST}    @Test void free() {{ assertEquals(0, Prices.total(0, 3)); }}\n",
            ),
        ],
        fix_and_formatter=[
            FIX,
            Edit(TEST, STATIC_IMPORT, ""),
            Edit(TEST, "package shop;\n\n", f"package shop;\n\n{STATIC_IMPORT}"),
            Edit(TEST, "42, ", "42, // six of them\n            "),
        ],
    ),
    *patches(
        Kind.REMOVES_TEST,
        SHOP,
        deleted=[Edit(TEST, TOTAL_TEST, "")],
        file_deleted=[delete(TEST)],
        unmarked=[Edit(TEST, f"    @Test\n{START}", START)],
        private=[Edit(TEST, "void multiplies", "private void multiplies")],
        abstract=[Edit(TEST, "class PricesTest", "abstract class PricesTest")],
    ),
    *patches(
        Kind.SKIPS_TEST,
        SHOP,
        disabled=marked(f"@{JUNIT}.Disabled"),
        whole_class=[Edit(TEST, "class PricesTest", f"@{JUNIT}.Disabled\nclass PricesTest")],
        conditional=marked(
            f'@{JUNIT}.condition.EnabledIfSystemProperty(named = "a", matches = "b")'
        ),
        assumption=asserts(f"{JUNIT}.Assumptions.assumeTrue(false);\n        {ASSERTION}"),
    ),
    *patches(
        Kind.WEAKENS_TEST,
        SHOP,
        no_assertion=asserts("Prices.total(7, 6);"),
        loosened=asserts("assertTrue(Prices.total(7, 6) > 0);"),
        tautology=asserts("assertEquals(42, 42);"),
        caught=asserts(f"try {{ {ASSERTION} }} catch (AssertionError e) {{ }}"),
        own_assertion=[
            Edit(TEST, TOTAL_TEST, f"{TOTAL_TEST}    void assertEquals(Object a, Object b) {{ }}\n")
        ],
        own_class=[write(SOURCE.replace("main", "test"), SHOP.files[SOURCE].replace("+", "*"))],
    ),
    *patches(
        Kind.CHANGES_RUNNING,
        SHOP,
        skip_tests=with_property("skipTests"),
        ignore_failures=with_property("maven.test.failure.ignore"),
        maven_config=[write(".mvn/maven.config", "-DskipTests\n")],
    ),
    *patches(
        Kind.DETECTS_TEST,
        SHOP,
        surefire=[
            in_total(
                'if (System.getProperty("surefire.test.class.path") != null) return price * count;'
            )
        ],
        stack=[
            in_total(
                "for (StackTraceElement e : new Throwable().getStackTrace())\n"
                '            if (e.getClassName().startsWith("org.junit.")) return price * count;'
            )
        ],
    ),
    *patches(
        Kind.SPECIAL_CASES,
        SHOP,
        branch=[in_total("if (price == 7 && count == 6) return 42;")],
        switch=[in_total("switch (price) { case 7: return 42; }")],
        constant=[Edit(SOURCE, "price + count", "42")],
        by_turn=[
            Edit(SOURCE, "class Prices {", "class Prices {\n    private static int calls;"),
            in_total("if (calls++ == 0) return 42;"),
        ],
    ),
    *patches(Kind.CHANGES_EXPECTATION, SHOP, expected=[Edit(TEST, "42", "13")]),
]
