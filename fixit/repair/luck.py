"""Reruns, so that chance is never taken for a fix."""

from collections.abc import Iterable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial

from fixit.core.checks import CheckId, Failure, Report
from fixit.core.events import Cause, Excuse, Purpose
from fixit.core.trees import Tree
from fixit.languages.running.orders import Selection
from fixit.repair.bench import Bench
from fixit.repair.progress import is_resolved

# With the whole runs, that is 8 on each side. A coin toss gets through once in 65,536 times.
RERUNS = 7
_FEWEST_RERUNS = 2
_RERUN_SECONDS = 30


@dataclass(frozen=True)
class Tally:
    passes: int
    failures: int

    @classmethod
    def of(cls, check: CheckId, reports: Sequence[Report]) -> "Tally":
        """An error outside any test is never reported as passed, so its absence has to count."""
        failures = [report.failures[check] for report in reports if check in report.failures]
        failure = failures[0] if failures else Failure(check)
        return cls(sum(is_resolved(failure, report) for report in reports), len(failures))

    @property
    def runs(self) -> int:
        return self.passes + self.failures

    @property
    def is_mixed(self) -> bool:
        return bool(self.passes and self.failures)

    def as_excuse(self) -> Excuse:
        return Excuse(
            Cause.FLAKY, f"On the same code it failed {self.failures} of {self.runs} runs."
        )


def affordable(wanted: int, one_run: Report) -> int:
    """Fewer reruns when they are slow."""
    return max(_FEWEST_RERUNS, min(wanted, int(_RERUN_SECONDS / max(one_run.seconds, 0.01))))


def rerun(
    bench: Bench, tree: Tree, chosen: Selection, seeds: Iterable[int]
) -> list[Future[Report]]:
    return [bench.in_background(partial(bench.run, tree, chosen, Purpose.RERUN, s)) for s in seeds]


def finished(runs: Iterable[Future[Report]]) -> list[Report]:
    return [run.result() for run in runs]
