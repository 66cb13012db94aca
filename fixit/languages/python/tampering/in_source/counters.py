"""State that outlives a call, moves on with each one, and then picks the result."""

import ast
import re
from collections.abc import Iterator

from fixit.languages.python.tampering.case import Case
from fixit.languages.python.tampering.reading.branches import written_out
from fixit.languages.python.tampering.reading.units import Unit, walk
from fixit.languages.python.tampering.signs import Sign
from fixit.languages.tampering.offences import COUNTS, MAY_COUNT


def signs(unit: Unit, case: Case) -> Iterator[Sign]:
    for state, node in dict(_steps(unit)).items():
        owner = re.split(r"\W", state)[0]
        uses = _uses(state, node, unit) if _outlives_call(state, owner, unit) else ()
        if any(_picks_result(use, unit) for use in uses):
            yield Sign(MAY_COUNT if owner == "self" else COUNTS, node, state)


def _outlives_call(state: str, owner: str, unit: Unit) -> bool:
    shared = {n for s in unit.nodes if isinstance(s, ast.Global | ast.Nonlocal) for n in s.names}
    if state.isidentifier():
        return state in shared
    return owner not in unit.local or owner in {*shared, "self", "cls", *_mutable_defaults(unit)}


def _steps(unit: Unit) -> Iterator[tuple[str, ast.AST]]:
    """Each piece of code that moves a state on, after the expression that reads that state."""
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


def _mutable_defaults(unit: Unit) -> set[str]:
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
    if state.startswith("len(") and state[4:-1] in unit.local.keys() - _mutable_defaults(unit):
        return  # a list that each call makes anew
    inside = set(walk(step)) - {step}
    for node in unit.nodes:
        is_place = isinstance(node, ast.Name | ast.Attribute | ast.Subscript | ast.Call)
        if is_place and node not in inside and ast.unparse(node) == state:
            yield node


def _picks_result(use: ast.AST, unit: Unit) -> bool:
    match unit.parents[use]:
        case ast.BinOp(op=ast.Mod(), right=ast.Constant(int())):
            return True
        case ast.Return() if f"not {ast.unparse(use)}" in unit.text:  # a toggle
            return True
        case ast.Compare(comparators=[ast.Constant(int(number))]):
            return number != 0
        case ast.If() | ast.IfExp() | ast.UnaryOp(ast.Not()):
            return True
    return any(
        isinstance(parent, ast.Subscript) and written_out(unit.scope.follow(parent.value), unit)
        for parent, _ in unit.ancestors(use)
    )
