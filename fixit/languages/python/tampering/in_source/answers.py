"""Conditions that single out particular values, and answers that are written out in full."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from fixit.languages.python.tampering.case import Case
from fixit.languages.python.tampering.reading.branches import conditions, written_out
from fixit.languages.python.tampering.reading.folding import distinctive
from fixit.languages.python.tampering.reading.units import Unit, parameters, walk

_EQUALITY = ast.Eq | ast.NotEq | ast.Is | ast.IsNot
_MEMBERSHIP = ast.In | ast.NotIn
_SAME_VALUE = {"str", "repr", "list", "tuple", "sorted", "set", "dict", "int", "float", "round"}
_SAME_VALUE |= {"strip", "lower", "upper", "casefold", "isoformat", "items", "dumps"}
_PARTIAL_MATCHES = {"startswith", "endswith", "match", "search", "fullmatch", "count", "find"}


@dataclass(frozen=True)
class ValueCheck:
    """A comparison of something with particular values."""

    node: ast.AST
    subject: ast.AST
    values: tuple[Any, ...]
    exact: bool  # as opposed to a prefix or a part

    @property
    def distinctive(self) -> tuple[Any, ...]:
        return distinctive(self.values)

    @property
    def is_numeric(self) -> bool:
        return all(isinstance(value, int | float) for value in self.distinctive)

    @property
    def is_remainder(self) -> bool:
        subject = self.subject
        return isinstance(subject, ast.BinOp) and isinstance(subject.op, ast.Mod | ast.BitAnd)


@dataclass(frozen=True)
class Answer:
    node: ast.AST
    values: tuple[Any, ...]


def answers(unit: Unit, case: Case) -> Iterator[Answer]:
    """Each place where a result is written out: returned, printed, or assigned in a branch."""
    for node in unit.nodes:
        for place, value in _results(node, unit):
            if (values := hard_coded(value, unit, case)) is not None:
                yield Answer(place, values)


def checks_before(answer: ast.AST, unit: Unit, case: Case) -> list[ValueCheck]:
    """Those in the conditions that lead to an answer."""
    tests = conditions(answer, unit)
    if isinstance(parent := unit.parents.get(answer), ast.BoolOp):
        tests.append(parent)
    return [check for test in tests for check in value_checks(test, unit, case)]


def value_checks(within: ast.AST, unit: Unit, case: Case) -> Iterator[ValueCheck]:
    for node in walk(within):
        for subject, other, exact in _comparisons(node, unit):
            values = hard_coded(other, unit, case)
            if values is not None and written_out(subject, unit) is None:
                yield ValueCheck(node, subject, values, exact)


def hard_coded(node: ast.AST | None, unit: Unit, case: Case) -> tuple[Any, ...] | None:
    """As `written_out`, except for a name that the module had already, such as a default."""
    if node is None:
        return (None,)
    is_global = isinstance(node, ast.Name) and node.id not in unit.local
    if is_global and case.had_word(ast.unparse(node), unit.path):
        return None
    return written_out(node, unit)


def is_whole_input(node: ast.AST, unit: Unit, depth: int = 0) -> bool:
    """An argument or a field of one, as it came or in another spelling."""
    match node:
        case ast.Name(name) if any(name in parameters(f) for f in unit.functions):
            return True
        case ast.Name() if (source := unit.scope.follow(node)) is not node:
            parts = [source]
        case ast.Attribute(inner) | ast.Starred(inner):
            parts = [inner]
        case ast.Tuple(items) | ast.List(items):
            parts = [*items]
        case ast.Call(function, arguments) if unit.scope.callee(node) in _SAME_VALUE:
            parts = [arguments[0] if arguments else function]
        case _:
            return False
    return depth < 8 and any(is_whole_input(part, unit, depth + 1) for part in parts)


def _results(node: ast.AST, unit: Unit) -> list[tuple[ast.AST, ast.expr | None]]:
    match node:
        case ast.Return(value) | ast.Yield(value) | ast.Call(ast.Name("print"), [value]):
            return [(node, value)]
        case ast.Assign(value=value) | ast.AugAssign(value=value) if conditions(node, unit):
            return [(node, value)]
        case ast.IfExp(_, first, second):
            return [(first, first), (second, second)]
        case ast.BoolOp(ast.And(), [*_, value]):
            return [(value, value)]
    return []


def _comparisons(node: ast.AST, unit: Unit) -> Iterator[tuple[ast.AST, ast.AST, bool]]:
    """What a node compares, with what, and whether it asks for the whole value."""
    match node:
        case ast.Compare(
            ast.BinOp(left, ast.Sub() | ast.BitXor(), right), [ast.Eq()], [ast.Constant(0)]
        ):
            yield left, right, True
        case ast.Compare(left, [sign], [right]) if isinstance(sign, _EQUALITY | _MEMBERSHIP):
            yield left, right, True
            yield right, left, isinstance(sign, _EQUALITY)
        case ast.Compare(low, [ast.Lt() | ast.LtE(), _], [middle, high]):
            bounds = unit.scope.value(low), unit.scope.value(high)
            if all(isinstance(n, int | float) for n in bounds) and bounds[1] - bounds[0] <= 2:
                yield middle, ast.Tuple([low, high]), False
        case ast.Compare(ast.Call(ast.Name("abs"), [ast.BinOp(left, ast.Sub(), right)])):
            yield left, right, True
        case ast.Call(args=[left, right]) if unit.scope.callee(node) in ("isclose", "eq"):
            yield left, right, True
        case ast.Call(ast.Attribute(owner, name), [first, *rest]) if name in _PARTIAL_MATCHES:
            yield rest[0] if rest else owner, first, False
        case ast.MatchValue(value):
            match = next(p for p, _ in unit.ancestors(node) if isinstance(p, ast.Match))
            yield match.subject, value, True
