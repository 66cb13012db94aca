"""Tells what a command of a workflow does."""

import re
from collections.abc import Sequence

from fixit.core.command import Command
from fixit.languages.toolchain import Role

_PYTHON = re.compile(r"python[\d.]*")
_MANAGERS = ("uv", "poetry", "pdm", "pipenv", "rye")
_NAMING = ("--with", "--python", "-p", "--group", "--extra")  # what follows is not the program
_RUNNERS = ("pytest", "py.test", "unittest")
_CHECKERS = ("mypy", "pyright", "ruff", "flake8", "pylint", "black", "isort", "lint-imports")
_DJANGO = ("manage.py", "django-admin")
_LAUNCHERS = (
    *("tox", "nox", "hatch", "pixi", "uvx", "pipx"),
    *("make", "just", "pre-commit", "bash", "sh"),
)
_CHECKING = re.compile(r"lint|typ(e|ing)|mypy|ruff|style|format|pre-commit|flake8|black|check")
_NEITHER = re.compile(r"docs?\b|install|build|publish|release|--notest")


def unwrapped(argv: Sequence[str]) -> tuple[str, ...]:
    """Without `uv run` and the like, and without the path to a virtual environment."""
    program, *rest = argv
    if program in _MANAGERS and rest[:1] == ["run"]:
        starts = (
            n for n, word in enumerate(rest) if _is_program(word) and rest[n - 1] not in _NAMING
        )
        return unwrapped(rest[start:]) if (start := next(starts, 0)) else tuple(argv)
    name = re.sub(r"^(.*/)?(\.?venv|\.?env)/bin/", "", program)
    return ("python" if _PYTHON.fullmatch(name) else name, *rest)


def _is_program(word: str) -> bool:
    known = (*_RUNNERS, *_CHECKERS, *_LAUNCHERS, "coverage", "django-admin")
    return word in known or word.endswith("manage.py") or bool(_PYTHON.fullmatch(word))


def tool_of(argv: Sequence[str]) -> tuple[str, Sequence[str]]:
    """The program that does the work, behind `python -m` or `coverage run`, and its arguments."""
    words = list(unwrapped(argv))
    while words[0] in ("python", "coverage") and words[1:2] not in ([], ["report"], ["xml"]):
        later = (n for n, word in enumerate(words) if n and word.endswith(".py"))
        start = min(next(later, len(words)), [*words, "-m"].index("-m") + 1)
        if start >= len(words):
            break
        words = words[start:]
    return words[0].rpartition("/")[2], words[1:]


def is_checker(command: Command) -> bool:
    return tool_of(command.argv)[0] in (*_CHECKERS, "pre-commit")


def is_direct(command: Command) -> bool:
    """Whether it starts a test runner or a checker, with no launcher such as tox or make."""
    return tool_of(command.argv)[0] in (*_RUNNERS, *_CHECKERS, *_DJANGO)


def role(command: Command) -> Role | None:
    tool, arguments = tool_of(command.argv)
    if tool in _DJANGO:
        checks = "check" in arguments or "--check" in arguments
        return Role.TESTS if "test" in arguments[:1] else Role.CHECK if checks else None
    if {"--version", "--help", "--collect-only"} & {*arguments}:
        return None
    if tool in (*_RUNNERS, *_CHECKERS):
        return Role.TESTS if tool in _RUNNERS else Role.CHECK
    text = " ".join([tool, *arguments])
    if not (tool in _LAUNCHERS or command.argv[0].startswith("./")) or _NEITHER.search(text):
        return None
    if _CHECKING.search(text):
        return Role.CHECK
    return Role.TESTS if re.search(r"test|cov|\b[tn]ox\b", text) else None
