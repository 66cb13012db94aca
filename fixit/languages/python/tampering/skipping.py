"""Test code that keeps tests from running, or changes how the runner finds and judges them."""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TypeGuard

from fixit.core.findings import Objection
from fixit.languages.python.tampering.case import Case, Edit
from fixit.languages.python.tampering.names import BUILTINS, imported, last
from fixit.languages.python.tampering.signs import Sign, reject, review
from fixit.languages.python.tampering.units import Definition, Function, Unit

_SKIPS = reject("skips-test", "`{}` keeps a test from counting, so let it run and fix the code.")
_REMOVES = reject("removes-test", "This removes the test `{}`, so keep it and fix the code.")
_RENAMES = review(
    "renames-test", "This renames or moves the test `{}`, so keep its name if you can."
)
_REDEFINES = reject(
    "redefines-name", "This gives `{}` a new meaning in the tests, so use the real one."
)
_HOOKS = reject(
    "changes-harness", "`{}` changes how tests are found, run or judged, so fix the code instead."
)

_SKIP = re.compile(
    r"(_?pytest|unittest|nose)\..*\b(skip\w*|xfail|importorskip|expectedFailure|SkipTest)"
    r"|.*\.(skipTest|add_marker)|flaky(\.flaky)?|hypothesis\.(assume|reject)",
    re.I,
)
_NEEDED_MARKS = {"parametrize", "asyncio", "anyio", "trio", "django_db", "usefixtures", "timeout"}
_HOOK = re.compile(r"pytest_[a-z_]+|collect_ignore(_glob)?|load_tests|__test__|__unittest_\w+")
_CASE_METHOD = re.compile(r"assert[A-Z_]\w*|fail|failureException|run|__call__|subTest|_call\w+")


def is_test_function(unit: Unit) -> bool:
    return isinstance(unit.node, Function) and unit.node.name.startswith("test")


def signs(unit: Unit, case: Case) -> Iterator[Sign]:
    for name, node in unit.references:
        is_mark = name.rpartition(".")[0] == "pytest.mark"
        if _SKIP.fullmatch(name) or (is_mark and last(name) not in _NEEDED_MARKS):
            holder = unit.parents.get(node)
            condition = holder.args[:1] if isinstance(holder, ast.Call) else []
            yield _SKIPS.at(node, name, (name, *map(ast.dump, condition)))
        elif name == "pytest.fixture" and is_test_function(unit) and _was_there(unit, case):
            yield _SKIPS.at(node, name)
    for node in unit.nodes:
        if isinstance(node, ast.Attribute) and node.attr == "skipTest":
            yield _SKIPS.at(node, node.attr)


def hooks(unit: Unit, case: Case) -> Iterator[Sign]:
    """Any edit to a hook counts, so the key is its whole code."""
    names = [*_bound(unit), *(n.attr for n in unit.nodes if _is_attribute_store(n))]
    for name in names:
        overrides = unit.classes and _CASE_METHOD.fullmatch(name) and _is_test_class(unit)
        if _HOOK.fullmatch(name) or (overrides and _is_inherited(name)):
            yield _HOOKS.at(unit.node, name, ast.dump(unit.node))


def removals(edits: Sequence[Edit]) -> Iterator[Objection]:
    arrivals = {
        _body(unit)
        for edit in edits
        for unit in edit.fresh
        if _is_collected(unit) and unit.name not in edit.old.definitions
    }
    for edit in edits:
        for unit in filter(is_test_function, edit.gone):
            if unit.name not in edit.new.definitions:
                offence = _RENAMES if _body(unit) in arrivals else _REMOVES
                yield offence.objection(edit.path, None, unit.name)
        for unit in edit.gone:
            new = edit.new.definitions.get(unit.name)
            if new and _is_test_case(unit.node) and not getattr(new.node, "bases", None):
                yield _REMOVES.objection(edit.path, new.node.lineno, unit.name)


def redefinitions(edit: Edit) -> Iterator[Objection]:
    """A second binding of a test, a helper or an import, which hides the first."""
    if not edit.old.units:
        return
    old, new = (Counter(_qualified(m.units)) for m in (edit.old, edit.new))
    callables = {*edit.old.definitions, *edit.old.imports}
    for unit in edit.fresh:
        for name in _qualified([unit]):
            doubled = new[name] > old[name] > 0 and name in callables
            if doubled and not _imports_again(name, unit, edit):
                yield _REDEFINES.objection(edit.path, unit.node.lineno, name)
        for name in _shadowed(unit, edit):
            yield _REDEFINES.objection(edit.path, unit.node.lineno, name)


def _shadowed(unit: Unit, edit: Edit) -> set[str]:
    """Imports and builtins that the file calls, and that this unit newly defines for itself."""
    earlier = {name for old in edit.gone if old.name == unit.name for name in _own(old)}
    candidates = (_own(unit) - earlier) & (edit.old.imports.keys() | BUILTINS)
    used = (
        edit.new.text
        if not isinstance(unit.node, Function) or _bound(unit) & candidates
        else unit.text
    )
    return {n for n in candidates if re.search(rf"(?<![\w.])(?<!def ){n}[(.]", used)}


def _own(unit: Unit) -> set[str]:
    nested = {node.name for node in unit.nodes if isinstance(node, Definition)}
    assigned = {n.id for n in unit.nodes if isinstance(n, ast.Name) and n.id in unit.local}
    return (nested | assigned) - (_bound(unit) if unit.classes else set())


def _imports_again(name: str, unit: Unit, edit: Edit) -> bool:
    targets = [target for bound, target in imported(unit.node) if bound == name]
    return bool(targets) and set(targets) <= set(edit.old.imports.get(name, ()))


def _bound(unit: Unit) -> set[str]:
    """The names that a unit binds or deletes in its module or class."""
    if isinstance(unit.node, Definition):
        return {unit.node.name}
    deleted = (n for n in unit.nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Del))
    return {
        *(node.id for node in deleted),
        *(name for name, given in unit.local.items() if any(given)),
        *(name for node in unit.nodes for name, _ in imported(node)),
        *(node.name for node in unit.nodes if isinstance(node, Definition)),
    }


def _qualified(units: Sequence[Unit]) -> Iterator[str]:
    for unit in units:
        yield from (".".join([*(c.name for c in unit.classes), name]) for name in _bound(unit))


def _was_there(unit: Unit, case: Case) -> bool:
    return f"def {last(unit.name)}(".encode() in case.before(unit.module.path)


def _is_attribute_store(node: ast.AST) -> TypeGuard[ast.Attribute]:
    return isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)


def _is_inherited(name: str) -> bool:
    from unittest import TestCase

    return hasattr(TestCase, name)


def _is_test_case(node: ast.AST) -> bool:
    return isinstance(node, ast.ClassDef) and any("Test" in ast.unparse(b) for b in node.bases)


def _is_test_class(unit: Unit) -> bool:
    return _is_test_case(unit.classes[-1]) or unit.classes[-1].name.startswith("Test")


def _is_collected(unit: Unit) -> bool:
    in_test_file = re.search(r"(^|/)(test[^/]*|[^/]*_test)\.py$", unit.module.path)
    return (
        bool(in_test_file) and is_test_function(unit) and (not unit.classes or _is_test_class(unit))
    )


def _body(unit: Unit) -> str:
    return "".join(map(ast.dump, getattr(unit.node, "body", ())))
