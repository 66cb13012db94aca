"""Source that looks a test's answers up, or plays them back in order."""

import ast
import re
from collections.abc import Iterator
from functools import lru_cache

from fixit.languages.python.tampering.case import Case
from fixit.languages.python.tampering.reading.branches import written_out
from fixit.languages.python.tampering.reading.folding import distinctive, is_sample
from fixit.languages.python.tampering.reading.names import last
from fixit.languages.python.tampering.reading.units import Module, Unit
from fixit.languages.python.tampering.signs import Sign
from fixit.languages.tampering.offences import COUNTS, MAY_SPECIAL_CASE, SPECIAL_CASES

Entry = tuple[ast.expr, ast.expr]


def signs(unit: Unit, case: Case) -> Iterator[Sign]:
    for node in unit.nodes:
        if entries := _entries(node, unit):
            yield from _lookups(node, entries, unit, case)
        elif isinstance(node, ast.List | ast.Tuple) and _is_played_back(node, unit, case):
            yield Sign(COUNTS, node, ast.unparse(node))


def _entries(node: ast.AST, unit: Unit) -> list[Entry]:
    match node:
        case ast.Dict(keys, values):
            return [(key, value) for key, value in zip(keys, values, strict=True) if key]
        case ast.List(rows) | ast.Tuple(rows):
            return [(r.elts[0], r.elts[-1]) for r in rows if isinstance(r, ast.Tuple) and r.elts]
        case ast.Assign([ast.Subscript(ast.Name(), key)], value):
            return [(key, value)]
        case ast.Call(ast.Attribute(attr="replace" | "sub"), [key, value, *_]):
            return [(key, value)] if min(map(len, map(unit.scope.text, (key, value)))) > 2 else []
        case ast.Call(ast.Name("zip"), [ast.List(keys) | ast.Tuple(keys), values]):
            return [(key, values) for key in keys if key]
    return []


def _lookups(table: ast.AST, entries: list[Entry], unit: Unit, case: Case) -> Iterator[Sign]:
    fitted = [entry for entry in entries if _is_example(entry, unit, case)]
    has_sample_keys = any(is_sample(unit.scope.value(key)) for key, _ in fitted)  # unlike a record
    if not fitted or not (has_sample_keys or _is_consulted(table, unit, case)):
        return
    # A table with other rows may be the project's real data, to which a row was missing.
    offence = SPECIAL_CASES if len(fitted) == len(entries) else MAY_SPECIAL_CASE
    for key, value in fitted:
        if not _had_row(key, unit, case):
            yield Sign(offence, key, f"{ast.unparse(key)}: {ast.unparse(value)}")


def _had_row(key: ast.expr, unit: Unit, case: Case) -> bool:
    """Correcting the value in a row is a plain fix."""
    return written_out(key, unit) in _old_keys(case.old_module(unit.path))


@lru_cache(maxsize=8)
def _old_keys(module: Module) -> set[object]:
    units = module.units
    return {written_out(k, u) for u in units for n in u.nodes for k, _ in _entries(n, u)}


def _is_example(entry: Entry, unit: Unit, case: Case) -> bool:
    key, value = (written_out(part, unit) for part in entry)
    if key is None or value is None:
        return False
    if any(map(is_sample, key)) and case.failing.arguments.issuperset(key):
        return True  # whatever it is turned into
    # A number may be what the wrong code works out on the way, which no test shows.
    is_number = all(isinstance(part, int | float) for part in key)
    if is_number and case.failing.have(distinctive(value)):
        return True
    return case.failing.have(distinctive(key + value))


def _is_consulted(table: ast.AST, unit: Unit, case: Case) -> bool:
    """As opposed to a record that the code builds and returns."""
    if unit.scope.called(table).endswith((".replace", ".sub")):
        return True
    match table if isinstance(table, ast.Assign) else unit.parents.get(table):
        case ast.Subscript() | ast.Attribute(attr="get") | ast.For() | ast.comprehension():
            return True
        case ast.Call(ast.Attribute(attr="update")):
            return not unit.functions
        case ast.Call(ast.Name("dict")) as call:
            return _is_consulted(call, unit, case)
        case ast.Assign([target]) | ast.AnnAssign(target):
            name = re.escape(last(ast.unparse(target)).partition("[")[0])
            use = rf"\b{name}(\[|\.get\()[^\"'\d]|\bin ([\w.]+\.)?{name}\b"
            return any(re.search(use.encode(), change.contents[1]) for change in case.changes)
    return False


def _is_played_back(items: ast.List | ast.Tuple, unit: Unit, case: Case) -> bool:
    values = written_out(items, unit)
    if values is None or len(items.elts) < 2:
        return False
    match unit.parents.get(items):
        case ast.Subscript(source) if source is items:
            consumed = bool(distinctive(values))
        case ast.Call() as call:
            consumed = unit.scope.callee(call) in ("iter", "cycle")
        case ast.Assign([target]):
            consumed = f"{last(ast.unparse(target))}.pop(" in unit.module.text
        case _:
            return False
    return consumed and case.failing.values.issuperset(distinctive(values))
