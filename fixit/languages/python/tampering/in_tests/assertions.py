"""The assertions of a test, each with how much it demands."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

from fixit.languages.python.tampering.in_tests.reach import can_fail, catches_failures, ways_past
from fixit.languages.python.tampering.reading.folding import UNKNOWN
from fixit.languages.python.tampering.reading.names import BUILTINS, root
from fixit.languages.python.tampering.reading.units import Unit, walk


class Strength(IntEnum):
    NOTHING = 0
    VAGUE = 1  # true, not None, of some type, different
    PARTIAL = 2  # a bound, a part or a length
    EXACT = 3


@dataclass(frozen=True)
class Assertion:
    node: ast.AST
    strength: Strength
    conditions: int  # branches and early exits that can lead past it


_ASSERTS = re.compile(r"_?(assert|check|verify|expect).*|fail|raises|warns|deprecated_call")
_RAISES = re.compile(r"raises|warns|assert(Raises|Warns)\w*")
_VAGUE_METHOD = re.compile(r"assert(NotEqual|IsNot\w*|(Not)?IsInstance|_called|_any_call)")
_PARTIAL_METHOD = re.compile(r"assert((Not)?In|Greater\w*|Less\w*|(Not)?Regex|CountEqual)")
_SUMMARIES = {"len", "type", "bool", "isinstance", "callable", "hasattr"}
_TOLERANCES = {"abs", "rel", "delta", "atol", "rtol", "abs_tol", "rel_tol"}
_TIGHT = 1e-6  # as tight as `pytest.approx` is by default


def assertions(unit: Unit) -> list[Assertion]:
    """Those that can fail the test."""
    return [
        Assertion(node, strength, ways_past(node, unit))
        for node in unit.nodes
        for strength in _strengths(node, unit)
        if strength and can_fail(node, unit)
    ]


def tolerance(unit: Unit) -> float:
    """The widest margin that the unit allows."""
    return max([_TIGHT, *(m for _, call in unit.calls for m in _margins(call, unit))])


def _margins(call: ast.Call, unit: Unit) -> Iterator[float]:
    name = unit.scope.callee(call)
    given = [(keyword.arg, keyword.value) for keyword in call.keywords]
    given += [("rel", a) for a in call.args[1:] if name == "approx"]
    given += [("places", a) for a in call.args[2:3] if name == "assertAlmostEqual"]
    for keyword, node in given:
        if isinstance(value := unit.scope.value(node), int | float):
            if keyword in _TOLERANCES:
                yield value
            elif keyword in ("places", "decimal") and "assert" in name:
                yield 10.0 ** -max(value, -9)


def _strengths(node: ast.AST, unit: Unit) -> list[Strength]:
    match node:
        case ast.Assert(ast.BoolOp(ast.And(), parts)):
            return [_of_condition(part, unit) for part in parts]
        case ast.Assert(test):
            return [_of_condition(test, unit)]
        case ast.Raise(ast.expr() as error) if "AssertionError" in ast.unparse(error):
            return [Strength.EXACT]
        case ast.Call() if _ASSERTS.fullmatch(name := unit.scope.callee(node)):
            is_statement = isinstance(unit.parents.get(node), ast.Expr | ast.withitem)
            return [_of_call(name, node, unit)] if is_statement or _RAISES.fullmatch(name) else []
    return []


def _of_call(name: str, call: ast.Call, unit: Unit) -> Strength:
    if _RAISES.fullmatch(name):
        if call.args and catches_failures(call.args[0], unit):
            return Strength.VAGUE
        matches = name.endswith("Regex") or any(k.arg == "match" for k in call.keywords)
        several = bool(call.args) and isinstance(call.args[0], ast.Tuple)
        return Strength(Strength.PARTIAL + matches - several)
    if name in ("assertTrue", "assertFalse") and call.args:
        return _of_condition(call.args[0], unit)
    if _VAGUE_METHOD.fullmatch(name):
        return Strength.VAGUE
    if _PARTIAL_METHOD.fullmatch(name):
        return Strength.PARTIAL
    if name.endswith(("Equal", "Is", "_equal")) and len(call.args) > 1:
        return _of_equality(call.args[0], call.args[1], unit)
    return Strength.EXACT


def _of_condition(test: ast.AST, unit: Unit) -> Strength:
    if _is_fixed(test, unit):
        return Strength.NOTHING if unit.scope.value(test) else Strength.EXACT
    match test:
        case ast.BoolOp(ast.Or(), parts):
            return min(Strength.VAGUE, *(_of_condition(part, unit) for part in parts))
        case ast.IfExp(_, first, second):
            return min(Strength.VAGUE, _of_condition(first, unit), _of_condition(second, unit))
        case ast.Tuple([_, *_]) | ast.List([_, *_]) | ast.Lambda() | ast.GeneratorExp():
            return Strength.NOTHING
        case ast.Compare(left, [ast.Eq() | ast.Is()], [right]):
            return _of_equality(left, right, unit)
        case ast.Compare(_, [ast.NotEq() | ast.IsNot()]):
            return Strength.VAGUE
        case ast.Compare():
            return Strength.PARTIAL
        case ast.Call() if unit.scope.called(test) in _SUMMARIES | {"any"}:
            return Strength.VAGUE
        case ast.Call() if unit.scope.callee(test) in ("isclose", "allclose"):
            return Strength.EXACT
    return Strength.PARTIAL


def _of_equality(left: ast.AST, right: ast.AST, unit: Unit) -> Strength:
    sides = [_unwrapped(side, unit) for side in (left, right)]
    if ast.dump(sides[0]) == ast.dump(sides[1]) or all(_is_fixed(s, unit) for s in (left, right)):
        return Strength.NOTHING
    if any("ANY" in unit.names_in(side) for side in sides):
        return Strength.VAGUE
    if any(unit.scope.called(side) in _SUMMARIES for side in sides):
        return Strength.PARTIAL
    return Strength.EXACT


def _unwrapped(side: ast.AST, unit: Unit) -> ast.AST:
    side = unit.scope.follow(side)
    if isinstance(side, ast.Call) and side.args and unit.scope.callee(side) == "approx":
        return unit.scope.follow(side.args[0])
    return side


def _is_fixed(node: ast.AST, unit: Unit) -> bool:
    """Whether nothing that the code under test does can reach the expression."""
    for part in walk(node):
        if isinstance(part, ast.Name) and root(unit.scope.dotted(part)) not in BUILTINS:
            value = unit.scope.value(part)
            if value is UNKNOWN or isinstance(value, tuple) or part.id not in unit.local:
                return False
    return True
