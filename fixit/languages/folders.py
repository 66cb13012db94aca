"""Folders of a tree, by their paths from its root, which is `.`."""

import posixpath
from collections.abc import Iterable
from pathlib import PurePosixPath

from fixit.core.trees import Tree, content_of


def folders_with(tree: Tree, name: str) -> list[str]:
    """Those that hold a file of this name, shallowest first, but no vendored code or test data."""
    paths = (path.split("/") for path in tree.entries if posixpath.basename(path) == name)
    own = [parts for parts in paths if not {"vendor", "testdata", "node_modules"} & {*parts}]
    return ["/".join(parts[:-1]) or "." for parts in sorted(own, key=len)]


def all_folders(tree: Tree) -> set[str]:
    return {str(folder) for path in tree.entries for folder in PurePosixPath(path).parents}


def folder_of(path: str) -> str:
    return posixpath.dirname(path) or "."


def path_in(folder: str, name: str) -> str:
    return posixpath.normpath(f"{folder}/{name}")


def upwards(folder: str) -> list[str]:
    """A folder, and then each one above it."""
    return [folder, *map(str, PurePosixPath(folder).parents)]


def is_under(path: str, folder: str) -> bool:
    return folder == "." or f"{path}/".startswith(f"{folder}/")


def top_folder(folders: Iterable[str], directory: str) -> str | None:
    """The one of these, in or below the directory, that holds all the others there."""
    below = [folder for folder in folders if is_under(folder, directory)]
    return next((top for top in below if all(is_under(other, top) for other in below)), None)


def text_of(tree: Tree, folder: str, name: str) -> str:
    """Empty if there is no such file."""
    return (content_of(tree, path_in(folder, name)) or b"").decode("utf-8-sig", errors="replace")
