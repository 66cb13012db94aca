"""What Python's tools take the names of files and packages to mean."""

import re
from collections.abc import Collection, Iterator

from fixit.core.trees import Tree
from fixit.languages.folders import path_in, upwards

PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
VERSION_PINS = (".python-version", ".tool-versions")

_TEST_CODE = re.compile(r"(^|/)(tests?/|(test_[^/]*|[^/]*_tests?|tests?|conftest)\.py$)|^testing/")
_COLLECTED = re.compile(r"(^|/)(test[^/]*|[^/]*_test)\.py$")


def is_test(path: str) -> bool:
    """Whether a file holds tests, or only serves them."""
    return bool(_TEST_CODE.search(path))


def is_collected(path: str) -> bool:
    """Whether pytest or unittest looks for tests in a file of this name."""
    return bool(_COLLECTED.search(path))


def conftests(tree: Tree) -> Iterator[bytes]:
    return (tree.read(path) for path in tree.entries if path.endswith("conftest.py"))


def canonical_name(distribution: str) -> str:
    return re.sub(r"[-_.]+", "-", distribution).lower()


def files_below(tree: Tree, folder: str) -> list[str]:
    """As a tool that starts in the folder names them."""
    prefix = "" if folder == "." else f"{folder}/"
    return [path.removeprefix(prefix) for path in tree.entries if path.startswith(prefix)]


def nearest_with(tree: Tree, start: str, names: Collection[str]) -> str | None:
    """The folder, at or above this one, in which a tool would find one of these files."""
    folders = upwards(start)
    return next((f for f in folders if any(path_in(f, n) in tree.entries for n in names)), None)
