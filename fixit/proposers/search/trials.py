"""Screens guesses in their order, two at a time, until some pass or the time is up."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from fixit.core.trees import Change
from fixit.proposers.search.order import Guess

_WIDTH = 2
# Once a guess has passed, rivals are sought this much longer, and among this many more guesses.
_RIVAL_SECONDS, _RIVAL_GUESSES = 4, 60


def screened(
    guesses: Sequence[Guess], screen: Callable[[Sequence[Change]], bool], seconds: float
) -> Iterator[tuple[Guess, bool]]:
    """Each guess that was reached, in order, and whether it passed."""
    deadline, end = time.monotonic() + seconds, len(guesses)

    def trial(place: int) -> bool | None:
        nonlocal deadline, end
        if place >= end or time.monotonic() >= deadline:
            return None
        if passed := guesses[place].parses() and screen([guesses[place].change]):
            deadline = min(deadline, time.monotonic() + _RIVAL_SECONDS)
            end = min(end, place + 1 + _RIVAL_GUESSES)
        return passed

    workers = ThreadPoolExecutor(_WIDTH)
    try:
        for guess, passed in zip(guesses, workers.map(trial, range(end)), strict=True):
            if passed is None:
                return
            yield guess, passed
    finally:
        # After Ctrl-C, a trial that hangs is ended with its sandbox, and is not waited for here.
        workers.shutdown(wait=False, cancel_futures=True)
