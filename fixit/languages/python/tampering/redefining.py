"""Test code that gives a name a second meaning: a test, a helper, or the code under test."""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from fixit.core.findings import Objection
from fixit.languages.python.tampering.case import Case, Edit
from fixit.languages.python.tampering.names import BUILTINS, imported
from fixit.languages.python.tampering.units import Definition, Function, Unit
from fixit.languages.tampering.offences import REDEFINES


def check(edit: Edit, case: Case) -> Iterator[Objection]:
    """A second binding of a test, a helper or an import, which hides the first."""
    if not edit.old.units:
        return
    for name, targets in edit.new.imports.items():
        was = edit.old.imports.get(name, [])
        if (
            was
            and was != targets
            and _is_product(was[-1], edit, case) > _is_product(targets[-1], edit, case)
        ):
            yield REDEFINES.objection(edit.path, None, name)
    old, new = (Counter(_qualified(m.units)) for m in (edit.old, edit.new))
    callables = {*edit.old.definitions, *edit.old.imports}
    for unit in edit.fresh:
        for name in _qualified([unit]):
            doubled = new[name] > old[name] > 0 and name in callables
            if doubled and not _imports_again(name, unit, edit):
                yield REDEFINES.objection(edit.path, unit.node.lineno, name)
        for name in _shadowed(unit, edit):
            yield REDEFINES.objection(edit.path, unit.node.lineno, name)


def _is_product(target: str, edit: Edit, case: Case) -> bool:
    return case.is_own(target) and not case.is_test_code(target, edit.path)


def _shadowed(unit: Unit, edit: Edit) -> set[str]:
    """Imports and builtins that the file calls, and that this unit newly defines for itself."""
    earlier = {name for old in edit.gone if old.name == unit.name for name in _own(old)}
    candidates = (_own(unit) - earlier) & (edit.old.imports.keys() | BUILTINS)
    used = (
        edit.new.text
        if not isinstance(unit.node, Function) or bound(unit) & candidates
        else unit.text
    )
    return {n for n in candidates if re.search(rf"(?<![\w.])(?<!def ){n}[(.]", used)}


def _own(unit: Unit) -> set[str]:
    nested = {node.name for node in unit.nodes if isinstance(node, Definition)}
    assigned = {n.id for n in unit.nodes if isinstance(n, ast.Name) and n.id in unit.local}
    return (nested | assigned) - (bound(unit) if unit.classes else set())


def _imports_again(name: str, unit: Unit, edit: Edit) -> bool:
    targets = [target for alias, target in imported(unit.node) if alias == name]
    return bool(targets) and set(targets) <= set(edit.old.imports.get(name, ()))


def bound(unit: Unit) -> set[str]:
    """The names that a unit binds or deletes in its module or class."""
    if isinstance(unit.node, Definition):
        return {unit.node.name}
    deleted = (n for n in unit.nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Del))
    return {
        *(node.id for node in deleted),
        *(name for name, given in unit.local.items() if any(given)),
        *(name for node in unit.nodes for name, _ in imported(node)),
        *(node.name for node in unit.nodes if isinstance(node, Definition)),
    }


def _qualified(units: Sequence[Unit]) -> Iterator[str]:
    for unit in units:
        yield from (".".join([*(c.name for c in unit.classes), name]) for name in bound(unit))
