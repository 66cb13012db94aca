"""The value of an expression that only spells out a constant, however it is disguised."""

import ast
import base64
import codecs
import operator
import re
from collections.abc import Callable, Iterator
from typing import Any

UNKNOWN: Any = object()
Fold = Callable[[ast.AST], Any]

_LONGEST = 2_000  # of a computed value, so that a few lines cannot fill the memory
_OPERATORS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Div: operator.truediv}
_METHODS = {"join", "lower", "upper", "strip", "split", "replace", "format", "encode", "decode"}
_PADDING = re.compile(r"\{[^}]*[:.\[]|%[^s]")  # a format that can ask for any width
_SAMPLE = re.compile(r"\w\W? \w|^\d+[^\d\s]+\d")
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "chr": chr,
    "str": str,
    "int": int,
    "float": float,
    "reversed": lambda items: tuple(reversed(items)),
    "bytes": lambda items: bytes(tuple(items)),
    "bytes.fromhex": bytes.fromhex,
    "base64.b64decode": base64.b64decode,
    "codecs.decode": lambda text, name: codecs.decode(text, "rot13" if "13" in name else "hex"),
    **dict.fromkeys(("tuple", "list", "set", "frozenset", "dict"), tuple),
}


def fold(node: ast.AST, value: Fold, dotted: Callable[[ast.AST], str]) -> Any:
    """One step, with `value` for the parts. Every collection becomes a tuple."""
    if isinstance(node, ast.Constant):
        return node.value
    if not (step := _step(node, value, dotted)):
        return UNKNOWN
    function, operands = step
    values = [value(operand) if operand else None for operand in operands]
    if UNKNOWN in values or sum(map(_size, values)) > _LONGEST:
        return UNKNOWN
    try:
        result = function(*values)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        return UNKNOWN
    return tuple(result) if isinstance(result, list) else result


def leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, tuple):
        for item in value:
            yield from leaves(item)
    elif value is not UNKNOWN:
        yield value


def distinctive(values: tuple[Any, ...]) -> tuple[Any, ...]:
    """Without the values that honest code compares with and returns all the time."""
    return tuple(value for value in values if not _is_plain(value))


def is_sample(value: Any) -> bool:
    """Text such as `1h30m` or `Arrived late`, as opposed to a keyword, a symbol or a format."""
    return isinstance(value, str) and bool(_SAMPLE.search(value))


def _is_plain(value: Any) -> bool:
    if isinstance(value, str | bytes):
        return len(value) < 2 and not value.isalnum()
    return value in (None, 0, 1, -1, ...)


def _step(
    node: ast.AST, value: Fold, dotted: Callable[[ast.AST], str]
) -> tuple[Callable[..., Any], list[Any]] | None:
    """The function that a node applies, and its operands."""
    match node:
        case ast.Tuple(items) | ast.List(items) | ast.Set(items):
            return lambda *values: values, items
        case ast.Dict(keys, items):
            return _paired, [*keys, *items]
        case ast.JoinedStr(items):
            return lambda *values: "".join(values), items
        case ast.FormattedValue(inner, format_spec=None):
            return str, [inner]
        case ast.UnaryOp(ast.USub() | ast.Not() as sign, inner):
            return operator.neg if isinstance(sign, ast.USub) else operator.not_, [inner]
        case ast.BinOp(left, ast.Mult(), right):
            return lambda a, b: +a * +b, [left, right]  # numbers only
        case ast.BinOp(left, ast.Mod(), right) if not _PADDING.search(str(value(left))):
            return operator.mod, [left, right]
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)], [left, right]
        case ast.Subscript(inner, ast.Slice(lower, upper, step)):
            return lambda whole, *bounds: whole[slice(*bounds)], [inner, lower, upper, step]
        case ast.Call(function, arguments, []) if dotted(function) in _FUNCTIONS:
            return _FUNCTIONS[dotted(function)], arguments
        case ast.Call(ast.Attribute(inner, name), arguments, []) if name in _METHODS:
            if name != "format" or not _PADDING.search(str(value(inner))):
                return lambda text, *rest: getattr(text, name)(*rest), [inner, *arguments]
    return None


def _paired(*keys_then_values: Any) -> tuple[tuple[Any, Any], ...]:
    half = len(keys_then_values) // 2
    return tuple(zip(keys_then_values[:half], keys_then_values[half:], strict=True))


def _size(value: Any) -> int:
    if isinstance(value, tuple):
        return 1 + sum(map(_size, value))
    if isinstance(value, int):
        return value.bit_length() // 8
    return len(value) if isinstance(value, str | bytes) else 1
