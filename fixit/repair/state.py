"""A tree that the loop has reached, and how it got there."""

from dataclasses import dataclass

from fixit.core.checks import Failure, Report
from fixit.core.findings import Objection
from fixit.core.trees import Change, Tree, compose
from fixit.proposers.base import Candidate

Steps = tuple[tuple[int, Candidate], ...]  # each with its round


@dataclass(frozen=True)
class State:
    tree: Tree
    report: Report  # of the whole command for the best state; of one group's tests for a tip
    steps: Steps = ()
    objections: tuple[Objection, ...] = ()  # what a person must review
    repaired: tuple[Failure, ...] = ()  # as each failed before it was fixed
    passing_runs: int = 0  # how often the repaired checks have passed on this tree

    def changes_with(self, *more: Candidate) -> tuple[Change, ...]:
        """The cumulative patch."""
        return compose(*(c.changes for c in (*(candidate for _, candidate in self.steps), *more)))
