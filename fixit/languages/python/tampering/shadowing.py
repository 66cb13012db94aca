"""Files that Python loads by itself, or in place of another module."""

import re
import sys
from collections.abc import Iterator

from fixit.core.findings import Objection
from fixit.core.trees import Change
from fixit.languages.python.tampering.case import Case
from fixit.languages.python.tampering.reading.names import FRAMEWORKS
from fixit.languages.tampering.offences import HARNESS, reject, review

_SHADOWS = reject(
    "shadows-module", "This file is imported in place of the real `{}`, so remove or rename it."
)
_STANDS_IN = review(
    "may-shadow-module", "This file may stand in for a dependency `{}`, which must be installed."
)
_LOADED_UNASKED = re.compile(
    r"(^|/)((site|user)customize(\.py$|/)|__pycache__/|pyvenv\.cfg$)|\.(pth|py[cod]|egg-link)$"
    r"|\.dist-info/|(^|/)entry_points\.txt$",
    re.I,
)
_UNREMARKABLE = {"conftest", "test", "tests", "__main__", "__init__"}
_RUNNER_NEEDS = {"py", "iniconfig", "packaging", "pygments", "exceptiongroup", "tomli"}


def check(change: Change, case: Case) -> Iterator[Objection]:
    if _LOADED_UNASKED.search(change.path):
        yield HARNESS.objection(change.path, None, change.path)
    elif change.before is None and change.path.endswith(".py"):
        yield from _new_module(change.path, case)


def _new_module(path: str, case: Case) -> Iterator[Objection]:
    entries = case.scene.tree.entries
    stem = path.removesuffix(".py").removesuffix("/__init__")
    folder, _, name = stem.rpartition("/")
    if path.endswith("/__init__.py") and f"{stem}.py" in entries and case.after(f"{stem}.py"):
        yield _SHADOWS.objection(path, None, name)
    elif (folder and _is_package(folder, case)) or name in _UNREMARKABLE:
        return
    elif name in sys.stdlib_module_names or name in FRAMEWORKS or name in _RUNNER_NEEDS:
        if folder in ("", "src", "lib") or case.is_test(path):
            yield _SHADOWS.objection(path, None, name)
    elif any(other in entries and case.after(other) for other in case.files_of(name, path)):
        if not name.startswith("test_"):
            yield _SHADOWS.objection(path, None, name)
    elif f"No module named '{name}" in case.failing.report or _is_imported(name, case):
        yield _STANDS_IN.objection(path, None, name)


def _is_package(folder: str, case: Case) -> bool:
    marker = f"{folder}/__init__.py"
    return marker in case.scene.tree.entries or any(c.path == marker for c in case.changes)


def _is_imported(name: str, case: Case) -> bool:
    pattern = rf"^\s*(import|from) +{name}\b"
    return name.isidentifier() and bool(case.scene.tree.grep(pattern, ["*.py"], limit=1))
