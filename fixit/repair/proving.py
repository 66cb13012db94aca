"""Checks that have passed once must pass again and again, and nothing else may break."""

from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace

from fixit.core.checks import CheckId, Failure, Report
from fixit.core.events import Verdict
from fixit.core.text import counted, some
from fixit.repair import luck, progress
from fixit.repair.bench import Bench
from fixit.repair.damage import early_damage, find_damage
from fixit.repair.judgement import Judgement, failures_of
from fixit.repair.long_suite import LongSuite
from fixit.repair.state import State
from fixit.repair.triage import Triage

_FEWEST_NEARBY = 20
_WORTH_WAITING = 8  # a suite this much longer than a trial waits for the tests near the change


@dataclass(frozen=True)
class Prover:
    bench: Bench
    triage: Triage
    long_suite: LongSuite | None

    def confirm(self, state: State, fixed: Sequence[Failure], before: State) -> Judgement:
        """`state` holds the trial in which the `fixed` checks passed."""
        nearby = self._try_nearby(state, fixed, before)
        if before.report.seconds > _WORTH_WAITING * state.report.seconds and (
            broken := early_damage(self.bench, self.triage, before, state.tree, nearby.result())
        ):
            return _harmful(broken, nearby.result())
        pending = self._rerun(state, [*before.repaired, *fixed])
        proof = self.bench.prove(state.tree)
        *reruns, _ = luck.finished([*pending, nearby])
        self.triage.settle()
        if intrusion := _new_intrusion(before.report, proof):
            return Judgement(Verdict.REJECTED, f"It changes how tests are judged: {intrusion}.")
        if self.long_suite and not before.steps:
            before = replace(before, report=self.long_suite.widened(proof))
        proof, broken = find_damage(self.bench, self.triage, before, state.tree, proof)
        if broken:
            return _harmful(broken, proof)
        return self._count_gains(state, fixed, before, proof, reruns)

    def _count_gains(
        self,
        state: State,
        fixed: Sequence[Failure],
        before: State,
        proof: Report,
        reruns: Sequence[Report],
    ) -> Judgement:
        if not self.triage.real(fixed):
            return Judgement(Verdict.SAME, "The tests that it passes are flaky without it too.")
        expected = [*before.repaired, *fixed]
        gained = progress.resolved(self.triage.real(before.report.failures.values()), proof)
        repaired = self.triage.real({f.name: f for f in (*expected, *gained)}.values())
        if {f.name for f in gained} - {f.name for f in expected}:  # another group's, by the way
            reruns = luck.finished(self._rerun(state, repaired))
        if lapse := _lapse(repaired, proof, reruns):
            return lapse
        new_checks = sorted(proof.results.keys() - before.report.results.keys())
        self.triage.note_flaky(new_checks, [proof, *reruns])
        count = counted(len({failure.name for failure in (*fixed, *gained)}), "failing check")
        proved = replace(state, report=proof, repaired=(*repaired,), passing_runs=len(reruns) + 1)
        return Judgement(Verdict.BETTER, f"It fixes {count} and breaks nothing.", state=proved)

    def _try_nearby(self, state: State, fixed: Sequence[Failure], before: State) -> Future[Report]:
        # No choice of tests stands for what fails outside them all.
        if any(failure.hides == "" for failure in fixed) or not self.bench.runner.can_trace:
            return self.bench.in_background(lambda: state.report)
        most = max(_FEWEST_NEARBY, len(before.report.results) // 10)
        chosen = self.triage.selection([*before.repaired, *fixed])
        return self.bench.in_background(lambda: self.bench.nearby(state.tree, chosen, most))

    def _rerun(self, state: State, failures: Sequence[Failure]) -> list[Future[Report]]:
        if all(map(progress.is_static, failures)):
            return []
        seeds = range(1, 1 + luck.affordable(luck.RERUNS, state.report))
        return luck.rerun(self.bench, state.tree, self.triage.selection(failures), seeds)


def _harmful(broken: Sequence[CheckId], report: Report) -> Judgement:
    red = [check for check in broken if check in report.failures]
    reason = f"It breaks {some(red)}." if red else f"With it, {some(broken)} no longer ran."
    return Judgement(Verdict.WORSE, reason, failures_of(red, report))


def _lapse(
    repaired: Sequence[Failure], proof: Report, reruns: Sequence[Report]
) -> Judgement | None:
    for run in (proof, *reruns):
        if lapsed := [f.name for f in repaired if not progress.is_resolved(f, run)]:
            where = "in the whole suite" if run is proof else "on a rerun"
            reason = f"{some(lapsed)} passed once, but failed again {where}."
            return Judgement(Verdict.SAME, reason, failures_of(lapsed, run))
    return None


def _new_intrusion(before: Report, after: Report) -> str | None:
    # Until everything loads, the project's own hooks have not all been seen.
    if not before.complete or any(f.hides is not None for f in before.failures.values()):
        return None
    return min(set(after.intrusions) - set(before.intrusions), default=None)
