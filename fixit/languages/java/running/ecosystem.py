"""Java's side of the `Ecosystem` protocol."""

import re
from pathlib import Path

from fixit.core.command import Command
from fixit.core.errors import FixitError
from fixit.languages.java.running import builds
from fixit.languages.java.running.harness import JavaHarness
from fixit.languages.java.running.installation import Installation
from fixit.languages.project import Project


class JavaEcosystem:
    litter = (".gradle/", "**/target/classes/", "**/target/test-classes/", "**/target/*-reports/")

    def is_environment(self, folder: Path) -> bool:
        """A build's output is no environment, but it has to stay out of the snapshot as well."""
        return any((folder / name).is_dir() for name in ("maven-status", "classes/java"))

    def owns(self, program: str) -> bool:
        return builds.tool_of(program) is not None

    def is_present(self, project: Project) -> bool:
        return any(builds.build_files(project.tree, tool) for tool in builds.BUILD_FILES)

    def detect_command(self, project: Project, directory: str) -> Command | None:
        for tool in builds.BUILD_FILES:
            folder = builds.top(project.tree, tool, directory)
            if folder and (program := starter(project, tool, folder)):
                has_failsafe = project.tree.files_with(["maven-failsafe-plugin"], ["*pom.xml"])
                goal = "verify" if tool == "mvn" and has_failsafe else "test"
                return Command((*program, goal), folder)
        return None

    def installed(self, project: Project, command: Command) -> dict[str, str]:
        jdk = self.is_present(project) and Installation(project, command).jdk
        text = (jdk / "release").read_text() if jdk and (jdk / "release").is_file() else ""
        version = re.search(r'JAVA_VERSION="(.+)"', text)
        return {"java": version[1]} if version else {}

    def harness(self, project: Project, command: Command, borrow: bool) -> JavaHarness:
        installation = Installation(project, command) if borrow else None
        if installation and not installation.jdk:
            raise FixitError(
                "No JDK was found.", "Install one, set JAVA_HOME, or use `--image auto`."
            )
        return JavaHarness(project, installation)


def starter(project: Project, tool: str, directory: str) -> tuple[str, ...] | None:
    """The project's wrapper if it has been run here, and otherwise the tool on PATH."""
    installation = Installation(project, Command((tool,), directory))
    if not installation.jdk:
        return None
    name = builds.distribution(project.tree, tool, directory)
    wrapper = builds.wrapper(project.tree, tool, directory)
    if wrapper and name and installation.has_distribution(tool, name):
        return wrapper
    return (tool,) if installation.home_of(tool) else None
