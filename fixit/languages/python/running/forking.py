"""What a warm pytest may take in before it forks, and what a patch may change of that."""

import re
from functools import cached_property

from fixit.core.text import digest
from fixit.core.trees import Tree
from fixit.languages.python.conventions import conftests
from fixit.sandbox.base import Sandbox
from fixit.workspace.store import changes_between

_CONFIGURATION = (".ini", ".toml", ".cfg")
_PREPARES_IMPORTS = re.compile(rb"(?m)^ {0,4}(os\.environ|sys\.modules|.*\.patch_all\()")
# This matches each of those lines too, so a patch that keeps these prepares what the base does.
_BEARS_ON_IMPORTS = re.compile(rb"import|environ|sys\.(?:modules|path)|\.patch_all\(")
_LONGEST_LIST = 2**20


def configuration(tree: Tree) -> str:
    files = sorted(item for item in tree.entries.items() if item[0].endswith(_CONFIGURATION))
    return digest(files)


class Preload:
    """The packages that the first few tests imported, when they ran on the unpatched tree."""

    def __init__(self, base: Tree) -> None:
        self._base = base
        self.modules: tuple[str, ...] = ()

    def learn(self, sandbox: Sandbox, tree: Tree) -> None:
        if tree.id == self._base.id and not self.modules:
            lists = (file.read(_LONGEST_LIST) for file in sandbox.collect("imports"))
            self.modules = tuple(b" ".join(lists).decode(errors="replace").split())

    def suits(self, tree: Tree) -> bool:
        """Not if the patch may be about which packages are imported, or when, or how."""
        if self._conftest_comes_first:
            return False
        changes = (c for c in changes_between(self._base, tree) if c.path.endswith(".py"))
        versions = (change.contents for change in changes)
        return all(_import_lines(old) == _import_lines(new) for old, new in versions)

    @cached_property
    def _conftest_comes_first(self) -> bool:
        """Whether one sets variables or patches modules, which a package may read as it loads."""
        return any(map(_PREPARES_IMPORTS.search, conftests(self._base)))


def _import_lines(source: bytes) -> list[bytes]:
    return [line for line in source.splitlines() if _BEARS_ON_IMPORTS.search(line)]
