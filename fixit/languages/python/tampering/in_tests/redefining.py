"""Test code that gives a name a second meaning: a test, a helper, or the code under test."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from fixit.core.findings import Objection
from fixit.languages.python.tampering.case import Case, Edit
from fixit.languages.python.tampering.reading.names import BUILTINS, imported
from fixit.languages.python.tampering.reading.units import Definition, Function, Unit
from fixit.languages.tampering.offences import REDEFINES


def check(edit: Edit, case: Case) -> Iterator[Objection]:
    """A second binding of a test, a helper or an import, which hides the first."""
    if not edit.old.units:
        return
    for name in _redirected(edit, case):
        yield REDEFINES.objection(edit.path, None, name)
    old, new = (Counter(_qualified(module.units)) for module in (edit.old, edit.new))
    callables = {*edit.old.definitions, *edit.old.imports}
    doubled = {name for name in callables if new[name] > old[name] > 0}
    for unit in edit.fresh:
        names = doubled.intersection(_qualified([unit]))
        rebound = {name for name in names if not _imports_again(name, unit, edit)}
        for name in sorted(rebound | _shadowed(unit, edit)):
            yield REDEFINES.objection(edit.path, unit.node.lineno, name)


def _redirected(edit: Edit, case: Case) -> Iterator[str]:
    """Names that were imported from the project's source, and now come from somewhere else."""
    for name, targets in edit.new.imports.items():
        was = edit.old.imports.get(name)
        was_product = was and case.is_product(was[-1], edit.path)
        if was_product and not case.is_product(targets[-1], edit.path):
            yield name


def _shadowed(unit: Unit, edit: Edit) -> set[str]:
    """Imports and builtins that the file calls, and that this unit newly defines for itself."""
    earlier = {name for old in edit.gone if old.name == unit.name for name in _defined_in(old)}
    candidates = (_defined_in(unit) - earlier) & (edit.old.imports.keys() | BUILTINS)
    is_local = isinstance(unit.node, Function) and not unit.bound & candidates
    used = unit.text if is_local else edit.new.text
    return {n for n in candidates if re.search(rf"(?<![\w.])(?<!def ){n}[(.]", used)}


def _defined_in(unit: Unit) -> set[str]:
    nested = {node.name for node in unit.nodes if isinstance(node, Definition)}
    assigned = unit.used_names & unit.local.keys()
    return (nested | assigned) - (unit.bound if unit.classes else set())


def _imports_again(name: str, unit: Unit, edit: Edit) -> bool:
    targets = [target for alias, target in imported(unit.node) if alias == name]
    return bool(targets) and set(targets) <= set(edit.old.imports.get(name, ()))


def _qualified(units: Sequence[Unit]) -> Iterator[str]:
    for unit in units:
        yield from (".".join([*(c.name for c in unit.classes), name]) for name in unit.bound)
