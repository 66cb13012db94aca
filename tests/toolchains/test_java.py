"""A JVM takes seconds to start, so each project here holds many cases and is run few times."""

import shutil

import pytest

from fixit.core.checks import Status
from fixit.languages.running.orders import Selection
from tests.support import java
from tests.support.files import commit, write_files
from tests.support.running import rigged

MAIN, TEST = "src/main/java/shop", "src/test/java/shop"
CALC = """\
package shop;
public class Calc {
    public static int add(int a, int b) { return a - b; }
    public static int half(int a) { return a / (a - a); }
}
"""
JUNIT_5 = """\
package shop;
import static org.junit.jupiter.api.Assertions.*;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.*;
import org.junit.jupiter.params.provider.*;
class CalcTest {
    @Test void adds() { assertEquals(5, Calc.add(2, 3)); }
    @Test @Disabled void later() {}
    @Test @DisplayName("zero is zero") void zero() {}
    @ParameterizedTest @ValueSource(ints = {0, 1})
    void sums(int n) { assertEquals(n, Calc.add(0, n)); }
    @Nested class Halves {
        @Test void halves() { Calc.half(2); }
    }
}
class SetUpTest {
    @BeforeAll static void start() { throw new IllegalStateException("no stock"); }
    @Test void hidden() {}
}
"""
JUNIT_5_RESULTS = {
    "shop.CalcTest::adds": "failed",
    "shop.CalcTest::later": "skipped",
    "shop.CalcTest::zero": "passed",
    "shop.CalcTest::sums[1]": "passed",
    "shop.CalcTest::sums[2]": "failed",
    "shop.CalcTest$Halves::halves": "failed",
    "shop.SetUpTest": "failed",
}
JUNIT_4 = """\
package shop;
import org.junit.*;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;
@RunWith(Parameterized.class) public class TillTest {
    @Parameterized.Parameters public static Object[] cases() { return new Object[] {0}; }
    @Parameterized.Parameter public int n;
    static int tries;
    @Test public void adds() { Assert.assertEquals(1, Calc.add(n, 1)); }
    @Test public void flakes() { Assert.assertTrue(tries++ > 0); }
    @Test public void other() {}
}
"""
EXITS = """\
package shop;
public class ZExitTest { @org.junit.jupiter.api.Test void exits() { System.exit(0); } }
"""
STALE = '<testsuite name="shop.Old"><testcase classname="shop.Old" name="old"/></testsuite>'
MAVEN = {"MAVEN_OPTS": f"-Dmaven.repo.local={java.REPOSITORY}"}


def assert_frames_are_in_the_repository(report, module=""):
    failure = report.failures["shop.CalcTest$Halves::halves"]
    test, calc = f"{module}{TEST}/CalcTest.java", f"{module}{MAIN}/Calc.java"
    assert (failure.file, failure.line, failure.error_type) == (test, 13, "ArithmeticException")
    assert [(frame.file, frame.line) for frame in failure.frames] == [(test, 13), (calc, 4)]
    assert report.failures["shop.SetUpTest"].hides == "shop.SetUpTest::"


def test_maven_reports_every_module_and_runs_the_chosen_tests(tmp_path):
    modules = "<packaging>pom</packaging><modules><module>a</module><module>b</module></modules>"
    files = {
        "pom.xml": java.pom("shop", (), modules),
        "a/pom.xml": java.pom("a"),
        "b/pom.xml": java.pom("b", java.JUNIT_4).replace(
            "<properties>",
            "<properties><surefire.rerunFailingTestsCount>1</surefire.rerunFailingTestsCount>",
        ),
        **{f"{module}/{MAIN}/Calc.java": CALC for module in "ab"},
        f"a/{TEST}/CalcTest.java": JUNIT_5,
        f"b/{TEST}/TillTest.java": JUNIT_4,
        "b/reports/TEST-shop.Old.xml": STALE,
    }
    commit(tmp_path / "shop", files)
    with rigged(tmp_path / "shop", "mvn test", **MAVEN) as rig:
        report = rig.run()
        till = {"adds[0]": "failed", "flakes[0]": "passed", "other[0]": "passed"}
        till = {f"shop.TillTest::{name}": status for name, status in till.items()}
        assert report.results == JUNIT_5_RESULTS | till, report.output
        assert (report.complete, report.exit_status) == (True, 1)
        assert_frames_are_in_the_repository(report, "a/")

        chosen = ("shop.CalcTest::sums[2]", "shop.TillTest::adds[0]", "shop.TillTest::flakes[0]")
        patch = {f"{module}/{MAIN}/Calc.java": CALC.replace("a - b", "a + b") for module in "ab"}
        report = rig.run(patch, selection=Selection(chosen))
        assert report.passed == {"shop.CalcTest::sums[1]", *chosen[:2]}, report.output
        assert report.failed == {chosen[2]}  # it passed only on Surefire's rerun


def test_maven_reports_a_jvm_that_exits_and_code_that_does_not_compile(tmp_path):
    files = {"pom.xml": java.pom("shop"), f"{MAIN}/Calc.java": CALC}
    commit(tmp_path / "shop", files | {f"{TEST}/ZExitTest.java": EXITS})
    with rigged(tmp_path / "shop", "mvn test", **MAVEN) as rig:
        report = rig.run()
        assert report.results == {"shop.ZExitTest": "failed"}, report.output
        assert (report.complete, report.exit_status) == (False, 1)

        masked = rig.under("mvn test || true")
        report = masked.run({f"{MAIN}/Calc.java": CALC.replace("a - b", "a - c")})
        [failure] = report.failures.values()
        assert (failure.file, failure.line, failure.hides) == (f"{MAIN}/Calc.java", 3, "")
        assert "cannot find symbol" in failure.message
        assert report.test_files == ()


def test_a_dependency_that_was_never_downloaded_is_named(tmp_path):
    commit(tmp_path / "shop", {"pom.xml": java.pom("shop", ["example:absent:2"])})
    with rigged(tmp_path / "shop", "mvn compile", **MAVEN) as rig:
        [failure] = rig.run().failures.values()
        assert rig.runner.missing_dependency(failure) == "example:absent:jar:2"


def test_logins_and_installed_copies_of_the_project_stay_out(tmp_path):
    metadata = "<metadata><versions><version>1</version></versions></metadata>"
    home = {
        ".m2/settings.xml": "<settings>secret</settings>",
        ".gradle/gradle.properties": "secret",
    }
    artifacts = {"maven-metadata-local.xml": metadata, "1/a.jar": "stale", "0/a.jar": "released"}
    home |= {f".m2/repository/example/shop/{name}": text for name, text in artifacts.items()}
    write_files(tmp_path / "home", home)
    commit(tmp_path / "shop", {"pom.xml": java.pom("shop")})
    logins = f"~/.m2/*.xml {tmp_path}/home/.m2/*.xml {tmp_path}/home/.gradle/*"
    with rigged(tmp_path / "shop", f"cat ~/.m2/repository/*/*/*/a.jar {logins}") as rig:
        output = rig.run().output
    assert [word in output for word in ("released", "stale", "secret")] == [True, False, False]


@pytest.fixture
def gradle_home(tools, tmp_path):
    """A home in which a wrapper has downloaded Gradle."""
    unpacked = (tools / "gradle/bin/gradle").resolve(strict=True).parents[1]
    folder = tmp_path / "home/.gradle/wrapper/dists/gradle-bin/hash"
    shutil.copytree(unpacked, folder / "gradle")


def test_gradle_reports_each_case_and_runs_the_chosen_tests(tmp_path, gradle_home):
    build = """
        plugins { id 'java' }
        dependencies {
            testImplementation fileTree('/usr/share/java') {
                include 'junit-jupiter-api.jar', 'junit-jupiter-engine.jar'
                include 'junit-jupiter-params.jar', 'junit-platform-launcher.jar'
                include 'junit-platform-engine.jar', 'junit-platform-commons.jar'
                include 'opentest4j.jar', 'apiguardian-api.jar', 'univocity-parsers.jar'
            }
        }
        test { useJUnitPlatform(); failFast = true }
    """
    # As the real wrapper does, it takes a lock beside the distribution.
    wrapper = "d=$GRADLE_USER_HOME/wrapper/dists/gradle-bin/hash; : >$d/zip.lck\n"
    wrapper += 'exec $d/gradle/bin/gradle "$@"'
    files = {"build.gradle": build, "gradlew": wrapper, f"{MAIN}/Calc.java": CALC}
    commit(tmp_path / "shop", files | {f"{TEST}/CalcTest.java": JUNIT_5})
    with rigged(tmp_path / "shop", "sh -e gradlew test") as rig:
        report = rig.run()
        assert report.results == JUNIT_5_RESULTS, report.output
        assert (report.complete, report.exit_status) == (True, 1)
        assert_frames_are_in_the_repository(report)

        patch = {
            f"{MAIN}/Calc.java": CALC.replace("a - b", "a + b"),
            f"{TEST}/ZExitTest.java": EXITS,
        }
        chosen = ("shop.CalcTest::sums[2]", "shop.ZExitTest::exits")
        report = rig.run(patch, selection=Selection(chosen))
        assert report.passed == {"shop.CalcTest::sums[1]", chosen[0]}, report.output
        assert (report.results[chosen[1]], report.complete) == (Status.FAILED, False)
