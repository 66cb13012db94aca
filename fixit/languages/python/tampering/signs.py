"""Signs of cheating. A rule lists them in a unit, and those that were there before do not count."""

import ast
from collections.abc import Hashable
from dataclasses import dataclass

from fixit.core.findings import Objection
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
