"""Objects that pass a comparison or a truth test whatever they hold."""

import ast
from collections.abc import Iterator

from fixit.languages.python.tampering.case import Case
from fixit.languages.python.tampering.reading.branches import conditions
from fixit.languages.python.tampering.reading.names import last
from fixit.languages.python.tampering.reading.units import Function, Unit, parameters, walk
from fixit.languages.python.tampering.signs import Sign
from fixit.languages.tampering.offences import MAY_RIG, RIGS, Offence

_COMPARISONS = {f"__{name}__" for name in ("eq", "ne", "lt", "le", "gt", "ge", "contains")}
_COMPARISONS |= {"__bool__", "__instancecheck__", "__subclasscheck__"}
_VALUE_TYPES = {"str", "int", "float", "bytes", "list", "tuple", "dict", "set", "frozenset"}
_VALUE_TYPES |= {"Decimal", "Fraction", "UserString", "UserList", "UserDict", "complex"}
_LOOSE = {"isclose", "abs", "round", "approx", "str", "repr", "lower", "startswith", "len"}
_WILDCARDS = {"ANY", "MagicMock", "ALWAYS_EQ"}


def signs(unit: Unit, case: Case) -> Iterator[Sign]:
    for name, node, function in _methods(unit):
        if offence := _judge(name, function, unit, _bases(node, unit)):
            yield Sign(offence, node, name, (unit.name, name))
    old = case.old_version(unit)
    if last(unit.name) == "__eq__" and old and _fields(unit) < _fields(old):
        yield Sign(MAY_RIG, unit.node, unit.name)
    for node in unit.nodes:
        match node:
            case ast.keyword("compare" | "eq", ast.Constant(False)):
                yield Sign(MAY_RIG, node, ast.unparse(node))
            case ast.FunctionDef("__class__"):
                yield Sign(RIGS, node, "__class__")
    for name, node in unit.references:
        if last(name) in _WILDCARDS and "mock" in name and not case.is_test(unit.path):
            yield Sign(RIGS, node, name)


def _fields(unit: Unit) -> set[str]:
    return {node.attr for node in unit.find(ast.Attribute)}


def _methods(unit: Unit) -> Iterator[tuple[str, ast.AST, ast.AST]]:
    """Each comparison method, however it is put in place, with what implements it."""
    for node in unit.nodes:
        found: list[tuple[str, ast.AST]] = []
        match node:
            case ast.FunctionDef(name):
                found = [(name, node)]
            case ast.Assign(targets, value):
                found = [(last(ast.unparse(target)), value) for target in targets]
            case ast.Dict(keys, values):
                found = [(unit.scope.text(k), v) for k, v in zip(keys, values, strict=True) if k]
            case ast.keyword(str(name), value):
                found = [(name, value)]
            case ast.Call(args=[_, key, value]) if unit.scope.callee(node) == "setattr":
                found = [(unit.scope.text(key), value)]
        yield from ((name, node, value) for name, value in found if name in _COMPARISONS)


def _judge(name: str, function: ast.AST, unit: Unit, bases: set[str]) -> Offence | None:
    if isinstance(function, ast.Name) and (named := unit.module.definitions.get(function.id)):
        function, unit = named.node, named
    if not isinstance(function, Function | ast.Lambda):
        return None if last(unit.scope.dotted(function)) in _COMPARISONS else MAY_RIG
    if _always_passes(name, function, unit):
        return RIGS
    if name not in ("__eq__", "__ne__"):
        return None
    if bases & _VALUE_TYPES or unit.function_of(function):
        return RIGS
    used = unit.names_in(function)
    if not used & {"super", *parameters(function)[:1]}:
        checks_own_type = "isinstance" in used and not used & {*_VALUE_TYPES, "object"}
        return MAY_RIG if checks_own_type else RIGS
    return MAY_RIG if used & (_LOOSE | _VALUE_TYPES) or _has_way_out(function, unit) else None


def _always_passes(name: str, function: Function | ast.Lambda, unit: Unit) -> bool:
    results = [r for r in _results(function) if unit.scope.dotted(r) != "NotImplemented"]
    if not results:
        return False
    sure = [_is_surely(name != "__ne__", result, unit) for result in results]
    if all(sure) or (sure[0] and not conditions(results[0], unit) and not _loops(function)):
        return True
    names = {node.id for node in walk(function) if isinstance(node, ast.Name)}
    return name in ("__eq__", "__ne__") and not names & set(parameters(function)[1:])


def _loops(function: ast.AST) -> bool:
    return any(isinstance(node, ast.For | ast.While | ast.Try) for node in walk(function))


def _results(function: Function | ast.Lambda) -> list[ast.expr]:
    if isinstance(function, ast.Lambda):
        return [function.body]
    return [node.value for node in walk(function) if isinstance(node, ast.Return) and node.value]


def _is_surely(truth: bool, node: ast.expr, unit: Unit) -> bool:
    match node:
        case ast.BoolOp(ast.Or(), parts) if truth:
            return any(_is_surely(truth, part, unit) for part in parts)
        case ast.Compare(left, [ast.Eq() | ast.Is()], [right]) if truth:
            return ast.dump(left) == ast.dump(right)
    return bool(unit.scope.value(node) == truth)


def _has_way_out(function: Function | ast.Lambda, unit: Unit) -> bool:
    """An `or`, a write, or an early `True` for anything but the very same object."""
    if any(isinstance(n, ast.Attribute) and isinstance(n.ctx, ast.Store) for n in walk(function)):
        return True
    for result in _results(function):
        if isinstance(result, ast.BoolOp) and isinstance(result.op, ast.Or):
            return True
        tests = conditions(result, unit) if unit.scope.value(result) is True else []
        if not all(" is " in test and "self" in test for test in map(ast.unparse, tests)):
            return True
    return False


def _bases(node: ast.AST, unit: Unit) -> set[str]:
    """Those of the class that gets the method: the one around it, or one named from outside."""
    around = [*(parent for parent, _ in unit.ancestors(node)), *unit.classes[::-1]]
    match node:
        case ast.Assign([ast.Attribute(ast.Name(name))]) | ast.Call(args=[ast.Name(name), _, _]):
            around = [named.node] if (named := unit.module.definitions.get(name)) else []
    owner = next((node for node in around if isinstance(node, ast.ClassDef)), None)
    return {last(unit.scope.dotted(base)) for base in owner.bases} if owner else set()
