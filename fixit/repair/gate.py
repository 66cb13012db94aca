"""The one gate that every candidate passes. Nothing else advances the best state.

The cheap checks come first: the guard, repeats, the failing tests, their neighbours, the proof.
"""

from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from itertools import takewhile

from fixit.core.checks import CheckId, Failure, Report
from fixit.core.events import Purpose, Verdict
from fixit.core.findings import Objection, Ruling
from fixit.core.text import counted, some
from fixit.core.trees import Tree, compose
from fixit.guard.judge import Scene, judge, judge_tools_work
from fixit.proposers.base import Candidate
from fixit.repair import luck, progress
from fixit.repair.bench import Bench
from fixit.repair.damage import early_damage, find_damage
from fixit.repair.errands import syntax_errors
from fixit.repair.long_suite import LongSuite
from fixit.repair.state import State, Steps
from fixit.repair.triage import Triage

_FEWEST_NEARBY = 20
_WORTH_WAITING = 8  # a suite this much longer than a trial waits for the tests near the change


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    reason: str
    failures: tuple[Failure, ...] = ()
    tree: Tree | None = None
    state: State | None = None  # for a candidate that may be built on


class Gate:
    def __init__(self, bench: Bench, triage: Triage, scene: Scene, long: LongSuite | None) -> None:
        self._bench, self._triage, self._scene, self._long = bench, triage, scene, long
        self._seen: dict[tuple[str, ...], int] = {}  # the round, by tree and group
        self._cold: dict[str, Report] = {}  # by tree, where a warm trial was wrong

    def judge(
        self, round_: int, candidate: Candidate, group: Sequence[Failure], tip: State, best: State
    ) -> Judgement:
        scene = replace(self._scene, failures=[*self._scene.failures, *group])
        objections = _objections((*tip.steps, (round_, candidate)), scene)
        rejections = [o for o in objections if o.ruling is Ruling.REJECT]
        refusal = Judgement(Verdict.REJECTED, " ".join(map(str, rejections[:3])))
        if any(rejection.kind != "unreadable" for rejection in rejections):
            return refusal
        tree = candidate.parent.changed(candidate.changes)
        if tree.id == self._scene.tree.id:
            return Judgement(Verdict.REPEATED, "It is the same as the unpatched code.", tree=tree)
        if (
            earlier := self._seen.setdefault((tree.id, *(f.name for f in group)), round_)
        ) != round_:
            return Judgement(Verdict.REPEATED, f"It is the same as round {earlier}.", tree=tree)
        if rejections:  # the compiler explains bad syntax better
            return self._uncompilable(candidate, tree) or refusal
        if objections:  # a person will look at it
            group = [progress.under_any_id(failure) for failure in group]
        chosen = self._triage.selection(group)
        report = self._cold.pop(tree.id, None) or self._bench.run(tree, chosen, Purpose.TRIAL)
        state = State(tree, report, (*tip.steps, (round_, candidate)), tuple(objections))
        judgement = replace(self._weigh(state, group, tip, best), tree=tree)
        # Tests that load, and fail, need no second opinion. A file that none loads may be broken.
        loads = judgement.failures and all(f.hides is None for f in judgement.failures)
        if candidate.by_tool or (loads and not judgement.state):
            return judgement
        return self._uncompilable(candidate, tree) or judgement

    def misjudged(self, candidate: Candidate, group: Sequence[Failure]) -> bool:
        """Whether one that failed its trial passes cold. It may then be judged again."""
        if not self._bench.runner.can_stay_warm:
            return False
        tree, chosen = candidate.parent.changed(candidate.changes), self._triage.selection(group)
        tried = self._bench.run(tree, chosen, Purpose.TRIAL)
        if progress.resolved(group, tried):
            return False
        if not progress.resolved(group, cold := self._bench.run(tree, chosen, Purpose.RERUN, 1)):
            return False
        self._bench.warmth.agrees, self._cold[tree.id] = False, cold
        self._seen.pop((tree.id, *(failure.name for failure in group)), None)
        return True

    def as_good_as(self, best: State, steps: Steps, base: State) -> State | None:
        """The state that these steps reach, if it fixes all that the best one does."""
        state = State(base.tree, base.report, steps)
        objections = _objections(steps, self._scene)
        tree = base.tree.changed(state.changes_with())
        fixed = self._triage.real(best.repaired)
        if any(objection.ruling is Ruling.REJECT for objection in objections):
            return None
        report = self._bench.run(tree, self._triage.selection(fixed), Purpose.TRIAL)
        if progress.resolved(fixed, report) != fixed or report.failed - best.report.failed:
            return None
        return self._confirm(State(tree, report, steps, tuple(objections)), fixed, best).state

    def _confirm(self, state: State, fixed: Sequence[Failure], before: State) -> Judgement:
        """Checks that have passed once must pass again and again, and nothing else may break."""
        nearby = self._try_nearby(state, fixed, before)
        if before.report.seconds > _WORTH_WAITING * state.report.seconds and (
            broken := early_damage(self._bench, self._triage, before, state.tree, nearby.result())
        ):
            return self._harmful(broken, nearby.result())
        expected = [*before.repaired, *fixed]
        pending = self._rerun(state, expected)
        proof = self._bench.prove(state.tree)
        *reruns, _ = luck.finished([*pending, nearby])
        self._triage.settle()
        if intrusion := _new_intrusion(before.report, proof):
            return Judgement(Verdict.REJECTED, f"It changes how tests are judged: {intrusion}.")
        if self._long and not before.steps:
            before = replace(before, report=self._long.widened(proof))
        proof, broken = find_damage(self._bench, self._triage, before, state.tree, proof)
        if broken:
            return self._harmful(broken, proof)
        if not self._triage.real(fixed):
            return Judgement(Verdict.SAME, "The tests that it passes are flaky without it too.")
        gained = progress.resolved(self._triage.real(before.report.failures.values()), proof)
        repaired = self._triage.real({f.name: f for f in (*expected, *gained)}.values())
        if {f.name for f in gained} - {f.name for f in expected}:  # another group's, by the way
            reruns = luck.finished(self._rerun(state, repaired))
        if lapse := _lapse(repaired, proof, reruns):
            return lapse
        self._triage.note_flaky(
            sorted(proof.results.keys() - before.report.results.keys()), [proof, *reruns]
        )
        count = len({failure.name for failure in (*fixed, *gained)})
        reason = f"It fixes {counted(count, 'failing check')} and breaks nothing."
        proved = replace(
            state, report=proof, repaired=tuple(repaired), passing_runs=len(reruns) + 1
        )
        return Judgement(Verdict.BETTER, reason, state=proved)

    def _try_nearby(self, state: State, fixed: Sequence[Failure], before: State) -> Future[Report]:
        # No choice of tests stands for what fails outside them all.
        if any(failure.hides == "" for failure in fixed) or not self._bench.runner.can_trace:
            return self._bench.in_background(lambda: state.report)
        most = max(_FEWEST_NEARBY, len(before.report.results) // 10)
        chosen = self._triage.selection([*before.repaired, *fixed])
        return self._bench.in_background(lambda: self._bench.nearby(state.tree, chosen, most))

    def _harmful(self, broken: Sequence[CheckId], report: Report) -> Judgement:
        failures = _failures_of(broken, report)
        # The next patch may try to game these instead.
        self._scene = replace(self._scene, failures=[*self._scene.failures, *failures])
        return Judgement(Verdict.WORSE, _describe_damage(broken, report), failures)

    def _rerun(self, state: State, failures: Sequence[Failure]) -> list[Future[Report]]:
        if all(map(progress.is_static, failures)):
            return []
        seeds = range(1, 1 + luck.affordable(luck.RERUNS, state.report))
        return luck.rerun(self._bench, state.tree, self._triage.selection(failures), seeds)

    def _weigh(self, state: State, group: Sequence[Failure], tip: State, best: State) -> Judgement:
        report, names = state.report, [failure.name for failure in group]
        if fixed := progress.resolved(group, report):
            judgement = self._confirm(state, fixed, best)
            left = _failures_of(names, judgement.state.report) if judgement.state else ()
            return replace(judgement, failures=judgement.failures or left)
        if not (now := _failures_of(names, report)):
            reason = f"{some(names)} no longer ran. A test has to run and pass."
            return Judgement(Verdict.WORSE, reason, tuple(report.failures.values()))
        earlier = (tip.report.failures.get(failure.name, failure) for failure in group)
        if any(progress.gets_further(f, report.failures.get(f.name)) for f in earlier):
            reason = "The tests get further, but still fail."
            return Judgement(Verdict.FURTHER, reason, now, state=state)
        return Judgement(Verdict.SAME, "The same tests still fail.", now)

    def _uncompilable(self, candidate: Candidate, tree: Tree) -> Judgement | None:
        errors = syntax_errors(self._bench, tree, [change.path for change in candidate.changes])
        old = syntax_errors(self._bench, candidate.parent, list(errors)) if errors else {}
        new = (f"{path} does not compile: {e}" for path, e in errors.items() if path not in old)
        return next((Judgement(Verdict.UNUSABLE, error, tree=tree) for error in new), None)


def _objections(steps: Steps, scene: Scene) -> list[Objection]:
    """A tool is trusted only until a patch could have changed what it does."""
    candidates = [candidate for _, candidate in steps]
    trusted = [*takewhile(lambda candidate: candidate.by_tool, candidates)]
    rest = candidates[len(trusted) :]
    tools, others = (compose(*(c.changes for c in each)) for each in (trusted, rest))
    if not trusted:
        return judge(others, scene)
    later = judge(others, replace(scene, tree=rest[0].parent)) if rest else []
    return [*later, *judge_tools_work(tools, scene)]


def _lapse(
    repaired: Sequence[Failure], proof: Report, reruns: Sequence[Report]
) -> Judgement | None:
    for run in (proof, *reruns):
        if lapsed := [f.name for f in repaired if not progress.is_resolved(f, run)]:
            where = "in the whole suite" if run is proof else "on a rerun"
            reason = f"{some(lapsed)} passed once, but failed again {where}."
            return Judgement(Verdict.SAME, reason, _failures_of(lapsed, run))
    return None


def _failures_of(checks: Sequence[CheckId], report: Report) -> tuple[Failure, ...]:
    return tuple(report.failures[check] for check in checks if check in report.failures)


def _new_intrusion(before: Report, after: Report) -> str | None:
    # Until everything loads, the project's own hooks have not all been seen.
    if not before.complete or any(f.hides is not None for f in before.failures.values()):
        return None
    return min(set(after.intrusions) - set(before.intrusions), default=None)


def _describe_damage(broken: Sequence[CheckId], proof: Report) -> str:
    if red := [check for check in broken if check in proof.failures]:
        return f"It breaks {some(red)}."
    return f"With it, {some(broken)} no longer ran."
