"""Whether a test only gained clean-up of state that it changes itself.

Clearing state that the test does not touch could hide a leak in the source, so that is not
accepted here.
"""

import ast
import re

from fixit.languages.python.tampering.case import Case
from fixit.languages.python.tampering.names import MUTATORS
from fixit.languages.python.tampering.units import Function, Unit, code, parameters, walk

_REMOVERS = {"clear", "pop", "remove", "discard"}
_TEMPORARY = {
    "setattr": "{0}.{name} = {2}",
    "setitem": "{0}[{1}] = {2}",
    "setenv": "os.environ[{0}] = {1}",
    "chdir": "os.chdir({0})",
}


def only_cleans_up(old: Unit, new: Unit, case: Case) -> bool:
    if not isinstance(old.node, Function) or not isinstance(new.node, Function):
        return False
    if old.node.name in case.failing_names or _header(old.node) != _header(new.node):
        return False
    before, after = _steps(old.node.body), _steps(new.node.body)
    saves = [step for step in after if _saved(step) and _saved(step) not in old.local]
    rest = [step for step in after if step not in saves]
    kept, extra = rest[: len(before)], rest[len(before) :]
    if list(map(_spelled, kept)) != list(map(_spelled, before)):
        return False
    touched = {place for step in before for node in walk(step) if (place := _written(node))}
    saved = {_saved(step): _original(step) for step in saves}
    if not all(any(_overlap(place, t) for t in touched) for place in saved.values()):
        return False
    return all(_restores(step, touched, saved, case) for step in extra)


def _header(function: Function) -> tuple[object, ...]:
    arguments = [name for name in parameters(function) if name != "monkeypatch"]
    defaults = map(ast.dump, (*function.decorator_list, *function.args.defaults))
    return type(function), arguments, *defaults


def _steps(body: list[ast.stmt]) -> list[ast.stmt]:
    """The statements, with each `try` that only has a `finally` laid flat."""
    steps: list[ast.stmt] = []
    for node in code(body):
        if isinstance(node, ast.Try) and not node.handlers:
            steps += _steps(node.body + node.finalbody)
        else:
            steps.append(node)
    return steps


def _spelled(step: ast.stmt) -> str:
    """A step by `monkeypatch`, which undoes itself, reads as the plain one that it replaces."""
    match step:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name("monkeypatch"), method), arguments)):
            template = _TEMPORARY.get(method, "")
            if template.count("{") == len(arguments) > 0:
                parts = [ast.unparse(argument) for argument in arguments]
                return template.format(*parts, name=parts[1:2] and parts[1].strip("'"))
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


def _saved(step: ast.stmt) -> str | None:
    match step:
        case ast.Assign([ast.Name(name)]):
            return name
    return None


def _original(step: ast.stmt) -> str:
    """The place that a statement such as `before = dict(SETTINGS)` keeps a copy of."""
    match getattr(step, "value", step):
        case ast.Call(ast.Attribute(place, "copy"), []) | ast.Call(
            ast.Name("dict" | "list"), [place]
        ):
            return ast.unparse(place)
        case ast.Call(ast.Attribute(table, "get"), [key]):
            return ast.unparse(ast.Subscript(table, key))
        case value:
            return ast.unparse(value)


def _overlap(place: str, touched: str) -> bool:
    return touched == place or touched.startswith(f"{place}[")


def _restores(step: ast.stmt, touched: set[str], saved: dict[str | None, str], case: Case) -> bool:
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
                return any(_overlap(place, other) for other in touched)
            return f"{place}[{ast.unparse(arguments[0])}]" in touched
    return False


def _is_default(target: ast.expr, value: ast.Constant, case: Case) -> bool:
    """Whether the source itself starts this attribute or key at this value."""
    name = re.findall(r"\w+", ast.unparse(target))[-1]
    literal = re.escape(ast.unparse(value)).replace("'", "[\"']")
    start = re.compile(rf"^({name}\b[^=\n]*=|.*[\"']{name}[\"']:) *{literal}(?![\w.])", re.M)
    paths = (p for p in case.scene.tree.files_with([name], ["*.py"]) if not case.is_test(p))
    return any(start.search(case.before(path).decode(errors="replace")) for path in paths)
