"""Finds the languages that a command uses."""

from collections.abc import Iterable

from fixit.core.command import Command
from fixit.core.errors import FixitError
from fixit.languages.base import Language
from fixit.languages.fixing import HOOKS
from fixit.languages.other.harness import OtherHarness
from fixit.languages.project import Project
from fixit.languages.registry import LANGUAGES
from fixit.languages.running.committed import for_git
from fixit.languages.running.runner import Runner
from fixit.languages.toolchain import Toolchain


def runner_for(project: Project, command: Command) -> Runner:
    harnesses, ready, suffixes = [], [], []
    for language in languages_of(project, command):
        ecosystem = language.ecosystem
        assert ecosystem
        try:
            harnesses.append(ecosystem.harness(project, command, borrow=command.image is None))
            ready.append(ecosystem)
            suffixes.append(language.suffixes)
        except FixitError:  # a wrapper may well not need that toolchain
            if ecosystem.owns(_program(command.argv[0])):
                raise
    if not any(each.owns(_program(command.argv[0])) for each in ready):
        harnesses.append(OtherHarness(project, command, ready))
    return Runner(project, command, [*harnesses, *for_git(project, command)], suffixes)


def toolchain_for(project: Project, command: Command) -> Toolchain:
    """The one whose image would run this command."""
    likeliest = (*languages_of(project, command), *LANGUAGES)
    return next(language.toolchain for language in likeliest if language.toolchain)


def languages_of(project: Project, command: Command) -> list[Language]:
    """Those whose tools the command may start, the likeliest first."""
    ecosystems = {language: language.ecosystem for language in LANGUAGES if language.ecosystem}

    def owning(words: Iterable[str]) -> list[Language]:
        names = [_program(word) for word in words]
        return [each for each, ecosystem in ecosystems.items() if any(map(ecosystem.owns, names))]

    checked = owning(check.argv[0] for check in command.checks)
    direct = [] if HOOKS.is_in(str(command)) else owning(command.argv[:1])  # hooks are of any kind
    found = direct or [
        *owning(command.words),
        *(each for each, ecosystem in ecosystems.items() if ecosystem.is_present(project)),
    ]
    return list(dict.fromkeys([*found, *checked]))


def _program(word: str) -> str:
    return word.rpartition("/")[2]
