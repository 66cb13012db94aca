"""Reruns, so that chance is never taken for a fix, nor for a regression."""

from collections.abc import Iterable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from math import comb

from fixit.core.checks import CheckId, Report, Status
from fixit.core.events import Cause, Excuse, Purpose
from fixit.core.trees import Tree
from fixit.languages.runner import Selection
from fixit.repair.bench import Bench

# With the whole runs, that is 8 on each side. A coin toss gets through once in 65,536 times.
RERUNS = 7
_FEWEST_RERUNS = 2
_RERUN_SECONDS = 30
_MOST_PAIRS = 12
_SURE, _LIKELY = 0.002, 0.02


@dataclass(frozen=True)
class Tally:
    passes: int
    failures: int

    @classmethod
    def of(cls, check: CheckId, reports: Iterable[Report]) -> "Tally":
        results = [report.results.get(check) for report in reports]
        return cls(results.count(Status.PASSED), results.count(Status.FAILED))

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


def chance_of_gap(before: Tally, after: Tally) -> float:
    """How often a patch that changes nothing would look this much worse (Fisher's exact test)."""
    runs, failures = before.runs + after.runs, before.failures + after.failures
    worse = range(after.failures, min(failures, after.runs) + 1)
    ways = sum(comb(after.runs, n) * comb(before.runs, failures - n) for n in worse)
    return ways / comb(runs, failures)


@dataclass(frozen=True)
class Comparison:
    broken: list[CheckId]
    flaky: dict[CheckId, Excuse]


def compare(
    bench: Bench, checks: Sequence[CheckId], trees: tuple[Tree, Tree], seen: tuple[Report, Report]
) -> Comparison:
    """Run checks without and with a patch until it is clear whether the patch made them fail.

    A check in neither part of the answer failed too rarely to tell.
    """
    before, after = [seen[0]], [seen[1]]
    chosen, pairs = Selection(tuple(checks)), 0
    while True:
        pairs += 1
        old, new = finished(run for tree in trees for run in rerun(bench, tree, chosen, [pairs]))
        before.append(old)
        after.append(new)
        tallies = {check: (Tally.of(check, before), Tally.of(check, after)) for check in checks}
        is_last = pairs >= affordable(_MOST_PAIRS, max(old, new, key=lambda r: r.seconds))
        threshold = _LIKELY if is_last else _SURE
        broken = [check for check, pair in tallies.items() if chance_of_gap(*pair) < threshold]
        flaky = {check: was.as_excuse() for check, (was, _) in tallies.items() if was.is_mixed}
        cleared = all(check in flaky and now.passes for check, (_, now) in tallies.items())
        if broken or cleared or is_last:
            return Comparison(broken, {c: excuse for c, excuse in flaky.items() if c not in broken})
