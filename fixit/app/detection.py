"""Finds a test command where none is given: each language's own, or all of them as one."""

import posixpath
import re
import shlex
from collections.abc import Collection, Iterator, Sequence
from pathlib import PurePosixPath

from fixit.core.command import Command
from fixit.languages.base import Language
from fixit.languages.project import Project
from fixit.languages.registry import LANGUAGES
from fixit.languages.toolchain import Toolchain

_ASIDE = re.compile(
    r"(^|/)(docs?|examples?|samples?|fixtures?|tests?|testdata|vendor|third.party)\b"
)


def detect(project: Project, directory: str, in_ci: Collection[Toolchain] = ()) -> Command | None:
    """From inside the source folder, the tests are usually further up."""
    for folder in (PurePosixPath(directory), *PurePosixPath(directory).parents):
        if found := dict(_commands(project, folder)):
            wanted = [language for language in found if language.toolchain in in_ci] or [*found]
            ready = [found[each] for each in wanted if _is_ready(project, each, found[each])]
            return _together(ready or [found[wanted[0]]], folder)
    return None


def _commands(project: Project, folder: PurePosixPath) -> Iterator[tuple[Language, Command]]:
    for language in LANGUAGES:
        command = language.ecosystem and language.ecosystem.detect_command(project, str(folder))
        if command and not _ASIDE.search(_below(folder, command)):
            yield language, command


def _is_ready(project: Project, language: Language, command: Command) -> bool:
    return bool(language.toolchain and language.toolchain.offline(project, command))


def _below(folder: PurePosixPath, command: Command) -> str:
    return posixpath.relpath(command.directory, folder)


def _together(commands: Sequence[Command], folder: PurePosixPath) -> Command:
    """One that fails does not keep the next from running."""
    if len(commands) == 1:
        return commands[0]
    placed = ((_below(folder, command), command) for command in commands)
    lines = (f"(cd {shlex.quote(at)} && {c})" if at != "." else str(c) for at, c in placed)
    line = "".join(f"{each} || red=1; " for each in lines)
    return Command.from_line(f"red=0; {line}exit $red", str(folder))
