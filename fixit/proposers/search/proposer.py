"""Offers the small edits that pass the tests. That is all that speaks for them."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

from fixit.core.checks import Failure
from fixit.core.events import Find, Searched, Searching
from fixit.core.outcome import Outcome
from fixit.core.text import counted, digest
from fixit.core.trees import as_diff
from fixit.proposers.base import Candidate, Task
from fixit.proposers.search.order import Guess, guesses
from fixit.proposers.search.trials import screened
from fixit.runs.journal import Journal
from fixit.symbols.index import SymbolIndex

_MOST_FRUITLESS = 2  # searches in one run, so that many groups do not each take the whole budget
_MOST_OFFERS = 3  # for one group: a round costs a run of the whole command


@dataclass
class SearchProposer:
    index: SymbolIndex
    journal: Journal
    seconds: float  # for each group of failures
    fruitless: int = 0

    def propose(self, task: Task) -> Iterator[Candidate]:
        if self.fruitless >= _MOST_FRUITLESS or not any(map(_ran_code, task.failures)):
            return
        suspects, tree = task.evidence().suspects, task.tree
        if all(suspect.idle for suspect in suspects):
            return
        ordered = guesses(self.index, tree, suspects, task.failures, task.breakage)
        for guess, searched in islice(self._finds(task, ordered), _MOST_OFFERS):
            rationale = _rationale(guess, searched)
            yield Candidate(
                tree, (guess.change,), "search", rationale, Outcome.PROPOSED, is_free=True
            )
            if task.tree.id != tree.id:
                return

    def _finds(self, task: Task, ordered: Sequence[Guess]) -> Iterator[tuple[Guess, Searched]]:
        """The search goes on from where it stopped only if all that it found was turned down."""
        by_id = {digest(guess.key): guess for guess in ordered}
        group = digest((task.tree.id, [failure.name for failure in task.failures]))
        done = Searched(0, len(ordered), 0)
        while done.tried < len(ordered) and done.seconds < self.seconds:
            search = partial(self._search, task, ordered, done)
            done = self.journal.step(f"search:{group}:{done.tried}", search)
            yield from ((by_id[find.id], done) for find in done.finds if find.id in by_id)
            if not done.finds:
                self.fruitless += 1
                return

    def _search(self, task: Task, ordered: Sequence[Guess], before: Searched) -> Searched:
        began, tried, passing = time.monotonic() - before.seconds, before.tried, []
        for guess, passed in screened(ordered[tried:], task.screen, self.seconds - before.seconds):
            tried += 1
            if passed:
                passing.append(guess)
            spent = time.monotonic() - began
            self.journal.announce(Searching(tried, len(ordered), len(passing), spent, self.seconds))
        finds = tuple(map(_as_find, passing))
        return Searched(tried, len(ordered), round(time.monotonic() - began, 1), finds)


def _ran_code(failure: Failure) -> bool:
    """A lint finding, or a compiler's error, has neither a test nor a stack."""
    return failure.hides is None or bool(failure.frames)


def _rationale(guess: Guess, searched: Searched) -> str:
    return (
        f"Found by search, with no model: {guess.edit.kind}, at {guess.path}:{guess.edit.line}."
        f" Of {counted(searched.tried, 'small edit')} tried, {len(searched.finds)} passed."
        " Only the tests speak for this one, and it may be wrong where they do not look."
    )


def _as_find(guess: Guess) -> Find:
    diff = as_diff([guess.change])
    return Find(digest(guess.key), guess.path, guess.edit.line, guess.edit.kind, diff)
