"""What needs no JDK. `tests/toolchains` runs Maven and Gradle."""

from pathlib import Path

import pytest

from fixit.core.command import Command
from fixit.languages.grammar import Files
from fixit.languages.java.language import JAVA
from fixit.languages.java.running.cases import Results, Sources, check_id
from fixit.languages.logs.format import ReportedCase
from fixit.languages.project import Project
from fixit.languages.toolchain import Role
from tests.support.files import write_files

WRAPPED = {
    "mvnw": "",
    ".mvn/wrapper/maven-wrapper.properties": "distributionUrl=https\\://a/maven-3.9.9-bin.zip\r\n",
    "pom.xml": "",
}


@pytest.fixture
def make(make_tree, tmp_path):
    def make(files, programs=("java", "mvn", "gradle")):
        home = tmp_path / "home"
        for name in programs:
            write_files(home, {f"tools/bin/{name}": ""})
            (home / "tools/bin" / name).chmod(0o755)
        environ = {"PATH": str(home / "tools/bin"), "HOME": str(home)}
        return Project(Path("/project"), make_tree(files), (), environ)

    return make


@pytest.fixture
def detect(make):
    def detect(*arguments, directory="."):
        command = JAVA.ecosystem.detect_command(make(*arguments), directory)
        return command and (str(command), command.directory)

    return detect


@pytest.mark.parametrize(
    ("files", "line"),
    [
        ({"pom.xml": ""}, "mvn test"),
        ({"pom.xml": "<artifactId>maven-failsafe-plugin</artifactId>"}, "mvn verify"),
        ({"build.gradle.kts": ""}, "gradle test"),
        (WRAPPED, "mvn test"),
    ],
)
def test_the_command_follows_the_build_files(detect, files, line):
    assert detect(files) == (line, ".")


def test_a_wrapper_is_used_once_it_has_its_distribution(detect, tmp_path):
    (tmp_path / "home/.m2/wrapper/dists/maven-3.9.9").mkdir(parents=True)
    assert detect(WRAPPED) == ("sh ./mvnw test", ".")


def test_a_module_is_built_from_the_top(detect):
    files = {"server/pom.xml": "", "server/api/pom.xml": ""}
    assert detect(files, directory="server/api") == ("mvn test", "server")


@pytest.mark.parametrize("programs", [["java"], ["mvn"]])
def test_a_command_that_cannot_start_is_not_detected(detect, programs):
    assert detect({"pom.xml": ""}, programs) is None


@pytest.mark.parametrize(
    ("line", "role"),
    [
        ("mvn -B package --file pom.xml", Role.TESTS),
        ("./gradlew :api:integrationTest", Role.TESTS),
        ("./mvnw spotless:check", Role.CHECK),
        ("gradle checkstyleMain", Role.CHECK),
        ("mvn install -DskipTests", None),
        ("./gradlew build -x test", None),
        ("mvn verify deploy", None),
        ("make test", None),
    ],
)
def test_a_step_is_known_by_its_goals(line, role):
    assert JAVA.toolchain.role(Command.from_line(line, ".")) is role


@pytest.mark.parametrize(
    ("name", "check"),
    [
        ("adds()", "a.T::adds"),
        ("sums(int[], String)[2]", "a.T::sums[2]"),
        ("sums{int}[2]", "a.T::sums[2]"),
        ("sums[0: fib(0)=0]", "a.T::sums[0: fib(0)=0]"),
        ("initializationError", "a.T"),
        ("a.T", "a.T"),
    ],
)
def test_an_id_is_the_same_from_every_runner(name, check):
    assert check_id("a.T", name) == check


def test_a_wrapped_exception_leads_on_to_its_cause(make_tree):
    files = ("src/test/java/a/T.java", "src/main/java/a/Till.java", "src/main/java/b/Till.java")
    trace = (
        "java.lang.RuntimeException: failed\n\tat a.T.pays(T.java:5)\n"
        "Caused by: java.io.IOException: shut\n"
        "\tat java.base/java.io.File.open(File.java:1)\n\tat b.Till$Tray.open(Till.java:9)\n"
    )
    results = Results(Sources(Files(make_tree(dict.fromkeys(files, "")))))
    check = results.add(ReportedCase("pays", "a.T", trace=trace))
    failure = results.session.failures[check]
    assert [(frame.file, frame.line) for frame in failure.frames] == [(files[0], 5), (files[2], 9)]
    assert failure.message == "failed\n\nCaused by: java.io.IOException: shut"


def test_a_step_can_start_only_with_the_plugins_that_its_goals_need(make, tmp_path):
    project, step = make({"pom.xml": ""}), Command.from_line("mvn clean test jacoco:report", ".")
    for plugin in ("apache/maven/plugins/maven-clean-plugin", "jacoco/jacoco-maven-plugin"):
        assert JAVA.toolchain.offline(project, step) is None
        write_files(tmp_path / "home/.m2/repository/org", {f"{plugin}/1/plugin.jar": ""})
    assert JAVA.toolchain.offline(project, step) == step
