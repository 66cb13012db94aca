"""Java in CI: its commands, and the recipe for `sandbox-images/java`."""

import re
import shlex
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from fixit.core.command import Command, Generated
from fixit.languages.java.running import builds
from fixit.languages.java.running.ecosystem import starter
from fixit.languages.java.running.installation import Installation
from fixit.languages.project import Project
from fixit.languages.toolchain import Recipe, Role, operands

_USUAL_JAVA = "21"
_VALUED = ("-x", "--exclude-task", "--tests", "-pl", "--projects", "-P", "-p", "-f", "--file")
_TESTING = re.compile(r"(.*:)?(\w*[tT]est|integration-test|verify|package|install|build)|check")
_CHECKING = re.compile(
    r".*(checkstyle|spotless|pmd|spotbugs|format|fmt|ktlint)[\w-]*(:check|Check|Main)"
)
_UPLOADING = re.compile(r"(?i)deploy|publish|release|sonar|coveralls|jib")
_SKIPPING = re.compile(r"-D(skipTests|maven\.test\.skip)(=true)?( |$)|(-x|--exclude-task) :?test\b")
# Whoever has only run `mvn test` lacks these.
_PLUGINS = {"clean": ["clean"], "site": ["site"], "package": ["jar"], "verify": ["jar"]}
_PLUGINS |= {"install": ["jar", "install"]}


class JavaToolchain:
    def role(self, command: Command) -> Role | None:
        tasks = _tasks(command.argv)
        if any(map(_UPLOADING.search, tasks)):
            return None
        if any(map(_TESTING.fullmatch, tasks)) and not _SKIPPING.search(" ".join(command.argv)):
            return Role.TESTS
        return Role.CHECK if any(map(_CHECKING.fullmatch, tasks)) else None

    def offline(self, project: Project, command: Command) -> Command | None:
        tool = builds.tool_of(command.argv[0])
        if not (tool and self.role(command)):
            return None
        if command.image:
            return command
        installation = Installation(project, command)
        if tool == "mvn" and not all(map(installation.has_plugin, _plugins(command.argv))):
            return None
        program = starter(project, tool, command.directory)
        return replace(command, argv=(*program, *command.argv[1:])) if program else None

    def in_image(self, project: Project, command: Command) -> Command:
        return command

    def recipe(self, project: Project, directory: str, image: Generated) -> Recipe:
        tree = project.tree
        tops = ((tool, builds.top(tree, tool, directory)) for tool in builds.BUILD_FILES)
        tool, folder = next(((t, folder) for t, folder in tops if folder), ("mvn", directory))
        pinned = re.match(r"(?:1\.)?(\d+)", image.versions.get("java", ""))
        version = pinned[1] if pinned else _USUAL_JAVA
        base = f"maven:3-eclipse-temurin-{version}" if tool == "mvn" else f"gradle:jdk{version}"
        program = shlex.join(builds.wrapper(tree, tool, folder) or [tool])
        options = "--batch-mode --fail-never -Dmaven.test.failure.ignore verify"
        fetch = f"{program} {options if tool == 'mvn' else '--no-daemon --continue check'}"
        return Recipe("java", {"BASE": image.base or base, "FOLDER": folder, "FETCH": fetch}, ())


def _tasks(argv: Sequence[str]) -> list[str]:
    return operands(argv, _VALUED) if builds.tool_of(argv[0]) else []


def _plugins(argv: Sequence[str]) -> Iterator[str]:
    for task in _tasks(argv):
        goal = re.fullmatch(r"([\w-]+):[\w-]+", task)
        yield from [goal[1]] if goal else _PLUGINS.get(task, ())
