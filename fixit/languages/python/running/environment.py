"""Finds the Python that a project's tests use, without running anything in the checkout."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from fixit.core.command import Command
from fixit.core.errors import FixitError
from fixit.languages.project import Project
from fixit.languages.python.conventions import canonical_name
from fixit.languages.python.running import managers
from fixit.languages.python.running.programs import find_program, interpreter_of_script, is_outside

_USUAL_NAMES = (".venv", "venv", "env", ".env")
_MATRICES = (".tox", ".nox")
_RUNNERS = ("pytest", "py.test", "coverage", "django-admin", "nose2")
_MOST_LINKS = 8


@dataclass(frozen=True)
class Environment:
    """A virtual environment, or an installation that is used directly."""

    python: Path

    @property
    def prefix(self) -> Path:
        return self.python.parent.parent

    @property
    def is_virtual(self) -> bool:
        return (self.prefix / "pyvenv.cfg").is_file()

    @property
    def base(self) -> Path:
        """The installation that holds the standard library."""
        return self.python.resolve().parent.parent

    @property
    def site_packages(self) -> list[Path]:
        return sorted({p.resolve() for p in self.prefix.glob("lib/p*/*-packages") if p.is_dir()})

    @property
    def library_name(self) -> str:
        """Such as `python3.12`."""
        real = self.python.resolve().name
        found = sorted(path.parent.name for path in self.base.glob("lib/python3*/os.py"))
        return real if real in found or not found else found[-1]

    @property
    def versions(self) -> dict[str, str]:
        """Of the interpreter and of each package, by name."""
        found = (path for site in self.site_packages for path in site.glob("*.dist-info"))
        pins = (path.stem.rpartition("-") for path in found)
        packages = {canonical_name(name): version for name, _, version in pins}
        stated = re.search(r"(?m)^version(?:_info)? *= *(\d+(?:\.\d+){1,2})", self._config)
        python = stated[1] if stated else self.library_name.removeprefix("python")
        return packages | {"python": python}

    def has(self, package: str) -> bool:
        return any((site / package).is_dir() for site in self.site_packages)

    def folders(self) -> Iterator[Path]:
        """All that it needs to run, including each link on the way to the real interpreter."""
        step = self.python
        for _ in range(_MOST_LINKS):
            yield from _installation_of(step)
            if not step.is_symlink():
                break
            step = Path(os.path.normpath(step.parent / step.readlink()))
        if home := re.search(r"(?m)^home\s*=\s*(.+)", self._config):
            yield from _installation_of(Path(home[1].strip(), "python3"))

    @property
    def _config(self) -> str:
        return os.fsdecode((self.prefix / "pyvenv.cfg").read_bytes()) if self.is_virtual else ""


def _installation_of(python: Path) -> list[Path]:
    prefix = python.parent.parent
    libraries = [path.parent for path in prefix.glob("lib/p*/os.py")]
    if not libraries and not (prefix / "pyvenv.cfg").is_file():
        return [python] if python.exists() else []
    shared_with_private_files = prefix in (Path.home(), Path.home() / ".local", Path("/"))
    return [python, *libraries] if shared_with_private_files else [prefix]


def is_environment(folder: Path) -> bool:
    """A folder that cannot be read, such as a container's data, is none."""
    return any(os.access(folder / sign, os.F_OK) for sign in ("pyvenv.cfg", "conda-meta"))


def local_environments(project: Project) -> list[Path]:
    """Those in the checkout. A tracked one could name any host folder, so it is never trusted."""
    folders = (project.root / path for path in project.ignored)
    nested = (e for f in folders for e in (f.glob("[!.]*") if f.name in _MATRICES else [f]))
    return sorted(folder for folder in nested if is_environment(folder))


def find_environment(project: Project, command: Command) -> Environment:
    for python in _candidates(project, command):
        if python.is_file():
            return Environment(python)
        if python.is_symlink():
            raise FixitError(
                f"{python} links to an interpreter that no longer exists.",
                "Make the environment again and install the project's dependencies in it.",
            )
    raise FixitError(
        "No Python interpreter was found for this project.",
        "Make a virtual environment named .venv and install the project's dependencies in it.",
    )


def _candidates(project: Project, command: Command) -> Iterator[Path]:
    """From the most specific sign of the user's intent to the least."""
    here, program = project.root / command.directory, command.argv[0]
    local = local_environments(project)

    def is_trusted(prefix: Path) -> bool:
        return prefix in local or is_outside(prefix, project)

    if "/" in program:
        named = Path(os.path.normpath(here / program))
        if named.parent.parent in local or is_outside(named, project):
            yield from _interpreter_for(named)
    asked = filter(is_trusted, managers.named(project, command))
    active = list(filter(is_trusted, _active(project)))
    nearest = sorted(
        (prefix for prefix in local if here.is_relative_to(prefix.parent)),
        key=lambda e: (e not in active, -len(e.parts), e.name not in _USUAL_NAMES),
    )
    yield from (prefix / "bin/python" for prefix in (*asked, *nearest, *active))
    yield from _best_first(managers.kept_outside(project, command.directory))
    yield from _on_path_or_in_matrix(project, command, local)


def _on_path_or_in_matrix(project: Project, command: Command, local: list[Path]) -> Iterator[Path]:
    """tox's and nox's come first if the command is theirs, or if PATH has no pytest."""
    here, program = project.root / command.directory, command.argv[0]
    programs = (find_program(name, project, here) for name in (program, "python3", "python"))
    on_path = [python for each in programs if each for python in _interpreter_for(each)]
    if f".{program}" in _MATRICES or not (on_path and Environment(on_path[0]).has("pytest")):
        matrix = _best_first(prefix for prefix in local if prefix.parent.name in _MATRICES)
        yield from (python for python in matrix if Environment(python).has("pytest"))
    yield from on_path


def _active(project: Project) -> Iterator[Path]:
    """Not conda's base, which is active in every shell, nor fixit's own. PATH offers those."""
    environ = project.environ
    if (prefix := environ.get("VIRTUAL_ENV")) and prefix != sys.prefix:
        yield Path(prefix)
    if (prefix := environ.get("CONDA_PREFIX")) and environ.get("CONDA_DEFAULT_ENV") != "base":
        yield Path(prefix)


def _best_first(prefixes: Iterable[Path]) -> list[Path]:
    """Those that can run tests, and of them the newest. One that is broken is passed over."""
    usable = (Environment(python) for p in prefixes if (python := p / "bin/python").exists())
    ranked = sorted(usable, key=lambda e: (not e.has("pytest"), -e.python.parent.stat().st_mtime))
    return [environment.python for environment in ranked]


def _interpreter_for(program: Path) -> Iterator[Path]:
    """The program itself if it is a Python, or the one that runs it if it loads the project."""
    if program.name.startswith(("python", "pypy")):
        yield program
    elif program.name in _RUNNERS:
        yield from interpreter_of_script(program)
