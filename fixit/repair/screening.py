"""Quick trials, for a proposer that has many guesses. They are not recorded, and prove nothing."""

from collections.abc import Sequence
from dataclasses import replace

from fixit.core.checks import CheckId, Failure, Report, Status
from fixit.core.trees import Tree
from fixit.languages.running.orders import FIRST_SEED, Orders, Selection
from fixit.repair.bench import Bench
from fixit.repair.progress import resolved

_MOST_COVERING = 200
_BUILD_SECONDS = 30


class Screen:
    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self._is_sound: dict[CheckId, bool] = {}  # whether it passes here with no guess applied

    def passes(
        self, parent: Tree, tree: Tree, failures: Sequence[Failure], chosen: Selection
    ) -> bool:
        report = self._try(tree, chosen)
        # A test may skip itself once it gets past its failure. The gate does not count it as fixed.
        due = [f for f in failures if report.results.get(f.name) is not Status.SKIPPED]
        if not due or len(resolved(due, report)) < len(due):
            return False
        while covering := self._covering(tree):
            if not (red := self._try(tree, Selection(covering), is_long=True).failed):
                break
            if not red <= {*covering} or self._passes_on(parent, min(red)):
                return False
        return True

    def _try(self, tree: Tree, chosen: Selection, is_long: bool = False) -> Report:
        """It stops at the first failure, and soon if it hangs."""
        bench, control = self._bench, self._bench.warmth.control
        usual = bench.suite_seconds if is_long or not control else control.report.seconds
        seconds = min(bench.patience.for_a_test, max(1, 2 * usual))
        orders = Orders(3 * seconds + _BUILD_SECONDS, seconds, FIRST_SEED, chosen, stop_early=True)
        return bench.unrecorded(tree, replace(orders, warm=bench.warmth.for_trial()))

    def _covering(self, tree: Tree) -> tuple[CheckId, ...]:
        tests = self._bench.covering(tree, _MOST_COVERING)
        return tuple(test for test in tests if self._is_sound.get(test, True))

    def _passes_on(self, parent: Tree, test: CheckId) -> bool:
        if test not in self._is_sound:
            report = self._try(parent, Selection((test,)), is_long=True)
            self._is_sound[test] = test in report.passed
        return self._is_sound[test]
