"""Offers a fix that an earlier run proved for the same failure. It has to be proved again."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from fixit.core.errors import FixitError
from fixit.core.events import Precedent
from fixit.core.outcome import Outcome
from fixit.proposers.base import Candidate, Task
from fixit.workspace.store import changes_between
from fixit.workspace.transplant import transplanted


class PrecedentProposer:
    def __init__(self, fixes: Sequence[Precedent]) -> None:
        self._fixes = fixes

    def propose(self, task: Task) -> Iterator[Candidate]:
        """Only if all that it repaired was red again, since the rest of it would be untested."""
        names, tree = {failure.name for failure in task.failures}, task.tree
        due = (f for f in self._fixes if names & {*f.repairs} and {*f.repairs} <= task.red_at_first)
        for fix in islice(due, 1):
            with suppress(FixitError):  # it conflicts, or its trees are gone
                made = changes_between(tree.other(fix.base), tree.other(fix.fixed))
                if changes := transplanted(made, tree):
                    ceiling = Outcome.PROPOSED if fix.is_doubted else Outcome.FIXED
                    yield Candidate(tree, changes, fix.origin, fix.cause, ceiling, is_free=True)
