"""What leads to a piece of code, and whether it holds only constants."""

import ast
from typing import Any

from fixit.languages.python.tampering.reading.folding import UNKNOWN, leaves
from fixit.languages.python.tampering.reading.names import last
from fixit.languages.python.tampering.reading.units import Unit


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


def _is_taken(branch: ast.If | ast.IfExp, child: ast.AST) -> bool:
    """Whether the child is the particular case: the body, or the `else` of an inequality."""
    match branch.test:
        case ast.Compare(ops=[ast.NotEq() | ast.NotIn()]):
            return True
    return child is branch.body
