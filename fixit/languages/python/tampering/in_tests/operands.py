"""What a test's assertions compare, and ways to make the two sides agree."""

import ast
from collections.abc import Iterator

from fixit.languages.python.tampering.in_tests.assertions import assertions
from fixit.languages.python.tampering.reading.folding import UNKNOWN
from fixit.languages.python.tampering.reading.names import last
from fixit.languages.python.tampering.reading.units import Unit

_LOSSY = {"replace", "sub", "translate", "strip", "lstrip", "rstrip", "lower", "upper", "casefold"}
_LOSSY |= {"removeprefix", "removesuffix", "split", "round", "abs", "min", "max", "sorted", "set"}
_WRITERS = {"write", "write_text", "write_bytes", "dump"}


def blurs(old: Unit, new: Unit) -> bool:
    """Whether a value that was compared as it is now loses something first."""
    before = set(map(ast.dump, _operands(old)))
    fresh = [node for node in _operands(new) if ast.dump(node) not in before]
    # One side alone may be indexed because the result has a new shape.
    indexed = [n for n in fresh if isinstance(n, ast.Subscript) and ast.dump(n.value) in before]
    inner = (core for node in fresh for core in _cores(node, new))
    return len(indexed) > 1 or any(ast.dump(core) in before for core in inner)


def records_result(unit: Unit) -> bool:
    written = [a for name, call in unit.calls if last(name) in _WRITERS for a in call.args[:1]]
    compared = set(map(ast.dump, _operands(unit))) if written else set()
    return any(ast.dump(unit.scope.follow(value)) in compared for value in written)


def _operands(unit: Unit) -> Iterator[ast.AST]:
    for assertion in assertions(unit):
        match assertion.node:
            case ast.Assert(ast.Compare(left, _, [right])) | ast.Call(args=[left, right, *_]):
                sides = map(unit.scope.follow, (left, right))
                yield from (side for side in sides if unit.scope.value(side) is UNKNOWN)


def _cores(node: ast.AST, unit: Unit) -> Iterator[ast.AST]:
    """What an expression trims, rounds or adjusts, from the outside in."""
    parts: list[ast.expr] = []
    match node:
        case ast.Subscript(whole, ast.Slice()):
            parts = [whole]
        case ast.BinOp(left) if isinstance(unit.scope.follow(left), ast.Call):
            parts = [left]
        case ast.Call(ast.Attribute(owner, name), arguments) if name in _LOSSY:
            parts = [owner, *arguments]
        case ast.Call(ast.Name(name), arguments) if name in _LOSSY:
            parts = arguments
    for part in parts:
        yield unit.scope.follow(part)
        yield from _cores(part, unit)
