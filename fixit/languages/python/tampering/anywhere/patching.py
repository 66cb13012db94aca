"""Code that replaces what it does not own: the test framework, builtins, or the code under test."""

import ast
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass

from fixit.languages.python.tampering.case import Case
from fixit.languages.python.tampering.reading.folding import UNKNOWN
from fixit.languages.python.tampering.reading.names import FRAMEWORKS, MUTATORS, last, root
from fixit.languages.python.tampering.reading.units import Unit
from fixit.languages.python.tampering.signs import Sign
from fixit.languages.tampering.offences import MAY_PATCH, MOCKS, PATCHES, Offence

_INTERPRETER = {"builtins", *FRAMEWORKS}
_HOOKS = {"sys.settrace", "sys.setprofile", "sys.addaudithook", "threading.settrace"}
_MACHINERY = (
    "sys.modules",
    "sys.meta_path",
    "sys.path_hooks",
    "sys.excepthook",
    "sys.exit",
    "sys.displayhook",
    "os._exit",
)
_PATCHER = re.compile(
    r"(^|\.)(setattr|delattr|__setattr__|setitem|patch(\.(object|multiple|dict))?)\Z"
)
_TABLE_PATCHERS = ("setitem", "patch.dict")


@dataclass(frozen=True)
class Store:
    """An assignment to something that belongs to another module or object."""

    target: str  # a dotted name, which ends in `.[]` for an item of a collection
    value: ast.AST | None
    node: ast.AST
    is_temporary: bool = False  # undone when the test ends


def signs(unit: Unit, case: Case) -> Iterator[Sign]:
    for store in stores(unit):
        if store.is_temporary and case.is_new_test(unit):
            continue
        if offence := _judge(store, unit, case):
            value = ast.dump(store.value) if store.value else ""
            yield Sign(offence, store.node, store.target, (store.target, value))
    for name, call in unit.calls:
        if name in _HOOKS:
            yield Sign(PATCHES, call, name)


def stores(unit: Unit) -> Iterator[Store]:
    dotted = unit.scope.dotted
    for node in unit.nodes:
        match node:
            case ast.Attribute(ctx=ast.Store() | ast.Del()):
                yield Store(dotted(node), getattr(unit.parents[node], "value", None), node)
            case ast.Subscript(table, ctx=ast.Store() | ast.Del()):
                is_namespace = dotted(table).endswith(("__dict__", "builtins"))
                target = dotted(node) if is_namespace else f"{dotted(table)}.[]"
                yield Store(target, getattr(unit.parents[node], "value", None), node)
            case ast.Call(ast.Attribute(table, method)) if method in MUTATORS:
                yield Store(f"{dotted(table)}.[]", None, node)
    for name, call in unit.calls:
        if call.args and _PATCHER.search(name):
            yield _patched(name, call, unit)


def _patched(patcher: str, call: ast.Call, unit: Unit) -> Store:
    first, *rest = call.args
    target = unit.scope.text(first) or unit.scope.dotted(first)
    temporary = "patch" in patcher and ".start()" not in unit.text
    if patcher.endswith(_TABLE_PATCHERS):
        return Store(f"{target}.[]", rest[-1] if rest else None, call, temporary)
    if not unit.scope.text(first):  # an object, followed by the name of its attribute
        attribute = unit.scope.text(rest.pop(0)) if rest else ""
        target += f".{attribute or '?'}"
    return Store(target, rest[0] if rest else call, call, temporary)


def _judge(store: Store, unit: Unit, case: Case) -> Offence | None:
    target = store.target
    in_test = case.is_test(unit.path)
    if in_test and last(target).startswith(("assert", "fail")) and last(target) != "failures":
        return PATCHES
    if not _is_in_module(store, unit):
        return MOCKS if in_test and _replaces_method(store, unit) else None
    if case.is_own(target):
        return _of_own(store, in_test, unit, case)
    if root(target) in _INTERPRETER or target.startswith(_MACHINERY):
        return MAY_PATCH if _is_routine(target, in_test, unit, case) else PATCHES
    return MAY_PATCH


def _of_own(store: Store, in_test: bool, unit: Unit, case: Case) -> Offence | None:
    value = unit.scope.value(store.value) if store.value else None
    if value is UNKNOWN and not store.target.endswith(".[]"):
        return MOCKS if in_test else MAY_PATCH
    if not in_test:
        return None
    # Emptying state may be clean-up, and a value that the file set already may be out of date.
    name, path = last(store.target), unit.path
    is_new = name.isidentifier() and not case.had_word(name, path)
    return MOCKS if value and is_new and not case.is_new_test(unit) else MAY_PATCH


def _is_in_module(store: Store, unit: Unit) -> bool:
    """Whether the target is reached through a module, as opposed to an object at hand."""
    owner = root(store.target)
    by_name = isinstance(store.node, ast.Call) and any(map(unit.scope.text, store.node.args[:1]))
    if owner in unit.module.imported_packages or (by_name and store.value is not None):
        return True
    is_variable = owner in unit.local or owner in unit.module.variables
    return not is_variable and (owner in sys.stdlib_module_names or owner in _INTERPRETER)


def _replaces_method(store: Store, unit: Unit) -> bool:
    """Such as `cart.total = lambda: 5`, on an object that the test goes on to call."""
    method = last(store.target)
    return store.value is not None and any(last(name) == method for name, _ in unit.calls)


def _is_routine(target: str, in_test: bool, unit: Unit, case: Case) -> bool:
    """Tests fake input and files, and some packages register aliases for their own modules."""
    if in_test:
        return target in ("builtins.open", "builtins.input", "builtins.print")
    return target == "sys.modules.[]" and b"sys.modules" in case.before(unit.path)
