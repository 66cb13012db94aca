"""The folders of a tree that hold a manifest, such as go.mod."""

import posixpath
from collections.abc import Iterable

from fixit.core.trees import Tree


def folders_with(tree: Tree, name: str) -> list[str]:
    """The shallowest first, without those of vendored code and of test data."""
    paths = (path.split("/") for path in tree.entries if posixpath.basename(path) == name)
    own = [parts for parts in paths if not {"vendor", "testdata", "node_modules"} & {*parts}]
    return ["/".join(parts[:-1]) or "." for parts in sorted(own, key=len)]


def is_under(path: str, folder: str) -> bool:
    return folder == "." or f"{path}/".startswith(f"{folder}/")


def is_near(folder: str, directory: str) -> bool:
    """Whether a command that starts in the directory is likely to build this folder."""
    return is_under(folder, directory) or is_under(directory, folder)


def top_folder(folders: Iterable[str], directory: str) -> str | None:
    """The one of these, in or below the directory, that holds all the others there."""
    below = [folder for folder in folders if is_under(folder, directory)]
    return next((top for top in below if all(is_under(other, top) for other in below)), None)


def text_of(tree: Tree, folder: str, name: str) -> str:
    path = posixpath.normpath(f"{folder}/{name}")
    return tree.read(path).decode("utf-8-sig", errors="replace") if path in tree.entries else ""
