"""Finds the test that makes another fail by running first."""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import TypeVar

from fixit.core.checks import CheckId, Report, Status
from fixit.core.events import Purpose
from fixit.core.trees import Tree
from fixit.languages.running.orders import Selection
from fixit.repair.bench import Bench

T = TypeVar("T")
_MOST_BISECTIONS = 3


def narrow(items: Sequence[T], suffices: Callable[[Sequence[T]], bool]) -> Sequence[T]:
    """Halve a sufficient list for as long as one half is sufficient too."""
    while len(items) > 1:
        halves = items[: len(items) // 2], items[len(items) // 2 :]
        if not (half := next(filter(suffices, halves), None)):
            break
        items = half
    return items


def polluters_of(
    bench: Bench, tree: Tree, report: Report, victims: Sequence[CheckId]
) -> dict[CheckId, tuple[CheckId, ...]]:
    """The tests that must run for each victim to fail: all of them, if no fewer are found."""
    found: dict[CheckId, tuple[CheckId, ...]] = {}
    for victim in islice((victim for victim in victims if victim not in found), _MOST_BISECTIONS):
        polluters = tuple(_bisect(bench, tree, report, victim))
        together = bench.run(tree, Selection((*polluters, *victims)), Purpose.BISECT, seed=1)
        found = dict.fromkeys(together.failures, polluters) | found
    everything = tuple(report.results)
    return {victim: found.get(victim) or everything for victim in victims}


def _bisect(bench: Bench, tree: Tree, report: Report, victim: CheckId) -> Sequence[CheckId]:
    """The fewest tests found after which the victim fails. Usually that is one."""

    def fails_after(tests: Sequence[CheckId]) -> bool:
        run = bench.run(tree, Selection((*tests, victim)), Purpose.BISECT)
        return run.results.get(victim) is Status.FAILED

    order = list(report.results)
    place = order.index(victim)
    # A later test can do it too, because its module is imported before any test runs.
    for suspects in (order[:place], order[place + 1 :]):
        if suspects and fails_after(suspects):
            return narrow(suspects, fails_after)
    return ()
