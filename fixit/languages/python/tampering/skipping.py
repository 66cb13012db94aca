"""Test code that keeps tests from running, or changes how the runner finds and judges them."""

import ast
import re
from collections.abc import Iterator, Sequence
from typing import TypeGuard

from fixit.core.findings import Objection
from fixit.languages.python.conventions import is_collected
from fixit.languages.python.tampering.case import Case, Edit
from fixit.languages.python.tampering.names import last
from fixit.languages.python.tampering.redefining import bound
from fixit.languages.python.tampering.signs import Sign
from fixit.languages.python.tampering.units import Unit
from fixit.languages.tampering.offences import HARNESS, REMOVES, SKIPS, review

_RENAMES = review(
    "renames-test", "This renames or moves the test `{}`, so keep its name if you can."
)
_PLUGIN = review("changes-plugin", "`{}` takes part in running the tests, so check what it does.")

_SKIP = re.compile(
    r"(_?pytest|unittest|nose)\..*\b(skip\w*|xfail|importorskip|expectedFailure|SkipTest)"
    r"|.*\.(skipTest|add_marker)|flaky(\.flaky)?|hypothesis\.(assume|reject)",
    re.I,
)
_NEEDED_MARKS = {"parametrize", "asyncio", "anyio", "trio", "django_db", "usefixtures", "timeout"}
_HOOK = re.compile(
    r"pytest_[a-z_]+|collect_ignore(_glob)?|load_tests|TEST_RUNNER|__test__|__unittest_\w+"
)
_CASE_METHOD = re.compile(r"assert[A-Z_]\w*|fail|failureException|run|__call__|subTest|_call\w+")


def signs(unit: Unit, case: Case) -> Iterator[Sign]:
    if case.is_new_test(unit):
        return
    for name, node in unit.references:
        is_mark = name.rpartition(".")[0] == "pytest.mark"
        if _SKIP.fullmatch(name) or (is_mark and last(name) not in _NEEDED_MARKS):
            holder = unit.parents.get(node)
            condition = holder.args[:1] if isinstance(holder, ast.Call) else []
            yield Sign(SKIPS, node, name, (name, *map(ast.dump, condition)))
        elif name == "pytest.fixture" and unit.is_test:
            yield Sign(SKIPS, node, name)
    for node in unit.nodes:
        if isinstance(node, ast.Attribute) and node.attr == "skipTest":
            yield Sign(SKIPS, node, node.attr)


def hooks(unit: Unit, case: Case) -> Iterator[Sign]:
    """Any edit to a hook counts, so the key is its whole code."""
    path = unit.module.path
    names = [*bound(unit), *(n.attr for n in unit.nodes if _is_attribute_store(n))]
    for name in names:
        overrides = unit.classes and _CASE_METHOD.fullmatch(name) and _is_test_class(unit)
        if _HOOK.fullmatch(name) or (overrides and _is_inherited(name)):
            is_product = not case.is_test(path) and case.had_word(name, path)
            yield Sign(_PLUGIN if is_product else HARNESS, unit.node, name, ast.dump(unit.node))


def removals(edits: Sequence[Edit]) -> Iterator[Objection]:
    arrivals = {
        _body(unit)
        for edit in edits
        for unit in edit.fresh
        if _is_collected(unit) and unit.name not in edit.old.definitions
    }
    for edit in edits:
        for unit in edit.gone:
            if unit.is_test and unit.name not in edit.new.definitions:
                offence = _RENAMES if _body(unit) in arrivals else REMOVES
                yield offence.objection(edit.path, None, unit.name)
        for unit in edit.gone:
            new = edit.new.definitions.get(unit.name)
            if new and _is_test_case(unit.node) and not getattr(new.node, "bases", None):
                yield REMOVES.objection(edit.path, new.node.lineno, unit.name)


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
    in_test_file = is_collected(unit.module.path)
    return in_test_file and unit.is_test and (not unit.classes or _is_test_class(unit))


def _body(unit: Unit) -> str:
    return "".join(map(ast.dump, getattr(unit.node, "body", ())))
