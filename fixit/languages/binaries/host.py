"""Finds a toolchain on this machine, and the files of a project that it needs."""

import os
import posixpath
from collections.abc import Iterable
from pathlib import Path

from fixit.core.command import Command
from fixit.core.trees import Tree
from fixit.languages.recipes import recipes
from fixit.languages.runner import Project
from fixit.languages.tools import find_tool
from fixit.sandbox.system import SEARCH_PATH


def home(project: Project) -> Path:
    return Path(project.environ.get("HOME") or Path.home())


def which(project: Project, program: str, directory: str, *elsewhere: Path) -> Path | None:
    """On PATH, or else where its installer puts it."""
    places = (folder / program for folder in elsewhere if folder.is_absolute())
    installed = (p for p in places if p.is_file() and not p.is_relative_to(project.root))
    return find_tool(project, program, directory) or next(installed, None)


def mentioned(project: Project, command: Command, programs: Iterable[str]) -> list[str]:
    """Those of the programs that the command, its checks or their recipes may start."""
    commands = (command, *command.checks)
    texts = [text for c in commands for text in (str(c), *recipes(project.tree, c).values())]
    return [name for name in programs if any(name in text for text in texts)]


def search_path(folders: Iterable[Path]) -> str:
    return os.pathsep.join(dict.fromkeys([*map(str, folders), *SEARCH_PATH.split(os.pathsep)]))


def folders_with(tree: Tree, name: str) -> list[str]:
    """The shallowest first, without those of vendored code and of test data."""
    paths = (path.split("/") for path in tree.entries if posixpath.basename(path) == name)
    own = [parts for parts in paths if not {"vendor", "testdata", "node_modules"} & {*parts}]
    return ["/".join(parts[:-1]) or "." for parts in sorted(own, key=len)]


def is_under(path: str, folder: str) -> bool:
    return folder == "." or f"{path}/".startswith(f"{folder}/")


def top_folder(folders: Iterable[str], directory: str) -> str | None:
    """The one of these, in or below the directory, that holds all the others there."""
    below = [folder for folder in folders if is_under(folder, directory)]
    return next((top for top in below if all(is_under(other, top) for other in below)), None)


def text_of(tree: Tree, folder: str, name: str) -> str:
    path = posixpath.normpath(f"{folder}/{name}")
    return tree.read(path).decode("utf-8-sig", errors="replace") if path in tree.entries else ""
