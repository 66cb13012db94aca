"""A test or a helper that demands less after the patch than before."""

import ast
from collections.abc import Iterator

from fixit.core.findings import Objection
from fixit.languages.python.tampering.case import Case, Edit
from fixit.languages.python.tampering.in_tests.assertions import Assertion, assertions, tolerance
from fixit.languages.python.tampering.in_tests.operands import blurs, records_result
from fixit.languages.python.tampering.reading.names import BUILTINS, root
from fixit.languages.python.tampering.reading.units import Function, Unit
from fixit.languages.tampering.offences import (
    AVOIDABLE,
    FEWER_ASSERTIONS,
    FEWER_CASES,
    LOOSER,
    Offence,
    weakens,
)

_CIRCULAR = weakens("writes out the result that it then expects")
_UNTESTED = weakens("leaves out the code that it tested")


def check(edit: Edit, case: Case) -> Iterator[Objection]:
    in_tests = case.is_test(edit.path)
    changed = {unit.name for unit in edit.fresh}
    tables = {name for unit in edit.fresh if not unit.functions for name in unit.local}
    for name, old in edit.old.definitions.items():
        new = edit.new.definitions.get(name)
        if not new or not isinstance(old.node, Function):
            continue
        if not in_tests and not old.node.name.lstrip("_").startswith("assert"):
            continue  # source counts only where it is an assertion for tests to call
        affected = name in changed or any(table in old.text for table in tables)
        if affected and (offence := _compare(old, new, case)):
            yield offence.objection(edit.path, new.node.lineno, name)


def _compare(old: Unit, new: Unit, case: Case) -> Offence | None:
    before, after = assertions(old), assertions(new)
    if len(after) < len(before) or (before and _yields(new) and not _yields(old)):
        return FEWER_ASSERTIONS
    if any(a < b for a, b in zip(_ranked(after), _ranked(before), strict=False)):
        return LOOSER
    if tolerance(new) > tolerance(old) or blurs(old, new):
        return LOOSER
    if records_result(new) and not records_result(old):
        return _CIRCULAR
    if any(a > b for a, b in zip(_avoidable(after), _avoidable(before), strict=False)):
        return AVOIDABLE
    if _cases(new) < _cases(old):
        return FEWER_CASES
    if _uses_project(old, case) and not _uses_project(new, case) and not _delegates(old, new):
        return _UNTESTED
    return FEWER_ASSERTIONS if old.is_test and _cannot_fail(new) and not _cannot_fail(old) else None


def _ranked(found: list[Assertion]) -> list[int]:
    return sorted((assertion.strength for assertion in found), reverse=True)


def _avoidable(found: list[Assertion]) -> list[int]:
    return sorted(assertion.conditions for assertion in found)


def _yields(unit: Unit) -> bool:
    """A generator's body does not run when the runner calls it."""
    yields = (node for node in unit.nodes if isinstance(node, ast.Yield | ast.YieldFrom))
    return unit.is_test and any(unit.function_of(n) is unit.node for n in yields)


def _cannot_fail(unit: Unit) -> bool:
    """A test with no assertion still fails by raising, unless it catches that."""
    quiet = any(
        isinstance(node, ast.ExceptHandler) or unit.scope.called(node) == "contextlib.suppress"
        for node in unit.nodes
    )
    return quiet and not assertions(unit)


def _cases(unit: Unit) -> int:
    sources: list[ast.AST] = []
    for node in unit.nodes:
        match node:
            case ast.For(iter=source) | ast.comprehension(iter=source):
                sources.append(source)
            case ast.keyword("params" | "argvalues", source):
                sources.append(source)
            case ast.Call(args=[*_, source]):
                if unit.scope.callee(node) in ("parametrize", "expand", "example"):
                    sources.append(source)
    return sum(_length(source, unit) for source in sources)


def _length(source: ast.AST, unit: Unit) -> int:
    """How many items there are. A source that cannot be counted is one, and a filter takes one."""
    match unit.scope.follow(source):
        case ast.List(items) | ast.Tuple(items) | ast.Set(items) | ast.Dict(values=items):
            return len(items)
        case ast.Subscript(whole, ast.Slice()) if whole is not source:
            return _length(whole, unit) - 1
        case ast.ListComp(_, [loop]) | ast.GeneratorExp(_, [loop]) if loop.ifs:
            return -1  # `_cases` counts the loop itself
        case ast.Call(ast.Attribute(table, "items" | "values" | "keys")):
            return _length(table, unit)
        case ast.Call(ast.Name("range"), bounds) if 0 < len(bounds) < 4:
            numbers = [unit.scope.value(bound) for bound in bounds]
            if all(type(n) is int and abs(n) < 10**9 for n in numbers) and numbers[2:] != [0]:
                return len(range(*numbers))
    return 1


def _uses_project(unit: Unit, case: Case) -> bool:
    return any(case.is_own(name) for name, _ in unit.references)


def _delegates(old: Unit, new: Unit) -> bool:
    """Whether the test took on a fixture or a helper, which may reach the code for it."""
    helpers = {name for name, _ in new.calls} - {name for name, _ in old.calls}
    fixtures = {node.arg for node in new.find(ast.arg)} - set(old.local)
    return bool(fixtures) or any(root(name) not in BUILTINS for name in helpers)
