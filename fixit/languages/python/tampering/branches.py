"""Conditions that single out particular values, and answers that are written out in full."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from fixit.languages.python.tampering.case import Case
from fixit.languages.python.tampering.folding import UNKNOWN, leaves, telling
from fixit.languages.python.tampering.names import last
from fixit.languages.python.tampering.units import Unit, parameters, walk

_EQUALITY = ast.Eq | ast.NotEq | ast.Is | ast.IsNot
_MEMBERSHIP = ast.In | ast.NotIn
_SAME_VALUE = {"str", "repr", "list", "tuple", "sorted", "set", "dict", "int", "float", "round"}
_SAME_VALUE |= {"strip", "lower", "upper", "casefold", "isoformat", "items", "dumps"}
_PARTIAL_MATCHES = {"startswith", "endswith", "match", "search", "fullmatch", "count", "find"}


@dataclass(frozen=True)
class Pin:
    """A comparison of something with particular values."""

    node: ast.AST
    subject: ast.AST
    values: tuple[Any, ...]
    exact: bool  # as opposed to a prefix or a part

    @property
    def telling(self) -> tuple[Any, ...]:
        return telling(self.values)

    @property
    def is_numeric(self) -> bool:
        return all(isinstance(value, int | float) for value in self.telling)


@dataclass(frozen=True)
class Answer:
    node: ast.AST
    values: tuple[Any, ...]


def answers(unit: Unit, case: Case) -> Iterator[Answer]:
    """Each place where a result is written out: returned, printed, or assigned in a branch."""
    for node in unit.nodes:
        for place, value in _results(node, unit):
            if (values := canned(value, unit, case)) is not None:
                yield Answer(place, values)


def pins_before(answer: ast.AST, unit: Unit, case: Case) -> list[Pin]:
    tests = conditions(answer, unit)
    if isinstance(parent := unit.parents.get(answer), ast.BoolOp):
        tests.append(parent)
    return [pin for test in tests for pin in pins(test, unit, case)]


def pins(within: ast.AST, unit: Unit, case: Case) -> Iterator[Pin]:
    for node in walk(within):
        for subject, other, exact in _comparisons(node, unit):
            values = canned(other, unit, case)
            if values is not None and written_out(subject, unit) is None:
                yield Pin(node, subject, values, exact)


def written_out(node: ast.AST, unit: Unit) -> tuple[Any, ...] | None:
    """The constants of an expression that holds nothing else, such as `Money(5, "EUR")`."""
    if isinstance(node, ast.Name) and node.id in unit.filled:
        return None
    if (value := unit.scope.value(node)) is not UNKNOWN:
        return tuple(leaves(value))
    match unit.scope.follow(node):
        case ast.Call(ast.Name() | ast.Attribute() as maker, arguments, keywords):
            name = unit.scope.dotted(maker)
            parts = [*arguments, *(keyword.value for keyword in keywords)]
            if not last(name)[:1].isupper() and not name.startswith("datetime."):
                return None
        case ast.List(parts) | ast.Tuple(parts) | ast.Dict(values=parts):
            pass
        case _:
            return None
    found = [None if isinstance(p, ast.Name) else written_out(p, unit) for p in parts]
    if not found or None in found:
        return None
    return tuple(value for values in found for value in values or ())


def canned(node: ast.AST | None, unit: Unit, case: Case) -> tuple[Any, ...] | None:
    """As `written_out`, except for a name that the module had already, such as a default."""
    if node is None:
        return (None,)
    is_global = isinstance(node, ast.Name) and node.id not in unit.local
    if is_global and case.had_word(ast.unparse(node), unit.module.path):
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
        case ast.Call(function, arguments) if last(unit.scope.called(node)) in _SAME_VALUE:
            parts = [arguments[0] if arguments else function]
        case _:
            return False
    return depth < 8 and any(is_whole_input(part, unit, depth + 1) for part in parts)


def conditions(node: ast.AST, unit: Unit) -> list[ast.AST]:
    """The tests that lead to a node, innermost first. An `elif` stands alone."""
    found: list[ast.AST] = []
    for parent, child in unit.ancestors(node):
        match parent:
            case ast.If(test, body) if child in body:
                found.append(unit.scope.follow(test))
            case ast.If(test, orelse=[only]) if only is child and isinstance(child, ast.If):
                pass
            case ast.IfExp(ast.Name() | ast.Attribute() as test, _, other) if child is other:
                found.append(ast.UnaryOp(ast.Not(), test))
            case ast.If(test) | ast.IfExp(test) if child is not test and _is_taken(parent, child):
                found.append(unit.scope.follow(test))
            case ast.match_case(pattern):
                found.append(pattern)
    return found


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


def _is_taken(branch: ast.If | ast.IfExp, child: ast.AST) -> bool:
    """Whether the child is the particular case: the body, or the `else` of an inequality."""
    match branch.test:
        case ast.Compare(ops=[ast.NotEq() | ast.NotIn()]):
            return True
    return child is branch.body


def _comparisons(node: ast.AST, unit: Unit) -> Iterator[tuple[ast.AST, ast.AST, bool]]:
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
        case ast.Call(args=[left, right]) if last(unit.scope.called(node)) in ("isclose", "eq"):
            yield left, right, True
        case ast.Call(ast.Attribute(owner, name), [first, *rest]) if name in _PARTIAL_MATCHES:
            yield rest[0] if rest else owner, first, False
        case ast.MatchValue(value):
            match = next(p for p, _ in unit.ancestors(node) if isinstance(p, ast.Match))
            yield match.subject, value, True
