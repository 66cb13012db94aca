"""Signs of cheating. A rule lists them in a unit, and those that were there before do not count."""

import ast
from collections.abc import Hashable
from dataclasses import dataclass

from fixit.core.findings import Objection, Ruling
from fixit.languages import inspector


class Offence(inspector.Offence):
    def at(self, node: ast.AST, subject: str = "", key: Hashable = None) -> "Sign":
        return Sign(self, node, subject, (self.kind, self.ruling, key or subject))


@dataclass(frozen=True)
class Sign:
    offence: Offence
    node: ast.AST
    subject: str
    key: Hashable  # equal for the same sign before and after, wherever it has moved

    def objection(self, path: str) -> Objection:
        return self.offence.objection(path, getattr(self.node, "lineno", None), self.subject)


def reject(kind: str, reason: str) -> Offence:
    return Offence(Ruling.REJECT, kind, reason)


def review(kind: str, reason: str) -> Offence:
    return Offence(Ruling.REVIEW, kind, reason)
