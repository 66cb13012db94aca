"""Tells what a command of a workflow does, and whether the project's environment can run it."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from fixit.core.command import Command
from fixit.core.errors import FixitError
from fixit.languages.project import Project
from fixit.languages.python.running.environment import Environment, find_environment
from fixit.languages.toolchain import Role

_PYTHON = re.compile(r"python[\d.]*")
_MANAGERS = ("uv", "poetry", "pdm", "pipenv", "rye")
_NAMING = ("--with", "--python", "-p", "--group", "--extra")  # what follows is not the program
_RUNNERS = ("pytest", "py.test", "unittest")
_CHECKERS = ("mypy", "pyright", "ruff", "flake8", "pylint", "black", "isort", "lint-imports")
_LAUNCHERS = (
    "tox",
    "nox",
    "hatch",
    "pixi",
    "make",
    "just",
    "pre-commit",
    "uvx",
    "pipx",
    "bash",
    "sh",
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


def _tool(argv: Sequence[str]) -> tuple[str, Sequence[str]]:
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
    return _tool(command.argv)[0] in (*_CHECKERS, "pre-commit")


def role(command: Command) -> Role | None:
    tool, arguments = _tool(command.argv)
    if tool in ("manage.py", "django-admin"):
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


def offline(project: Project, command: Command) -> Command | None:
    """A launcher such as tox or make may install things first, so none is taken on trust."""
    argv = unwrapped(command.argv)
    tool, arguments = _tool(argv)
    if tool not in (*_RUNNERS, *_CHECKERS, "manage.py", "django-admin"):
        return None
    direct = replace(command, argv=("python", *argv) if argv[0].endswith(".py") else argv)
    if command.image:
        return direct
    try:
        environment = find_environment(project, direct)
    except FixitError:
        return None
    if argv[0] == "pytest" and not _has_a_local_project(environment):
        # CI has the project installed. Here, only `-m` would put its folder on the path.
        direct = replace(direct, argv=("python", "-m", *argv))
    options = [*arguments, *command.env.get("PYTEST_ADDOPTS", "").split()]
    understood = tool not in ("pytest", "py.test") or _knows(project, environment, options)
    return (
        direct if understood and all(_has(environment, w) for w in _needed(direct.argv)) else None
    )


def _has_a_local_project(environment: Environment) -> bool:
    signs = ("*.dist-info/direct_url.json", "*.egg-link")
    return any(any(site.glob(sign)) for site in environment.site_packages for sign in signs)


def _needed(argv: Sequence[str]) -> Iterator[str]:
    """The program, and each module that it is told to run."""
    yield argv[0]
    if argv[0] in ("python", "coverage"):
        _, arguments = _tool(argv)
        own = argv[: len(argv) - len(arguments)]
        yield from (f"-m{own[n + 1]}" for n, word in enumerate(own[:-1]) if word == "-m")


def _has(environment: Environment, word: str) -> bool:
    if not word.startswith("-m"):
        return (environment.python.parent / word).exists()
    return word == "-munittest" or environment.has(word[2:])


def _knows(project: Project, environment: Environment, arguments: Sequence[str]) -> bool:
    """pytest refuses to start on an option such as `--cov` whose plugin is not installed."""
    found = (re.match(r"--[\w-]+|-\w", argument) for argument in arguments)
    unknown = {option[0].encode() for option in found if option}
    for source in _option_sources(project, environment) if unknown else ():
        unknown -= set(re.findall(rb"""["'](--?[\w-]+)["']""", source))
        if not unknown:
            break
    return not unknown


def _option_sources(project: Project, environment: Environment) -> Iterator[bytes]:
    yield from (project.tree.read(p) for p in project.tree.entries if p.endswith("conftest.py"))
    for site in environment.site_packages:
        for name in ("_pytest", *_plugins(site)):
            files = [*(site / name).rglob("*.py"), *site.glob(f"{name}.py")]
            yield from (file.read_bytes() for file in files)


def _plugins(site: Path) -> Iterator[str]:
    for entry_points in site.glob("*.dist-info/entry_points.txt"):
        section = entry_points.read_text(errors="replace").partition("[pytest11]")[2]
        yield from re.findall(r"=\s*(\w+)", section.partition("\n[")[0])
