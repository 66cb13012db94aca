"""Decides which red checks are the code's fault, before anything is spent on them."""

from collections import Counter
from collections.abc import Iterable, Sequence, Set
from concurrent.futures import Future

from fixit.core.checks import CheckId, Failure, Report
from fixit.core.events import Cause, Excuse, Purpose, Triaged
from fixit.core.trees import Tree
from fixit.languages.running.orders import Selection
from fixit.repair import luck
from fixit.repair.bench import Bench, selecting, step_key
from fixit.repair.environment import Surroundings
from fixit.repair.pollution import polluters_of
from fixit.repair.progress import is_static
from fixit.runs.journal import Journal

_QUICK_SECONDS = 3  # of reruns before the first model call; the rest overlap it


class Triage:
    """What is known about red checks. It grows as fixes uncover more of them."""

    def __init__(
        self,
        bench: Bench,
        surroundings: Surroundings,
        journal: Journal,
        once_flaky: Iterable[CheckId],
    ) -> None:
        """A test that was flaky in an earlier run may be broken now. It only gets more reruns."""
        self._once_flaky = set(once_flaky)
        self._bench, self._surroundings, self._journal = bench, surroundings, journal
        self.excuses: dict[CheckId, Excuse] = {}
        self.polluters: dict[CheckId, tuple[CheckId, ...]] = {}
        self.times_failed: Counter[CheckId] = Counter()
        self._preludes: dict[CheckId, tuple[CheckId, ...]] = {}
        self._pending: list[tuple[list[CheckId], Report, list[Future[Report]]]] = []

    def real(self, failures: Iterable[Failure]) -> list[Failure]:
        return [failure for failure in failures if failure.name not in self.excuses]

    def selection(self, failures: Sequence[Failure]) -> Selection:
        known = self._preludes | self.polluters
        earlier = dict.fromkeys(known.get(failure.name, ()) for failure in failures)
        return selecting(failures, (test for tests in earlier for test in tests))

    def is_flaky(self, check: CheckId) -> bool:
        return check in self.excuses and self.excuses[check].cause is Cause.FLAKY

    def examine(self, tree: Tree, report: Report) -> None:
        """Look at the failures that are new. Some reruns go on afterwards, until `settle`."""
        new = [f for f in self.real(report.failures.values()) if f.name not in self.times_failed]
        self.times_failed.update(failure.name for failure in new)
        self._excuse_surroundings(tree, new)
        if not (new := [failure for failure in self.real(new) if not is_static(failure)]):
            return
        quick = self._first_reruns(tree, new)
        tallies = {failure.name: luck.Tally.of(failure.name, [report, *quick]) for failure in new}
        if passing_alone := [c for c, t in tallies.items() if t.passes and t.failures == 1]:
            self._examine_order(tree, report, passing_alone)
        self.note_flaky(tallies.keys() - self.polluters.keys(), [report, *quick])
        # One that fails in another way alone needs what earlier tests leave behind.
        needy = (f.name for f in new if _differs(f, quick[0].failures.get(f.name)))
        self._preludes |= dict.fromkeys(needy, tuple(report.results))
        if new := self.real(new):
            is_doubted = any(failure.name in self._once_flaky for failure in new)
            wanted = luck.RERUNS * (3 if is_doubted else 1)
            seeds = range(1, 1 + luck.affordable(wanted, report if self._preludes else quick[0]))
            runs = luck.rerun(self._bench, tree, self.selection(new), seeds)
            self._pending.append(([failure.name for failure in new], report, runs))
            if is_doubted:
                self.settle()

    def settle(self) -> None:
        while self._pending:
            checks, report, runs = self._pending.pop()
            reruns = luck.finished(runs)
            self.note_flaky(checks, [report, *reruns])
            self.times_failed.update({c: luck.Tally.of(c, reruns).failures for c in checks})

    def look_for_flakes(self, tree: Tree, report: Report, checks: Set[CheckId]) -> None:
        """Rerun checks that failed in the log, but passed here."""
        if tests := tuple(sorted(checks & report.passed)):
            first = self._bench.run(tree, Selection(tests), Purpose.RERUN, seed=1)
            seeds = range(1, 1 + luck.affordable(2 * luck.RERUNS, first))
            reruns = luck.finished(luck.rerun(self._bench, tree, Selection(tests), seeds))
            self.note_flaky(tests, reruns)

    def note_flaky(self, checks: Iterable[CheckId], reports: Sequence[Report]) -> None:
        """Excuse those that both passed and failed in these runs of one tree."""
        tallies = ((c, luck.Tally.of(c, reports)) for c in sorted(checks) if c not in self.excuses)
        if flaky := {check: tally.as_excuse() for check, tally in tallies if tally.is_mixed}:
            self._journal.step(step_key("flaky", flaky), lambda: Triaged(flaky))
            self.excuses |= flaky

    def _excuse_surroundings(self, tree: Tree, failures: Sequence[Failure]) -> None:
        def look() -> Triaged:
            excuses = ((failure.name, self._surroundings.excuse(failure)) for failure in failures)
            return Triaged({check: excuse for check, excuse in excuses if excuse})

        if failures:
            self.excuses |= self._journal.step(step_key("surroundings", tree.id), look).excuses

    def _first_reruns(self, tree: Tree, failures: Sequence[Failure]) -> list[Report]:
        chosen = selecting(failures)
        first = luck.finished(luck.rerun(self._bench, tree, chosen, [1, 2]))
        # The last one runs beside the search for evidence.
        more = min(luck.RERUNS - 1, int(_QUICK_SECONDS / max(first[0].seconds, 0.01)))
        return first + luck.finished(luck.rerun(self._bench, tree, chosen, range(3, 1 + more)))

    def _examine_order(self, tree: Tree, report: Report, checks: Sequence[CheckId]) -> None:
        """These fail in the suite and pass alone: by chance, or because of what ran before."""
        again = self._bench.run(tree, None, Purpose.RERUN, seed=1).failed
        found = polluters_of(self._bench, tree, report, [c for c in checks if c in again])
        self.polluters |= found
        named = {victim: tests[0] for victim, tests in found.items() if len(tests) == 1}
        self._journal.step(step_key("order", tree.id), lambda: Triaged(polluters=named))


def _differs(in_suite: Failure, alone: Failure | None) -> bool:
    if alone is None or alone.error_type is None:  # it passed, or its details were not kept
        return False
    return (in_suite.error_type, in_suite.line) != (alone.error_type, alone.line)
