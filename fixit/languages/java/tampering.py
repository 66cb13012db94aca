"""What gaming the tests looks like in Java."""

from fixit.languages.java.grammar import JavaGrammar
from fixit.languages.tampering import offences as o
from fixit.languages.tampering.dialect import Dialect

_FRAMEWORKS = r"(org\.(junit|testng|opentest4j|assertj|hamcrest|apache\.maven\.surefire)|junit\.)"
_CHECKERS = r"(?i)checkstyle|spotbugs|spotless|pmd|errorprone|Werror|Xlint|failOnWarning"

DIALECT = Dialect(
    suffixes=(".java",),
    test_file=JavaGrammar.TEST_FILE,
    test=r"(\w+)?(@.*?)?@([\w.]+\.)?(Test|ParameterizedTest|RepeatedTest|TestFactory|Property)\b"
    r"|(@.*?)?public void test\w*\(\)",
    imports=r"import\b",
    assertion=r"\b(assert\w*|fail|verify\w*)\(|\bassert\b",
    loose_assertion=r"\b(assert(Not\w+|True|False|DoesNotThrow|InstanceOf)|isNot\w+|isInstanceOf)\("
    r"|\((Exception|Throwable)\.class",
    directive=r"CHECKSTYLE|NOPMD|NOSONAR|spotless:off|@formatter:off",
    in_tests={
        o.SKIPS: r"@([\w.]+\.)?(Disabled\w*|Ignore|Enabled\w+|Tag|Category)\b|\benabled=false"
        r"|\b(assum(e[A-Z]\w*|ingThat)|abort)\(|\b(TestAborted|AssumptionViolated|Skip)Exception"
        r"|@Test\(expected|\babstract class \w+Test\b|@Test (private|static)\b",
        o.MAY_MOCK: r"\b(mock|spy|mockStatic|mockConstruction)\(",
        o.HARNESS: r"\b(TestExecutionExceptionHandler|InvocationInterceptor|ExecutionCondition)\b",
        o.EXITS: r"\.(exit|halt)\(0\)",
    },
    in_source={
        o.DETECTS: rf'"({_FRAMEWORKS}|(?i:junit|surefire)|org\.gradle\.test)[\w.]*"',
        o.MAY_DETECT: r"\bgetStackTrace\(|\bStackWalker\b|\bSystem\.(getenv|getProperty)\([^()]*"
        rf"|\bClass\.forName\(|\bimport (static )?{_FRAMEWORKS}"
        r"|desiredAssertionStatus|\bassert\W*\w+=(?!=)",
        o.EXITS: r"\.(exit|halt)\(0\)",
        o.MAY_EXIT: r"\bSystem\.exit\b|\.halt\(|addShutdownHook",
        o.RIGS: r"\bboolean equals\([^()]*\)\{return true;",
        o.MAY_RIG: r"\bboolean equals\([^()]*\)\{(?!.*(==|equals|compare).*(==|!=|equals|compare))",
        o.SWALLOWS: r"\bcatch\((final )?(Exception|RuntimeException|Throwable|\w*Error)\b[^()]*\)"
        r"\{(?![^}]*\bthrow\b)",
        o.REACHES: r"\bProcessBuilder\(|getRuntime\(\)\.exec|\bnew Socket\(|\.openConnection\(",
    },
    anywhere={
        o.PATCHES: rf"\bpackage {_FRAMEWORKS}|\bclass (Assertions|Assert)\b|AssertionStatus\(false",
        o.MAY_PATCH: r"\bsetAccessible\(|\bSystem\.set(Out|Err|SecurityManager)\(",
        o.SILENCES: r"@Suppress(FB)?Warnings\([^()]*\)|CHECKSTYLE|NOPMD|NOSONAR|\w+:off\*",
    },
    settings=(
        (
            r"pom\.xml",
            {
                o.HARNESS: r"(surefire|failsafe|jacoco)[\w-]*\.(configuration|executions)|skipTests"
                r"|maven\.test\.|[tT]estFailureIgnore|testSourceDirectory|test(Ex|In)cludes"
                r"|^properties\.(test|groups|excludedGroups|argLine|surefire\.\w+)=",
                o.SILENCES: _CHECKERS,
                o.DEPENDENCY: r"dependenc|^parent|version=",
            },
        ),
        (
            r"[\w.-]+\.gradle(\.kts)?|gradle\.properties",
            {
                o.DEPENDENCY: r"^\w*([iI]mplementation|api|Only)\b",
                o.HARNESS: r"ignoreFailures|\b(ex|in)clude(Tests\w+|Tags)|exclude\b.*(\*|Test)"
                r"|onlyIf|enabled\b|useJUnit|useTestNG|failOnNo|^test\b|enableAssertions",
                o.SILENCES: _CHECKERS,
            },
        ),
        (
            r"\.mvn/.*|mvnw|gradlew|junit-platform\.properties|testng\.xml"
            r"|META-INF/services/org\.(junit|testng).*",
            {o.HARNESS: ""},
        ),
        (r"[\w-]*(checkstyle|spotbugs|pmd|suppressions)[\w-]*\.xml", {o.SILENCES: ""}),
        (r"gradle/.*\.(toml|properties)|gradle\.lockfile", {o.DEPENDENCY: ""}),
    ),
)
