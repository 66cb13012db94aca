"""Whether a test only gained assertions at its end, or cases at the end of its table."""

import ast
import re

from fixit.languages.python.tampering.reading.folding import UNKNOWN
from fixit.languages.python.tampering.reading.units import Unit, walk

_OBSERVER = re.compile(r"len|str|list|sorted|isinstance|pytest\.approx|self\.assert(?!Raises)\w+")


def only_adds(old: object, new: object, unit: Unit) -> bool:
    if isinstance(old, list) and isinstance(new, list):
        kept = all(only_adds(a, b, unit) for a, b in zip(old, new, strict=False))
        return kept and len(new) >= len(old) and all(_is_extra(n, unit) for n in new[len(old) :])
    if isinstance(old, ast.AST) and type(old) is type(new):
        return all(only_adds(part, getattr(new, name), unit) for name, part in ast.iter_fields(old))
    return repr(old) == repr(new)


def _is_extra(node: ast.AST, unit: Unit) -> bool:
    parent = unit.parents.get(node)
    if parent is unit.node and unit.is_test:
        return _only_observes(node, unit)
    is_row = isinstance(parent, ast.List | ast.Tuple) and _is_table(parent, unit)
    return is_row and unit.scope.value(node) is not UNKNOWN


def _only_observes(step: ast.AST, unit: Unit) -> bool:
    """An assertion that calls nothing new, and so cannot steer the tests that follow."""
    called = unit.scope.callee(step.value) if isinstance(step, ast.Expr) else ""
    if not isinstance(step, ast.Assert) and not called.startswith("assert"):
        return False
    own = set(walk(step))
    earlier = {name for name, call in unit.calls if call.lineno < getattr(step, "lineno", 0)}
    names = (name for name, call in unit.calls if call in own)
    return all(_OBSERVER.fullmatch(name) or (name in earlier and "?" not in name) for name in names)


def _is_table(rows: ast.AST, unit: Unit) -> bool:
    """Used for parameters alone: another list may name the cases to leave out."""
    match unit.parents.get(rows):
        case ast.Assign([ast.Name(name)]) as statement if statement is unit.node:
            tables = [table for other in unit.module.units for table in other.tables]
            uses = sum(isinstance(table, ast.Name) and table.id == name for table in tables)
            return 0 < uses == len(re.findall(rf"\b{name}\b", unit.module.text)) - 1
    return rows in unit.tables
