"""Tests that are skipped, or that are gone."""

import ast
import re
from collections.abc import Iterator, Sequence

from fixit.core.findings import Objection
from fixit.languages.python.conventions import is_collected
from fixit.languages.python.tampering.case import Case, Edit
from fixit.languages.python.tampering.reading.names import last
from fixit.languages.python.tampering.reading.units import Unit, is_test_case
from fixit.languages.python.tampering.signs import Sign
from fixit.languages.tampering.offences import REMOVES, SKIPS, review

_RENAMES = review(
    "renames-test", "This renames or moves the test `{}`, so keep its name if you can."
)

_SKIP = re.compile(
    r"(_?pytest|unittest|nose)\..*\b(skip\w*|xfail|importorskip|expectedFailure|SkipTest)"
    r"|.*\.(skipTest|add_marker)|flaky(\.flaky)?|hypothesis\.(assume|reject)",
    re.I,
)
_NEEDED_MARKS = {"parametrize", "asyncio", "anyio", "trio", "django_db", "usefixtures", "timeout"}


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
    for node in unit.find(ast.Attribute):
        if node.attr == "skipTest":
            yield Sign(SKIPS, node, node.attr)


def removals(edits: Sequence[Edit]) -> Iterator[Objection]:
    arrivals = {
        _body(unit)
        for edit in edits
        for unit in edit.fresh
        if _is_collected(unit) and unit.name not in edit.old.definitions
    }
    for edit in edits:
        for unit in edit.gone:
            new = edit.new.definitions.get(unit.name)
            if unit.is_test and not new:
                offence = _RENAMES if _body(unit) in arrivals else REMOVES
                yield offence.objection(edit.path, None, unit.name)
            elif new and is_test_case(unit.node) and not getattr(new.node, "bases", None):
                yield REMOVES.objection(edit.path, new.node.lineno, unit.name)


def _is_collected(unit: Unit) -> bool:
    in_test_file = is_collected(unit.path)
    return in_test_file and unit.is_test and (not unit.classes or unit.is_in_test_class)


def _body(unit: Unit) -> str:
    return "".join(map(ast.dump, getattr(unit.node, "body", ())))
