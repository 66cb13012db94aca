"""Finds the programs that a command starts, also through its scripts and makefiles."""

import os
import posixpath
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from fixit.core.command import Command
from fixit.core.trees import Tree
from fixit.languages.folders import path_in
from fixit.languages.project import Project
from fixit.languages.python.conventions import VERSION_PINS
from fixit.languages.running.tools import start_of

SYSTEM_PATH = tuple(map(Path, ("/usr/local/bin", "/usr/bin", "/bin")))
_RECIPES = {
    "make": ("GNUmakefile", "makefile", "Makefile"),
    "just": ("justfile", "Justfile"),
    "tox": ("tox.ini", "tox.toml"),
    "nox": ("noxfile.py",),
}
_WORD = re.compile(r"[\w.~/+][\w.~/+-]*")
_COMMENT = re.compile(r"(?m)(^|\s)#(?!!).*")
_LONGEST_SCRIPT = 200_000
_SHIM_SECONDS = 30


def mentions(tree: Tree, command: Command) -> set[str]:
    """The words of a command, and of the scripts and recipes that it may run."""
    pending = [word for each in (command, *command.checks) for word in each.words]
    found: set[str] = set()
    while pending:
        if (word := pending.pop()) not in found:
            found.add(word)
            for script in _scripts(tree, command.directory, word):
                pending += _WORD.findall(_COMMENT.sub("", script))
    return found


def _scripts(tree: Tree, directory: str, word: str) -> Iterator[str]:
    recipes = _RECIPES.get(posixpath.basename(word), ())
    for name in (word, *recipes):
        if (path := path_in(directory, name)) in tree.entries:
            text = tree.read(path)[:_LONGEST_SCRIPT].decode(errors="replace")
            is_script = name.endswith((".sh", ".bash", ".mk")) or re.match(r"#!.*sh\b", text)
            if is_script or name in recipes:
                yield text


def find_tools(project: Project, command: Command, words: set[str], own: Path) -> list[Path]:
    """The programs that these words name, unless the folder `own` has them."""
    here, first = project.root / command.directory, command.argv[0]
    on_path = {entry.name for folder in _search_path(project) for entry in folder.iterdir()}
    names = sorted(name for name in words & on_path if not (own / name).exists())
    found = [find_program(name, project, here) for name in names]
    found += [Path(word) for word in sorted(words) if word[:1] == "/" and shutil.which(word)]
    outside = (tool for tool in found if tool and is_outside(tool, project))
    # Anyone can edit a makefile, and a script of the user's own may hold a password.
    return [tool for tool in outside if first in (tool.name, str(tool)) or _is_installed(tool)]


def is_outside(path: Path, project: Project) -> bool:
    """Whether no step of the way to it leads through the checkout, as `/proc/self/cwd` would."""
    steps = (Path(os.path.realpath(step)) for step in (path, *path.parents))
    return not any(step.is_relative_to(project.root) for step in steps)


def _is_installed(program: Path) -> bool:
    """Whether it is compiled, or a package's entry point."""
    start = os.fsdecode(start_of(program))
    return start.startswith("\x7fELF") or bool(re.search(r"(?m)^ +sys\.exit\([\w.]+\(\)\)$", start))


def interpreter_of_script(script: Path) -> Iterator[Path]:
    start = os.fsdecode(start_of(script))
    # Installers write a two-line shell trampoline when the path is long or holds a space.
    pattern = r"#!(/\S*/python[\d.]*)\s|#!/bin/sh\n'''exec' [\"']?(/.*/python[\d.]*)[\"']? "
    if match := re.match(pattern, start):
        yield Path(match[1] or match[2])
    elif start.startswith("#!") and (script.resolve().parent / "python").exists():
        yield script.resolve().parent / "python"


def find_program(name: str, project: Project, here: Path) -> Path | None:
    """Look on the user's PATH, outside the checkout, and see through version managers' shims."""
    if "/" in name:
        return None
    for folder in _search_path(project):
        if not shutil.which(name, path=folder):
            continue
        if folder.name != "shims":
            return folder / name
        if real := _behind_shim(folder, name, project, here):
            return real
    return None


def _search_path(project: Project) -> list[Path]:
    folders = map(Path, project.environ.get("PATH", os.defpath).split(os.pathsep))
    outside = (f for f in folders if f.is_absolute() and not f.is_relative_to(project.root))
    usable = [f for f in outside if os.access(f, os.R_OK) and f.is_dir()]
    # `uv run fixit` and `uvx` put fixit's own environment first, and that is not the project's.
    if "UV" in project.environ:
        usable.sort(key=lambda folder: folder == Path(sys.prefix, "bin"))
    return usable


def _behind_shim(shims: Path, name: str, project: Project, here: Path) -> Path | None:
    python = shims / (name if re.fullmatch(r"python[\d.]*", name) else "python3")
    if not python.exists() or _pins_a_path(project):
        return None
    query = [str(python), "-I", "-S", "-c", "import sys; print(sys.executable)"]
    try:
        answer = subprocess.check_output(
            query,
            cwd=here,
            env=project.environ,
            input=b"",
            stderr=subprocess.DEVNULL,
            timeout=_SHIM_SECONDS,
        )
    except (subprocess.SubprocessError, OSError):
        return None
    real = Path(os.fsdecode(answer).strip()).parent / name
    return real if real.exists() else None


def _pins_a_path(project: Project) -> bool:
    """A shim runs on the host, and such a pin could have it run a file of the repository's."""
    pins = (path for path in project.tree.entries if posixpath.basename(path) in VERSION_PINS)
    return any(re.search(rb"path:|ref:|\.\.", project.tree.read(pin)) for pin in pins)
