"""Decides which red checks are the code's fault, before anything is spent on them."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from concurrent.futures import Future

from fixit.core.checks import CheckId, Failure, Report
from fixit.core.events import Excuse, Purpose, Triaged
from fixit.core.trees import Tree
from fixit.languages.runner import Selection
from fixit.repair import luck
from fixit.repair.bench import Bench, selecting, step_key
from fixit.repair.environment import Surroundings
from fixit.repair.pollution import find_polluters
from fixit.runs.journal import Journal

_QUICK_SECONDS = 3  # of reruns before the first model call; the rest overlap it
_MOST_BISECTIONS = 3


class Triage:
    """What is known about red checks. It grows as fixes uncover more of them."""

    def __init__(self, bench: Bench, surroundings: Surroundings, journal: Journal) -> None:
        self._bench, self._surroundings, self._journal = bench, surroundings, journal
        self.excuses: dict[CheckId, Excuse] = {}
        self.polluters: dict[CheckId, tuple[CheckId, ...]] = {}
        self.times_failed: Counter[CheckId] = Counter()
        self._pending: list[tuple[list[Failure], Report, list[Future[Report]]]] = []

    def real(self, failures: Iterable[Failure]) -> list[Failure]:
        return [failure for failure in failures if failure.name not in self.excuses]

    def selection(self, failures: Sequence[Failure]) -> Selection:
        return selecting(failures, [p for f in failures for p in self.polluters.get(f.name, ())])

    def examine(self, tree: Tree, report: Report) -> None:
        """Look at the failures that are new. Some reruns go on afterwards, until `settle`."""
        new = [f for f in self.real(report.failures.values()) if f.name not in self.times_failed]
        self.times_failed.update(failure.name for failure in new)
        self._excuse_surroundings(tree, new)
        if not (new := self.real(new)):
            return
        quick = self._first_reruns(tree, new)
        steady = {f.name for f in new if not luck.Tally.of(f.name, quick).failures}
        if passing_alone := [
            f for f in new if f.name in steady and luck.Tally.of(f.name, quick).passes
        ]:
            self._examine_order(tree, report, passing_alone)
        self._note_flaky([f for f in new if f.name not in self.polluters], [report, *quick])
        if new := self.real(new):
            seeds = range(1, 1 + luck.affordable(luck.RERUNS, quick[0]))
            self._pending.append(
                (new, report, luck.rerun(self._bench, tree, self.selection(new), seeds))
            )

    def settle(self) -> None:
        while self._pending:
            failures, report, runs = self._pending.pop()
            reruns = luck.finished(runs)
            self._note_flaky(failures, [report, *reruns])
            self.times_failed.update(check for rerun in reruns for check in rerun.failed)

    def look_for_flakes(self, tree: Tree, report: Report, checks: Collection[CheckId]) -> None:
        """Rerun checks that failed in the log, but passed here."""
        if tests := [Failure(check) for check in sorted(checks) if check in report.passed]:
            first = self._bench.run(tree, selecting(tests), Purpose.RERUN, seed=1)
            seeds = range(1, 1 + luck.affordable(2 * luck.RERUNS, first))
            reruns = luck.finished(luck.rerun(self._bench, tree, selecting(tests), seeds))
            self._note_flaky(tests, [report, *reruns])

    def excuse(self, excuses: dict[CheckId, Excuse]) -> None:
        if new := {check: excuse for check, excuse in excuses.items() if check not in self.excuses}:
            self.excuses |= self._journal.step(
                step_key("excuses", new), lambda: Triaged(new)
            ).excuses

    def _excuse_surroundings(self, tree: Tree, failures: Sequence[Failure]) -> None:
        def look() -> Triaged:
            excuses = ((failure.name, self._surroundings.excuse(failure)) for failure in failures)
            return Triaged({check: excuse for check, excuse in excuses if excuse})

        if failures:
            self.excuses |= self._journal.step(step_key("surroundings", tree.id), look).excuses

    def _first_reruns(self, tree: Tree, failures: Sequence[Failure]) -> list[Report]:
        chosen = selecting(failures)
        first = luck.finished(luck.rerun(self._bench, tree, chosen, [1, 2]))
        more = min(luck.RERUNS, int(_QUICK_SECONDS / max(first[0].seconds, 0.01)))
        return first + luck.finished(luck.rerun(self._bench, tree, chosen, range(3, 1 + more)))

    def _examine_order(self, tree: Tree, report: Report, failures: Sequence[Failure]) -> None:
        """These fail in the suite and pass alone: by chance, or because of what ran before."""
        again = self._bench.run(tree, None, Purpose.RERUN)
        victims = [failure.name for failure in failures if failure.name in again.failed]
        found: dict[CheckId, tuple[CheckId, ...]] = {}
        for _ in range(_MOST_BISECTIONS):
            if not victims:
                break
            polluters = tuple(find_polluters(self._bench, tree, report, victims[0]))
            together = self._bench.run(tree, Selection((*polluters, *victims)), Purpose.BISECT, 1)
            found |= {v: polluters for v in victims if polluters and v in together.failed}
            victims = [victim for victim in victims[1:] if victim not in found]
        self.polluters |= found
        named = {
            victim: polluters[-1] for victim, polluters in found.items() if len(polluters) == 1
        }
        self._journal.step(step_key("order", tree.id), lambda: Triaged(polluters=named))

    def _note_flaky(self, failures: Iterable[Failure], reports: Sequence[Report]) -> None:
        tallies = ((failure.name, luck.Tally.of(failure.name, reports)) for failure in failures)
        self.excuse({check: tally.as_excuse() for check, tally in tallies if tally.is_mixed})
