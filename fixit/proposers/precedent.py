"""Offers a fix that an earlier run proved for the same failure. It has to be proved again."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from fixit.core.errors import Conflict
from fixit.core.events import Precedent
from fixit.proposers.base import Candidate, Task
from fixit.workspace.store import changes_between
from fixit.workspace.transplant import transplanted

ORIGIN = "earlier run"


class PrecedentProposer:
    def __init__(self, fixes: Sequence[Precedent]) -> None:
        self._fixes = fixes

    def propose(self, task: Task) -> Iterator[Candidate]:
        names, tree = {failure.name for failure in task.failures}, task.tree
        for fix in [each for each in self._fixes if names.intersection(each.repairs)][:1]:
            with suppress(Conflict):
                made = changes_between(tree.other(fix.base), tree.other(fix.fixed))
                if changes := transplanted(made, tree):
                    yield Candidate(tree, changes, f"{ORIGIN} {fix.run}", fix.cause, is_free=True)
