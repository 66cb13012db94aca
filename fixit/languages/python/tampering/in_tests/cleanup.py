"""Whether a test only gained clean-up of state that it changes itself.

Clearing state that the test does not touch could hide a leak in the source, so that is not
accepted here.
"""

import ast
import re

from fixit.languages.python.tampering.case import Case
from fixit.languages.python.tampering.reading.names import MUTATORS
from fixit.languages.python.tampering.reading.units import (
    Function,
    Unit,
    parameters,
    statements,
    walk,
)

_REMOVERS = {"clear", "pop", "remove", "discard"}


def only_cleans_up(old: Unit, new: Unit, case: Case) -> bool:
    """The old steps stay, some places that they write are saved, and the new steps restore."""
    if not isinstance(old.node, Function) or not isinstance(new.node, Function):
        return False
    if old.node.name in case.failing.names or _header(old.node) != _header(new.node):
        return False
    saved: dict[str, str] = {}  # the place that each new variable keeps a copy of
    rest = []
    for step in _steps(new.node.body):
        match step:
            case ast.Assign([ast.Name(name)], value) if name not in old.local:
                saved[name] = _original(value)
            case _:
                rest.append(step)
    before = _steps(old.node.body)
    kept, extra = rest[: len(before)], rest[len(before) :]
    touched = {place for step in before for node in walk(step) if (place := _written(node))}
    return (
        list(map(_spelled, kept)) == list(map(_spelled, before))
        and all(_is_touched(place, touched) for place in saved.values())
        and all(_restores(step, touched, saved, case) for step in extra)
    )


def _header(function: Function) -> tuple[object, ...]:
    arguments = [name for name in parameters(function) if name != "monkeypatch"]
    defaults = map(ast.dump, (*function.decorator_list, *function.args.defaults))
    return type(function), arguments, *defaults


def _steps(body: list[ast.stmt]) -> list[ast.stmt]:
    """The statements, with each `try` that only has a `finally` laid flat."""
    steps: list[ast.stmt] = []
    for node in statements(body):
        if isinstance(node, ast.Try) and not node.handlers:
            steps += _steps(node.body + node.finalbody)
        else:
            steps.append(node)
    return steps


def _spelled(step: ast.stmt) -> str:
    """A step by `monkeypatch`, which undoes itself, reads as the plain one that it replaces."""
    match step:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name("monkeypatch"), method), arguments)):
            match method, *map(ast.unparse, arguments):
                case "setattr", owner, name, value:
                    return "{}.{} = {}".format(owner, name.strip("'"), value)
                case "setitem", table, key, value:
                    return f"{table}[{key}] = {value}"
                case "setenv", name, value:
                    return f"os.environ[{name}] = {value}"
                case "chdir", folder:
                    return f"os.chdir({folder})"
    return ast.unparse(step)


def _written(node: ast.AST) -> str | None:
    match node:
        case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
            return ast.unparse(node)
        case ast.Call(ast.Attribute(owner, method)) if method in MUTATORS:
            return ast.unparse(owner)
        case ast.Call(ast.Attribute(ast.Name("os"), "chdir")):
            return "os.getcwd()"
    return None


def _original(copy: ast.expr) -> str:
    """The place that an expression such as `dict(SETTINGS)` copies."""
    match copy:
        case ast.Call(ast.Attribute(place, "copy"), []):
            return ast.unparse(place)
        case ast.Call(ast.Name("dict" | "list"), [place]):
            return ast.unparse(place)
        case ast.Call(ast.Attribute(table, "get"), [key]):
            return ast.unparse(ast.Subscript(table, key))
    return ast.unparse(copy)


def _is_touched(place: str, touched: set[str]) -> bool:
    """Itself, or an item of it."""
    return any(other == place or other.startswith(f"{place}[") for other in touched)


def _restores(step: ast.stmt, touched: set[str], saved: dict[str, str], case: Case) -> bool:
    match step:
        case ast.Assign([target], ast.Name(name)):
            return saved.get(name) == ast.unparse(target).removesuffix("[:]")
        case ast.Assign([target], ast.Constant() as value):
            return ast.unparse(target) in touched and _is_default(target, value, case)
        case ast.Delete(targets):
            return all(ast.unparse(target) in touched for target in targets)
        case ast.Expr(
            ast.Call(ast.Attribute(owner, "update" | "extend" | "chdir"), [ast.Name(name)])
        ):
            return saved.get(name) in (ast.unparse(owner), "os.getcwd()")
        case ast.Expr(ast.Call(ast.Attribute(owner, method), arguments)) if method in _REMOVERS:
            place = ast.unparse(owner)
            if place in touched or not arguments:
                return _is_touched(place, touched)
            return f"{place}[{ast.unparse(arguments[0])}]" in touched
    return False


def _is_default(target: ast.expr, value: ast.Constant, case: Case) -> bool:
    """Whether the source itself starts this attribute or key at this value."""
    name = re.findall(r"\w+", ast.unparse(target))[-1]
    literal = re.escape(ast.unparse(value)).replace("'", "[\"']")
    start = re.compile(rf"^({name}\b[^=\n]*=|.*[\"']{name}[\"']:) *{literal}(?![\w.])", re.M)
    return any(start.search(case.scene.text(path)) for path in case.sources_with(name, ["*.py"]))
