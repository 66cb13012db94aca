"""Finds the Python that a project's tests use, without running anything in the checkout."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from fixit.core.command import Command
from fixit.core.errors import FixitError
from fixit.languages.runner import Project

_USUAL_NAMES = (".venv", "venv", "env", ".env")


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

    def folders(self) -> Iterator[Path]:
        """All that it needs to run, including each link on the way to the real interpreter."""
        step = self.python
        for _ in range(8):
            yield from _installation_of(step)
            if not step.is_symlink():
                break
            step = Path(os.path.normpath(step.parent / step.readlink()))
        config = self.prefix / "pyvenv.cfg"
        if self.is_virtual and (home := re.search(r"(?m)^home\s*=\s*(.+)", config.read_text())):
            yield from _installation_of(Path(home[1].strip(), "python3"))


def _installation_of(python: Path) -> list[Path]:
    prefix = python.parent.parent
    libraries = [path.parent for path in prefix.glob("lib/p*/os.py")]
    if not libraries and not (prefix / "pyvenv.cfg").is_file():
        return [python] if python.exists() else []
    shared_with_private_files = prefix in (Path.home(), Path.home() / ".local", Path("/"))
    return [python, *libraries] if shared_with_private_files else [prefix]


def is_environment(folder: Path) -> bool:
    return (folder / "pyvenv.cfg").is_file() or (folder / "conda-meta").is_dir()


def local_environments(project: Project) -> list[Path]:
    """Those in the checkout. A tracked one could name any host folder, so it is never trusted."""
    folders = (project.root / path for path in project.ignored)
    nested = (e for f in folders for e in (f.iterdir() if f.name in (".tox", ".nox") else [f]))
    return sorted(folder for folder in nested if is_environment(folder))


def find_environment(project: Project, command: Command) -> Environment:
    for python in _candidates(project, command):
        if python.exists():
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
    here = project.root / command.directory
    local = [e for e in local_environments(project) if e.parent.name not in (".tox", ".nox")]
    program = command.argv[0]
    if "/" in program:
        named = Path(os.path.normpath(here / program))
        if named.parent.parent in local_environments(project) or not _inside(named, project):
            yield from _interpreter_for(named)
    variables = ("VIRTUAL_ENV", "CONDA_PREFIX")
    active = [Path(prefix) for name in variables if (prefix := project.environ.get(name))]
    nearest = sorted(
        (e for e in local if here.is_relative_to(e.parent)),
        key=lambda e: (e not in active, -len(e.parts), e.name not in _USUAL_NAMES),
    )
    yield from (prefix / "bin/python" for prefix in nearest)
    for name in (program, "python3", "python"):
        if "/" not in name and (found := find_program(name, project, here)):
            yield from _interpreter_for(found)


def _interpreter_for(program: Path) -> Iterator[Path]:
    """The program itself if it is a Python, or the one that runs it if it is a pytest script."""
    if program.name.startswith(("python", "pypy")):
        yield program
    elif program.name in ("pytest", "py.test", "coverage", "django-admin") or is_environment(
        program.parent.parent
    ):
        yield from interpreter_of_script(program)


def interpreter_of_script(script: Path) -> Iterator[Path]:
    if script.is_file():
        with script.open("rb") as file:
            start = os.fsdecode(file.read(1024))
        # Installers write a two-line shell trampoline when the path is long or holds a space.
        pattern = r"#!(/\S*/python[\d.]*)\s|#!/bin/sh\n'''exec' [\"']?(/.*/python[\d.]*)[\"']? "
        if match := re.match(pattern, start):
            yield Path(match[1] or match[2])
        elif (script.resolve().parent / "python").exists():
            yield script.resolve().parent / "python"


def find_program(name: str, project: Project, here: Path) -> Path | None:
    """Look on the user's PATH, outside the checkout, and see through version managers' shims."""
    folders = [Path(f) for f in project.environ.get("PATH", os.defpath).split(os.pathsep) if f]
    usable = [f for f in folders if f.is_absolute() and not _inside(f, project)]
    # `uv run fixit` and `uvx` put fixit's own environment first, and that is not the project's.
    if "UV" in project.environ:
        usable.sort(key=lambda folder: folder == Path(sys.prefix, "bin"))
    for folder in usable:
        if shutil.which(name, path=folder):
            real = _behind_shim(folder, name, here) if folder.name == "shims" else folder / name
            if real:
                return real
    return None


def _behind_shim(shims: Path, name: str, here: Path) -> Path | None:
    python = shims / (name if name.startswith("python") else "python3")
    if not python.exists():
        return None
    query = [str(python), "-I", "-S", "-c", "import sys; print(sys.executable)"]
    answer = subprocess.run(query, cwd=here, capture_output=True, stdin=subprocess.DEVNULL)
    real = Path(os.fsdecode(answer.stdout).strip()).parent / name
    return real if answer.returncode == 0 and real.exists() else None


def _inside(path: Path, project: Project) -> bool:
    return path.is_relative_to(project.root)
