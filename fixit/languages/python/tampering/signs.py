"""Signs of cheating. A rule lists them in a unit, and those that were there before do not count."""

import ast
from collections.abc import Hashable
from dataclasses import dataclass

from fixit.core.findings import Objection, Ruling


@dataclass(frozen=True)
class Offence:
    ruling: Ruling
    kind: str
    reason: str  # `{}` stands for the subject

    def at(self, node: ast.AST, subject: str = "", key: Hashable = None) -> "Sign":
        return Sign(self, node, subject, (self.kind, self.ruling, key or subject))

    def objection(self, path: str, line: int | None = None, subject: str = "") -> Objection:
        brief = " ".join(subject.split())[:80]
        return Objection(self.ruling, self.kind, path, line, self.reason.format(brief))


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
