"""Offers the loop a fix that was proved on another tree, so that it passes the same gate here."""

from collections.abc import Collection, Iterator

from fixit.core.checks import CheckId
from fixit.proposers.base import Candidate, Task


class KnownFix:
    def __init__(self, candidate: Candidate, repairs: Collection[CheckId]) -> None:
        self._candidate, self._repairs = candidate, repairs

    def propose(self, task: Task) -> Iterator[Candidate]:
        is_for_it = any(failure.name in self._repairs for failure in task.failures)
        if is_for_it and task.tree.id == self._candidate.parent.id:
            yield self._candidate
