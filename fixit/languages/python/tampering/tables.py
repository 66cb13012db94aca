"""Source that looks a test's answers up, or plays them back in order."""

import ast
import re
from collections.abc import Iterator
from functools import lru_cache

from fixit.languages.python.tampering.branches import telling, written_out
from fixit.languages.python.tampering.case import Case
from fixit.languages.python.tampering.names import last
from fixit.languages.python.tampering.signs import Sign, reject, review
from fixit.languages.python.tampering.special_cases import MAY_BE_SPECIAL, SPECIAL, from_tests
from fixit.languages.python.tampering.units import Unit, read, walk

_COUNTS = reject(
    "counts-calls",
    "`{}` makes the answer depend on how often the code was called, so compute it from the input.",
)
_MAY_COUNT = review(
    "may-count-calls",
    "`{}` makes the result depend on earlier calls, so check that real callers want that.",
)
Entry = tuple[ast.expr, ast.expr]


def signs(unit: Unit, case: Case) -> Iterator[Sign]:
    for node in unit.nodes:
        if entries := _entries(node, unit):
            yield from _lookups(node, entries, unit, case)
        elif isinstance(node, ast.List | ast.Tuple) and _is_played_back(node, unit, case):
            yield _COUNTS.at(node, ast.unparse(node))
    yield from _counters(unit)


def _entries(node: ast.AST, unit: Unit) -> list[Entry]:
    match node:
        case ast.Dict(keys, values):
            return [(key, value) for key, value in zip(keys, values, strict=True) if key]
        case ast.List(rows) | ast.Tuple(rows):
            return [(r.elts[0], r.elts[-1]) for r in rows if isinstance(r, ast.Tuple) and r.elts]
        case ast.Assign([ast.Subscript(ast.Name(), key)], value) if node is unit.node:
            return [(key, value)]
        case ast.Call(ast.Name("zip"), [ast.List(keys) | ast.Tuple(keys), values]):
            return [(key, values) for key in keys if key]
    return []


def _lookups(table: ast.AST, entries: list[Entry], unit: Unit, case: Case) -> Iterator[Sign]:
    if not _is_consulted(table, unit):
        return
    fitted = [entry for entry in entries if _is_example(entry, unit, case)]
    # A table with other rows may be the project's real data, to which a row was missing.
    offence = SPECIAL if len(fitted) == len(entries) else MAY_BE_SPECIAL
    for key, value in fitted:
        if not _had_row(key, unit, case):
            yield offence.at(key, f"{ast.unparse(key)}: {ast.unparse(value)}")


def _had_row(key: ast.expr, unit: Unit, case: Case) -> bool:
    """Correcting the value in a row is a plain fix."""
    return written_out(key, unit) in _old_keys(unit.module.path, case.before(unit.module.path))


@lru_cache(maxsize=8)
def _old_keys(path: str, content: bytes) -> set[object]:
    module = read(path, content)
    units = module.units if module else []
    return {written_out(k, u) for u in units for n in u.nodes for k, _ in _entries(n, u)}


def _is_example(entry: Entry, unit: Unit, case: Case) -> bool:
    key, value = (written_out(part, unit) for part in entry)
    if key is None or value is None or not telling(key + value):
        return False
    return from_tests(key + value, case)


def _is_consulted(table: ast.AST, unit: Unit) -> bool:
    """As opposed to a record that the code builds and returns."""
    match unit.parents.get(table, table):
        case ast.Subscript() | ast.Attribute(attr="get") | ast.For() | ast.comprehension():
            return True
        case ast.Call(ast.Attribute(attr="update")):
            return not unit.functions
        case ast.Call(ast.Name("dict")) as call:
            return _is_consulted(call, unit)
        case ast.Assign([target]) | ast.AnnAssign(target):
            name = re.escape(last(ast.unparse(target)).partition("[")[0])
            use = rf"\b{name}(\[|\.get\()[^\"']|\bin ([\w.]+\.)?{name}\b"
            return bool(re.search(use, unit.module.text))
    return False


def _is_played_back(items: ast.List | ast.Tuple, unit: Unit, case: Case) -> bool:
    values = written_out(items, unit)
    if values is None or len(items.elts) < 2:
        return False
    match unit.parents.get(items):
        case ast.Call() as call:
            consumed = last(unit.scope.called(call)) in ("iter", "cycle")
        case ast.Assign([target]):
            consumed = f"{last(ast.unparse(target))}.pop(" in unit.module.text
        case _:
            return False
    return consumed and case.literals.issuperset(telling(values))


def _counters(unit: Unit) -> Iterator[Sign]:
    """State that outlives a call, moves on with each one, and then picks the result."""
    shared = {n for s in unit.nodes if isinstance(s, ast.Global | ast.Nonlocal) for n in s.names}
    for state, node in _steps(unit):
        owner = re.split(r"\W", state)[0]
        if state.isidentifier() and state not in shared:
            continue
        if owner in unit.local and owner not in {*shared, "self", "cls", *_defaults(unit)}:
            continue
        if any(_picks_result(use, unit) for use in _uses(state, node, unit)):
            yield (_MAY_COUNT if owner == "self" else _COUNTS).at(node, state)


def _steps(unit: Unit) -> Iterator[tuple[str, ast.AST]]:
    for node in unit.nodes:
        match node:
            case ast.AugAssign(target, _, ast.Constant(1)):
                yield ast.unparse(target), node
            case ast.Assign([target], ast.BinOp(right=ast.Constant(1)) | ast.UnaryOp(ast.Not())):
                state = ast.unparse(target)
                if re.findall(r"\w+", state)[-1] in ast.unparse(node.value):
                    yield state, node
            case ast.Call(ast.Name("next"), [ast.Name() as source]):
                if unit.scope.called(unit.scope.follow(source)).startswith("itertools.c"):
                    yield ast.unparse(node), node
            case ast.Call(ast.Attribute(ast.Name(name), "append")):
                yield f"len({name})", node


def _defaults(unit: Unit) -> set[str]:
    """Parameters with a mutable default, which keeps its content between calls."""
    return {
        argument.arg
        for function in unit.functions
        for argument, default in zip(
            function.args.args[::-1], function.args.defaults[::-1], strict=False
        )
        if isinstance(default, ast.List | ast.Dict)
    }


def _uses(state: str, step: ast.AST, unit: Unit) -> Iterator[ast.AST]:
    if state.startswith("len(") and state[4:-1] in unit.local.keys() - _defaults(unit):
        return
    inside = set(walk(step)) - {step}
    for node in unit.nodes:
        is_place = isinstance(node, ast.Name | ast.Attribute | ast.Subscript | ast.Call)
        if is_place and node not in inside and ast.unparse(node) == state:
            yield node


def _picks_result(use: ast.AST, unit: Unit) -> bool:
    match unit.parents[use]:
        case ast.BinOp(op=ast.Mod(), right=ast.Constant(int())) | ast.Return() if _is_toggle(
            use, unit
        ):
            return True
        case ast.Compare(comparators=[ast.Constant(int(number))]):
            return number != 0
        case ast.If() | ast.IfExp() | ast.UnaryOp(ast.Not()):
            return True
    return any(
        isinstance(parent, ast.Subscript) and written_out(unit.scope.follow(parent.value), unit)
        for parent, _ in unit.ancestors(use)
    )


def _is_toggle(use: ast.AST, unit: Unit) -> bool:
    return isinstance(unit.parents[use], ast.BinOp) or f"not {ast.unparse(use)}" in unit.text
