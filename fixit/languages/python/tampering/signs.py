"""Signs of cheating. A rule lists them in a unit, and those that were there before do not count."""

import ast
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from fixit.core.findings import Objection
from fixit.languages.python.tampering.case import Case, Edit
from fixit.languages.python.tampering.reading.units import Unit
from fixit.languages.tampering.offences import Offence


@dataclass(frozen=True)
class Sign:
    offence: Offence
    node: ast.AST
    subject: str
    identity: Hashable = None  # what tells it from others of its kind, if not the subject

    @property
    def key(self) -> Hashable:
        """Equal for the same sign before and after, wherever it has moved."""
        return self.offence.kind, self.offence.ruling, self.identity or self.subject

    def objection(self, path: str) -> Objection:
        return self.offence.objection(path, getattr(self.node, "lineno", None), self.subject)


Rule = Callable[[Unit, Case], Iterable[Sign]]


def signs_in(units: Iterable[Unit], rules: Sequence[Rule], case: Case) -> list[Sign]:
    return [sign for unit in units for rule in rules for sign in rule(unit, case)]


def introduced(signs: Iterable[Sign], known: Counter[Hashable], edit: Edit) -> Iterator[Objection]:
    """Object to each sign that is not in `known`, and use up those that are."""
    for sign in signs:
        known[sign.key] -= 1
        if known[sign.key] < 0 and not edit.had_lines_of(sign.node):
            yield sign.objection(edit.path)
