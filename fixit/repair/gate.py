"""The one gate that every candidate passes. Nothing else advances the best state.

The cheap checks come first: the guard, repeats, the failing tests, their neighbours, the proof.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from fixit.core.checks import Failure, Report
from fixit.core.events import Purpose, Verdict
from fixit.core.findings import Objection, Ruling
from fixit.core.text import some
from fixit.core.trees import Tree, compose
from fixit.guard.judge import Scene, judge, judge_tools_work
from fixit.proposers.base import Candidate
from fixit.repair import progress
from fixit.repair.errands import syntax_errors
from fixit.repair.judgement import Judgement, failures_of
from fixit.repair.proving import Prover
from fixit.repair.state import State, Steps


class Gate:
    def __init__(self, prover: Prover, scene: Scene) -> None:
        self._prover, self._scene = prover, scene
        self._bench, self._triage = prover.bench, prover.triage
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
        earlier = self._seen.setdefault(_attempt(tree, group), round_)
        if earlier != round_:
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
        self._seen.pop(_attempt(tree, group), None)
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
        judgement = self._prover.confirm(state, fixed, before)
        if judgement.verdict is Verdict.WORSE:  # the next patch may try to game what this one broke
            watched = [*self._scene.failures, *judgement.failures]
            self._scene = replace(self._scene, failures=watched)
        return judgement

    def _weigh(self, state: State, group: Sequence[Failure], tip: State, best: State) -> Judgement:
        report, names = state.report, [failure.name for failure in group]
        if fixed := progress.resolved(group, report):
            judgement = self._confirm(state, fixed, best)
            left = failures_of(names, judgement.state.report) if judgement.state else ()
            return replace(judgement, failures=judgement.failures or left)
        if not (now := failures_of(names, report)):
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


def _attempt(tree: Tree, group: Sequence[Failure]) -> tuple[str, ...]:
    return tree.id, *(failure.name for failure in group)
