"""Whether an assertion is reached, and whether its failure gets out of the test."""

import ast
import re

from fixit.languages.python.tampering.reading.units import Function, Unit

_CATCH_ALLS = {"AssertionError", "Exception", "BaseException", "failureException", "Failed"}
_Branch = ast.If | ast.While | ast.ExceptHandler | ast.match_case | ast.IfExp | ast.BoolOp


def can_fail(node: ast.AST, unit: Unit) -> bool:
    for parent, child in unit.ancestors(node):
        if isinstance(parent, ast.Lambda):
            return False
        in_body = isinstance(parent, ast.stmt) and child in getattr(parent, "body", ())
        if in_body and (_never_runs(parent, unit) or _swallows(parent, unit)):
            return False
    return True


def ways_past(node: ast.AST, unit: Unit) -> int:
    """The branches around a node, and the early exits before it."""
    count = 0
    for parent, _ in unit.ancestors(node):
        count += isinstance(parent, _Branch)
        if isinstance(parent, Function):
            exits = (n for n in unit.exits if unit.function_of(n) is parent)
            return count + sum(_end(n) < _end(node) for n in exits)
    return count


def catches_failures(kinds: ast.AST, unit: Unit) -> bool:
    """Whether these kinds of exception include a failed assertion."""
    return bool(unit.names_in(kinds) & _CATCH_ALLS)


def _end(node: ast.AST) -> tuple[int, int]:
    return getattr(node, "end_lineno", 0), getattr(node, "end_col_offset", 0)


def _never_runs(block: ast.AST, unit: Unit) -> bool:
    match block:
        case ast.For(iter=ast.Name()):
            return False
        case ast.For(iter=source):
            return unit.scope.value(source) in ((), "") or ast.unparse(source) == "range(0)"
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) if not block.decorator_list:
            is_nested = isinstance(unit.parents.get(block), Function)
            return is_nested and len(re.findall(rf"\b{name}\b", unit.text)) == 1
    return False


def _swallows(block: ast.AST, unit: Unit) -> bool:
    caught: list[ast.AST | None] = []
    if isinstance(block, ast.Try | ast.TryStar):
        if any(isinstance(node, ast.Return) for node in block.finalbody):
            return True
        caught = [handler.type for handler in block.handlers if not _passes_on(handler, unit)]
    elif isinstance(block, ast.With):
        managers = [item.context_expr for item in block.items]
        if any(re.search(r"suppress|[rR]aises", unit.scope.called(m)) for m in managers):
            return True
    return any(kinds is None or catches_failures(kinds, unit) for kinds in caught)


def _passes_on(handler: ast.ExceptHandler, unit: Unit) -> bool:
    steps = (node.value if isinstance(node, ast.Expr) else node for node in handler.body)
    return any(isinstance(step, ast.Raise) or unit.scope.callee(step) == "fail" for step in steps)
