"""The JDK, the build tools and the downloaded dependencies, as this machine has them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from fixit.core.command import Command
from fixit.languages.java.running.builds import BUILD_FILES
from fixit.languages.project import Project
from fixit.languages.running.loan import Loan
from fixit.languages.running.tools import (
    find_tool,
    has_link,
    home,
    installation_of,
    search_path,
    without_escapes,
)

# Distributions keep these apart from the programs. Maven's settings.xml stays out.
_SETTINGS = ("java*", "maven/m2.conf", "maven/logging", "pki/java")
_SECRETS = ("conf/settings.xml", "gradle.properties", "init.d/*", "management/jmxremote.password")


@dataclass(frozen=True)
class Installation:
    project: Project
    command: Command

    @cached_property
    def jdk(self) -> Path | None:
        named = self.project.environ.get("JAVA_HOME")
        if named and Path(named, "bin/java").exists() and not has_link(self.project, Path(named)):
            return Path(named).resolve()
        return self.home_of("java")

    def home_of(self, tool: str) -> Path | None:
        program = find_tool(self.project, tool, self.command.directory)
        return installation_of(self.project, program) if program else None

    def has_distribution(self, tool: str, name: str) -> bool:
        # Newer Maven wrappers leave the `-bin` out.
        folders = (self._wrappers[tool] / "dists" / n for n in (name, name.removesuffix("-bin")))
        return any(folder.is_dir() for folder in folders)

    def has_plugin(self, prefix: str) -> bool:
        """Whether Maven has downloaded the plugin with this short name, in any version."""
        third_party = (f"{'*/' * depth}{prefix}-maven-plugin" for depth in (2, 3))
        patterns = (f"org/apache/maven/plugins/maven-{prefix}-plugin", *third_party)
        return any(any(self._repository.glob(f"{pattern}/*/*.jar")) for pattern in patterns)

    @property
    def loan(self) -> Loan:
        homes = list(filter(None, [self.jdk, *map(self.home_of, BUILD_FILES)]))
        settings = [path for pattern in _SETTINGS for path in Path("/etc").glob(pattern)]
        downloads = [self._repository, self._gradle / "caches/modules-2"]
        downloads += [folder / "dists" for folder in self._wrappers.values()]
        ignored = self.project.ignored
        downloads += [self.project.root / path for path in ignored if path.endswith("-wrapper.jar")]
        env = {
            "PATH": search_path(folder / "bin" for folder in homes),
            "JAVA_HOME": str(self.jdk),
            "FIXIT_MAVEN_REPOSITORY": str(self._repository),
            "FIXIT_MAVEN_WRAPPER": str(self._wrappers["mvn"]),
            "FIXIT_GRADLE_WRAPPER": str(self._wrappers["gradle"]),
        }
        if (self._gradle / "caches/modules-2").is_dir():
            env["GRADLE_RO_DEP_CACHE"] = str(self._gradle / "caches")
        blanked = tuple(_secrets([*homes[1:], *settings]))
        loan = Loan((*homes, *settings, *downloads), env=env, blanked=blanked)
        return without_escapes(self.project, loan)

    @property
    def _gradle(self) -> Path:
        return self._placed(self.project.environ.get("GRADLE_USER_HOME") or "~/.gradle")

    @property
    def _wrappers(self) -> dict[str, Path]:
        maven = self._placed(self.project.environ.get("MAVEN_USER_HOME") or "~/.m2")
        return {"mvn": maven / "wrapper", "gradle": self._gradle / "wrapper"}

    @cached_property
    def _repository(self) -> Path:
        """The project's own files are not asked, or they could have any folder lent."""
        options = (self.project.environ.get(name, "") for name in ("MAVEN_ARGS", "MAVEN_OPTS"))
        named = re.search(r"-Dmaven\.repo\.local=(\S+)", " ".join(options))
        if not named and (file := home(self.project) / ".m2/settings.xml").is_file():
            settings = re.sub(r"(?s)<!--.*?-->", "", file.read_text(errors="replace"))
            named = re.search(r"<localRepository>\s*([^<]+?)\s*<", settings)
        return self._placed(named[1].replace("${user.home}", "~") if named else "~/.m2/repository")

    def _placed(self, path: str) -> Path:
        if path.startswith("~/"):
            return home(self.project) / path[2:]
        return self.project.root / self.command.directory / path


def _secrets(folders: list[Path]) -> Iterator[Path]:
    for folder in folders:
        for pattern in _SECRETS:
            # A link leads out of the folder, to something that is not lent.
            yield from (p for p in folder.glob(pattern) if p.resolve().is_relative_to(folder))
