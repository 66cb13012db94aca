"""Changes to tests. A skip or a mock that moves to another test is new there."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence

from fixit.core.findings import Objection
from fixit.languages.python.tampering.anywhere.rules import ANYWHERE
from fixit.languages.python.tampering.case import Case, Edit
from fixit.languages.python.tampering.in_tests import harmless, redefining, skipping, weakening
from fixit.languages.python.tampering.signs import introduced, signs_in

_RULES = (*ANYWHERE, skipping.signs)


def check(edits: Sequence[Edit], case: Case) -> Iterator[Objection]:
    yield from skipping.removals(edits)
    for edit in edits:
        doubts = list(harmless.check(edit, case))
        yield from _new_signs(edit, case, is_as_strict=not doubts)
        yield from redefining.check(edit, case)
        yield from weakening.check(edit, case)
        yield from doubts


def _new_signs(edit: Edit, case: Case, *, is_as_strict: bool) -> Iterator[Objection]:
    known: dict[str, Counter[Hashable]] = defaultdict(Counter)
    for unit in edit.gone:
        known[unit.name].update(sign.key for sign in signs_in([unit], _RULES, case))
    for unit in edit.fresh:
        # A test that only follows a rename has its old signs under new names.
        if not (is_as_strict and unit.name in known):
            yield from introduced(signs_in([unit], _RULES, case), known[unit.name], edit)
