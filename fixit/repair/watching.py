"""Runs a few failing tests once more, to learn what they call and with which values."""

import dataclasses
from collections.abc import Sequence
from itertools import chain, zip_longest

from msgspec.structs import replace

from fixit.core.checks import Failure, Report
from fixit.core.coverage import Coverage
from fixit.core.trees import Tree
from fixit.evidence.causes import causes
from fixit.evidence.scene import alike
from fixit.languages.running.orders import Selection
from fixit.repair.bench import Bench

_MOST_WATCHED = 4
_SECONDS_A_TEST = 2


class Watching:
    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self._reports: dict[tuple[str, Selection], Report] = {}

    def with_calls(self, tree: Tree, failures: Sequence[Failure], ran: Coverage) -> list[Failure]:
        by_cause = ([first for first, *_ in alike(each)] for each in causes(failures, ran))
        in_turn = filter(None, chain(*zip_longest(*by_cause)))
        examples = [failure.name for failure in in_turn if failure.name in ran.failing]
        if not (examples and self._bench.runner.can_watch):
            return list(failures)
        chosen = Selection(tuple(examples[:_MOST_WATCHED]))
        if (tree.id, chosen) not in self._reports:
            self._reports[tree.id, chosen] = self._watch(tree, chosen)
        again = self._reports[tree.id, chosen].failures
        return [_with_calls_of(failure, again.get(failure.name)) for failure in failures]

    def _watch(self, tree: Tree, chosen: Selection) -> Report:
        """Noting calls slows tests, so this run decides nothing, and is soon cut off."""
        usual, is_warm = self._bench.patience.orders(chosen), bool(self._bench.warmth.agrees)
        seconds = min(usual.test_timeout, _SECONDS_A_TEST)
        orders = dataclasses.replace(usual, test_timeout=seconds, watch=True, warm=is_warm)
        return self._bench.unrecorded(tree, orders)


def _with_calls_of(failure: Failure, again: Failure | None) -> Failure:
    """Alone and slowed down, a test may fail in another way. Its calls would then mislead."""
    if again and (again.error_type, again.line) == (failure.error_type, failure.line):
        return replace(failure, calls=again.calls)
    return failure
