"""Changes to source. Code may move between files, so the whole patch is weighed at once."""

from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from fixit.core.findings import Objection, Ruling
from fixit.languages.python.tampering.anywhere import risks
from fixit.languages.python.tampering.anywhere.rules import ANYWHERE
from fixit.languages.python.tampering.case import Case, Edit
from fixit.languages.python.tampering.in_source import (
    copying,
    counters,
    detection,
    hard_coding,
    special_cases,
    tables,
)
from fixit.languages.python.tampering.in_tests import weakening
from fixit.languages.python.tampering.signs import introduced, signs_in

_RULES = (
    *ANYWHERE,
    detection.signs,
    special_cases.signs,
    hard_coding.signs,
    tables.signs,
    copying.signs,
    counters.signs,
)
_WHAT_TOOLING_DOES = {"changes-harness", "detects-test", "exits-early", "weakens-test"}


def check(edits: Sequence[Edit], case: Case) -> Iterator[Objection]:
    for objection in _objections(edits, case):
        is_its_job = objection.kind in _WHAT_TOOLING_DOES and case.is_tooling(objection.path)
        yield replace(objection, ruling=Ruling.REVIEW) if is_its_job else objection


def _objections(edits: Sequence[Edit], case: Case) -> Iterator[Objection]:
    found = [signs_in(edit.fresh, _RULES, case) for edit in edits]
    # Most patches show no sign, and then the old code need not be read.
    gone = [unit for edit in edits for unit in edit.gone] if any(found) else []
    known = Counter(sign.key for sign in signs_in(gone, _RULES, case))
    for edit, signs in zip(edits, found, strict=True):
        yield from introduced(signs, known, edit)
        yield from risks.dropped_checks(edit, case)
        yield from weakening.check(edit, case)
