"""The modules of a tree, which tie import paths to folders."""

import posixpath
import re

from fixit.core.trees import Tree
from fixit.languages.folders import folders_with, text_of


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
