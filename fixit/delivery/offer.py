"""A fix that is ready to be published, and the marks by which it is known again."""

import difflib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from fixit.core import text
from fixit.core.checks import CheckId
from fixit.core.events import Finished
from fixit.core.trees import Change

PREFIX = "fixit/"
_MOST_MARKED = 200
_MARK = re.compile(r"<!-- fixit: tip=(\w+) patch=(\w+) checks=([\w,]+) -->")


@dataclass(frozen=True)
class Mark:
    """The hidden first line of a pull request."""

    tip: str
    patch: str
    checks: frozenset[str]  # digests, because an id could end the comment

    @classmethod
    def read(cls, body: str | None) -> Self | None:
        found = _MARK.match(body or "")
        return cls(found[1], found[2], frozenset(found[3].split(","))) if found else None

    def __str__(self) -> str:
        checks = ",".join(sorted(self.checks))
        return f"<!-- fixit: tip={self.tip} patch={self.patch} checks={checks} -->"


@dataclass(frozen=True)
class Offer:
    branch: str  # the one that is red
    tip: str
    tree: str  # the tip with the fix
    changes: Sequence[Change]
    ending: Finished  # with the proof on that tip
    is_draft: bool

    @property
    def repaired(self) -> list[CheckId]:
        return repaired_by(self.ending)

    @property
    def topic(self) -> str:
        """The first check's name, in letters that can do nothing in a title or a branch."""
        bare = re.sub(r"(?s)(\.[a-z]{1,3})?([\[ ].*)?$", "", self.repaired[0], count=1)
        name = re.split(r"::|[/.]", bare)[-1]
        return "_".join(re.findall(r"[A-Za-z0-9]+", name))[:40] or "tests"

    @property
    def own_branch(self) -> str:
        """The same for every run that meets this failure on this branch."""
        return f"{PREFIX}{self.topic}-{digest([self.branch, self.repaired[0]])}"

    @property
    def mark(self) -> Mark:
        patch = digest([(change.path, _edited(change), change.mode) for change in self.changes])
        return Mark(self.tip, patch, digests(self.repaired[:_MOST_MARKED]))


def _edited(change: Change) -> list[bytes]:
    """A fix is the same fix whatever else has happened to its file."""
    old, new = (side.splitlines() for side in change.contents)
    rows = difflib.diff_bytes(difflib.unified_diff, old, new, n=0)
    return [row for row in rows if not row.startswith(b"@@")]


def repaired_by(ending: Finished) -> list[CheckId]:
    return sorted(set(ending.failing_before) - set(ending.failing_after) or ending.failing_before)


def digests(checks: Iterable[CheckId]) -> frozenset[str]:
    return frozenset(map(digest, checks))


def digest(value: object) -> str:
    return text.digest(value, length=8)
