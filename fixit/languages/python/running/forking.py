"""What a patch may change that a warm pytest has already taken in."""

import re

from fixit.core.text import digest
from fixit.core.trees import Tree
from fixit.workspace.store import changes_between

_CONFIGURATION = (".ini", ".toml", ".cfg")
_SETS_THE_SCENE = re.compile(rb"(?m)^ {0,4}(os\.environ|sys\.modules|.*\.patch_all\()")
_BEARS_ON_IMPORTS = re.compile(rb"import|environ|sys\.(?:modules|path)")


def configuration(tree: Tree) -> str:
    files = sorted(item for item in tree.entries.items() if item[0].endswith(_CONFIGURATION))
    return digest(files)


def prepares_imports(tree: Tree) -> bool:
    """Whether a conftest may set the scene for a package, before it is imported."""
    conftests = (path for path in tree.entries if path.endswith("conftest.py"))
    return any(_SETS_THE_SCENE.search(tree.read(path)) for path in conftests)


def imports_alike(base: Tree, patched: Tree) -> bool:
    """Otherwise the patch may be about which packages are imported, or when, or how."""
    return all(
        _bearing_lines(change.before) == _bearing_lines(change.after)
        for change in changes_between(base, patched)
        if change.path.endswith(".py")
    )


def _bearing_lines(source: bytes | None) -> list[bytes]:
    return [line for line in (source or b"").splitlines() if _BEARS_ON_IMPORTS.search(line)]
