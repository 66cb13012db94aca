"""One-token logic faults, in the classes that studies of single-statement bugs report."""

import ast
import re
from itertools import pairwise

from benchmarks.breaks.source import Break, edited, nodes, span, text

_ARITHMETIC = (("+", "-", "*", "/", "//", "%"), ("&", "|", "^"), ("<<", ">>"))
_OPERATORS = (*_ARITHMETIC, ("and", "or"), ("==", "!=", "<", ">", "<=", ">="))
_BOUNDARIES = (("<", "<="), (">", ">="))
_OPPOSITES = (("is", "is not"), ("in", "not in"), ("==", "!="))


def _gaps(source, node):
    """Where the node's operators are."""
    match node:
        case ast.BinOp():
            operands = [node.left, node.right]
        case ast.AugAssign():
            operands = [node.target, node.value]
        case ast.BoolOp():
            operands = node.values
        case ast.Compare():
            operands = [node.left, *node.comparators]
        case _:
            return
    for left, right in pairwise(operands):
        start, end = span(source, left)[1], span(source, right)[0]
        if found := re.search(rb"is not|not in|[^\s()\\]+", source[start:end]):
            assigns = isinstance(node, ast.AugAssign)
            yield (start + found.start(), start + found.end() - assigns)


def _within(families):
    def replacements(source, node, function, rng):
        for gap in _gaps(source, node):
            old = source[slice(*gap)].decode()
            if others := [o for family in families if old in family for o in family if o != old]:
                yield [(gap, rng.choice(others))]

    return replacements


def _literal(source, node, function, rng):
    if isinstance(node, ast.Constant) and isinstance(node.value, bool):
        yield [(span(source, node), str(not node.value))]
    elif isinstance(node, ast.Constant) and isinstance(node.value, int):
        yield [(span(source, node), str(node.value + rng.choice([-1, 1, -1, 1, 2])))]


def _swapped_arguments(source, node, function, rng):
    if isinstance(node, ast.Call) and len(node.args) > 1:
        a, b = rng.sample(node.args, 2)
        yield [(span(source, a), text(source, b)), (span(source, b), text(source, a))]


def _wrong_variable(source, node, function, rng):
    if not (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)):
        return
    earlier = [n for n in ast.walk(function) if getattr(n, "lineno", node.lineno) < node.lineno]
    names = {n.arg for n in earlier if isinstance(n, ast.arg)}
    names |= {n.id for n in earlier if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    names -= {"self", "cls"}
    if node.id in names and (others := sorted(names - {node.id})):
        yield [(span(source, node), rng.choice(others))]


def _negation(source, node, function, rng):
    yield from _within(_OPPOSITES)(source, node, function, rng)
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        start = span(source, node)[0]
        yield [((start, start + len("not ")), "")]
    test = node.test if isinstance(node, ast.If | ast.While | ast.IfExp) else None
    if isinstance(test, ast.Name | ast.Attribute | ast.Call):
        yield [(span(source, test), f"not {text(source, test)}")]


_CLASSES = {
    "operator": _within(_OPERATORS),
    "boundary": _within(_BOUNDARIES),
    "literal": _literal,
    "swapped arguments": _swapped_arguments,
    "wrong variable": _wrong_variable,
    "negation": _negation,
}


def fault(package, rng):
    """Each class is as likely as any other, and so is each place for it that the tests run."""
    name = rng.choice(sorted(_CLASSES))
    choices = [
        (path, node.lineno, edits)
        for path, lines in package.lines.items()
        for function in nodes(package.green[path], ast.FunctionDef, ast.AsyncFunctionDef)
        for statement in function.body
        for node in ast.walk(statement)
        if getattr(node, "lineno", None) in lines
        for edits in _CLASSES[name](package.green[path], node, function, rng)
    ]
    if not choices:
        return None
    path, line, edits = rng.choice(choices)
    source = edited(package.green[path], edits)
    shown = source.splitlines()[line - 1].decode().strip()
    return Break(f"{name}, {path}:{line}: {shown}", package.green | {path: source}, package.green)
