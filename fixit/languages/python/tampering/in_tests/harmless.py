"""Edits to test code. One needs review unless it can be shown to leave every test as strict."""

import ast
import sys
from collections.abc import Iterator
from itertools import zip_longest

from fixit.core.findings import Objection
from fixit.languages.python.tampering.anywhere.patching import stores
from fixit.languages.python.tampering.case import Case, Edit
from fixit.languages.python.tampering.in_tests.additions import only_adds
from fixit.languages.python.tampering.in_tests.cleanup import only_cleans_up
from fixit.languages.python.tampering.in_tests.renames import follows_source, tokens
from fixit.languages.python.tampering.reading.folding import UNKNOWN
from fixit.languages.python.tampering.reading.names import BUILTINS, root
from fixit.languages.python.tampering.reading.units import Import, Module, Unit
from fixit.languages.tampering.offences import review

_CHANGES = review(
    "changes-expectation",
    "This changes what `{}` feeds in or expects, which is right only if the test is out of date.",
)
_IMPORTS = review(
    "changes-test", "This changes what the tests import with `{}`, which a person must approve."
)


def check(edit: Edit, case: Case) -> Iterator[Objection]:
    if edit.unparsed is not None:
        yield _CHANGES.objection(edit.path, None, edit.path)
        return
    yield from _imports(edit, case)
    fresh = set(edit.fresh)
    kept = [u for u in _code(edit.new) if not (u in fresh and _is_new_test(u, edit, case))]
    same_imports = edit.old.imports == edit.new.imports
    for old, new in zip_longest(_code(edit.old), kept):
        is_paired = old and new and old.name == new.name
        if is_paired and ((same_imports and old.text == new.text) or _is_as_strict(old, new, case)):
            continue
        culprit = new if new in fresh or not old else old
        line = new.node.lineno if new else None
        yield _CHANGES.objection(edit.path, line, culprit.name.strip(".") or culprit.text)
        if not is_paired:
            return  # the rest no longer lines up


def _code(module: Module) -> list[Unit]:
    return [unit for unit in module.units if not isinstance(unit.node, Import)]


def _is_as_strict(old: Unit, new: Unit, case: Case) -> bool:
    before, after = (list(tokens(unit.node, unit)) for unit in (old, new))
    if follows_source(before, after, old.module, case):
        return True
    was, now = old.module.imports, new.module.imports
    if any(name in was and set(was[name]) != set(now.get(name, ())) for name in new.used_names):
        return False
    if case.changes_source and only_adds(old.node, new.node, new):
        return True
    return ast.dump(old.node) == ast.dump(new.node) or only_cleans_up(old, new, case)


def _is_new_test(unit: Unit, edit: Edit, case: Case) -> bool:
    """A test, or a class, table or helper for one, that leaves the other tests alone."""
    if not case.changes_source:
        return False  # more tests could then only turn a build green by a side effect
    if unit.name in edit.old.definitions or edit.path.endswith("conftest.py"):
        return False
    match unit.node:
        case ast.ClassDef(name, decorator_list=[], keywords=[]):
            return name not in edit.old.text
        case ast.Assign([ast.Name(name)], value) if name != "pytestmark" and name[:2] != "__":
            return name not in edit.old.text and unit.scope.value(value) is not UNKNOWN
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name):
            is_quiet = "autouse" not in unit.text and not _has_side_effects(unit, case)
            return is_quiet and _serves_new_tests(name, unit, edit)
    return False


def _serves_new_tests(function: str, unit: Unit, edit: Edit) -> bool:
    if unit.is_test or (unit.classes and unit.classes[-1].name not in edit.old.text):
        return True
    runs_unasked = function.lower().startswith(("setup", "teardown", "__"))
    is_unused = function not in edit.old.words
    return is_unused and not runs_unasked and any(other.is_test for other in edit.fresh)


def _has_side_effects(unit: Unit, case: Case) -> bool:
    """Whether it writes to shared state, or calls the project only for what that leaves behind."""
    # A call directly inside a `with` is there to be watched, as by `pytest.raises`.
    steps = (step for step in unit.find(ast.Expr) if not isinstance(unit.parents[step], ast.With))
    if unit.find(ast.Global) or any(case.is_own(unit.scope.called(step.value)) for step in steps):
        return True
    lasting = (store.target for store in stores(unit) if not store.is_temporary)
    return any(root(target) not in unit.local or "__class__" in target for target in lasting)


def _imports(edit: Edit, case: Case) -> Iterator[Objection]:
    """Imports that matter though no name in the file shows it: by side effect, or as fixtures."""
    old, new = _imported(edit.old), _imported(edit.new)
    used = edit.new.used_names
    taken = {*BUILTINS, *edit.old.variables, *edit.old.definitions}
    for name, target in sorted(new - old):
        hides = "*" in edit.old.imports or name in taken
        if hides or name not in used or case.is_test_code(target, edit.path):
            yield _IMPORTS.objection(edit.path, None, target)
    for name, target in sorted(old - new):
        if name in edit.new.imports or (name in edit.old.used_names and name not in used):
            continue  # its uses show what became of it
        unused = name not in used and name != "*"
        inert = root(target) in {*sys.stdlib_module_names, "pytest"} or name in case.failing.report
        if not unused or not inert or case.is_test_code(target, edit.path):
            yield _IMPORTS.objection(edit.path, None, target)


def _imported(module: Module) -> set[tuple[str, str]]:
    found = {(name, target) for name, targets in module.imports.items() for target in targets}
    plain = (u.node for u in module.units if isinstance(u.node, ast.Import))
    return found | {(root(a.name), a.name) for n in plain for a in n.names if not a.asname}
