"""The modules of a tree, which tie import paths to folders, and the tests in those."""

import posixpath
import re

from fixit.core.trees import Tree
from fixit.languages.folders import folder_of, folders_with, is_under, text_of


class Modules:
    def __init__(self, tree: Tree) -> None:
        self.folders: dict[str, str] = {}  # by module path
        for folder in folders_with(tree, "go.mod"):
            if named := re.search(r'(?m)^module\s+"?([^\s"]+)', text_of(tree, folder, "go.mod")):
                self.folders.setdefault(named[1], folder)

    def locate(self, path: str) -> str | None:
        """The folder of a package, or the file that is named by its package."""
        owners = (module for module in self.folders if f"{path}/".startswith(f"{module}/"))
        if (owner := max(owners, key=len, default=None)) is None:
            return None
        return posixpath.normpath(self.folders[owner] + path.removeprefix(owner))


def modules_near(tree: Tree, directory: str) -> list[str]:
    """The folders of those that a command started in the directory is likely to build."""
    folders = folders_with(tree, "go.mod")
    return [f for f in folders if is_under(f, directory) or is_under(directory, f)]


def tests_in(tree: Tree, folder: str) -> list[str]:
    return [p for p in tree.entries if p.endswith("_test.go") and folder_of(p) == folder]
