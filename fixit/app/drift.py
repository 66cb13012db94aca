"""How the versions that the sandbox borrows differ from those in the build's log."""

from collections.abc import Iterator
from contextlib import suppress

from fixit.core.command import Command
from fixit.core.errors import FixitError
from fixit.intake.log import ParsedLog
from fixit.languages.project import Project
from fixit.languages.registry import LANGUAGES


def differences(log: ParsedLog, project: Project, command: Command) -> Iterator[str]:
    here: dict[str, str] = {}
    for ecosystem in (each.ecosystem for each in LANGUAGES if each.ecosystem):
        with suppress(FixitError):  # a broken environment is explained when the tests start
            here |= ecosystem.installed(project, command)
    for name, there in (log.runtimes | log.packages).items():
        if name in here and not f"{there}.".startswith(f"{here[name]}."):
            yield f"{name} is {here[name]} here, and {there} in CI"
