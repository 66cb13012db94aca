"""From what was found and proved, to one of the outcomes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from fixit.core.checks import PROGRAM, CheckId, Failure, Status, family
from fixit.core.errors import FixitError
from fixit.core.events import Cause, Finished, Proof
from fixit.core.outcome import Outcome
from fixit.core.text import counted, some
from fixit.core.trees import as_diff
from fixit.repair import progress
from fixit.repair.other_checks import is_step
from fixit.repair.state import State
from fixit.repair.triage import Triage

_MOST_DETAILED = 10


@dataclass(frozen=True)
class Conclusion:
    base: State
    best: State
    triage: Triage
    logged: dict[str, list[CheckId]] | None  # each failure in a red log, and the checks it names
    unproved: Sequence[str]

    def finish(self, why_stopped: str = "", remedy: str = "") -> Finished:
        after = self.best.report
        outcome, summary = self._with_patch() if self.best.steps else self._without_patch()
        if outcome in (Outcome.UNFIXED, Outcome.PARTIAL):
            summary = f"{summary} {why_stopped}".strip()
        ending = Finished(
            outcome,
            summary,
            failing_before=tuple(self.base.report.failures),
            failing_after=tuple(after.failures),
            remaining=tuple(self.triage.real(after.failures.values())[:_MOST_DETAILED]),
            unreproduced=tuple(self._unreproduced),
            excuses=self.triage.excuses,
            remedy=remedy if outcome in (Outcome.UNFIXED, Outcome.PARTIAL) else "",
        )
        if not self.best.steps:
            return ending
        rounds = tuple(round_ for round_, _ in self.best.steps)
        return replace(
            ending,
            objections=self.best.objections,
            kept_rounds=rounds,
            diff=as_diff(self.best.changes_with()),
            proof=self._proof,
            is_doubted=self._is_capped,
        )

    def _with_patch(self) -> tuple[Outcome, str]:
        fixed = counted(len(self._repaired), "failing check")
        if shortfall := next(self._shortfalls(), None):
            return Outcome.PARTIAL, f"The patch fixes {fixed}, but {shortfall}."
        if doubt := next(self._doubts(), None):
            return Outcome.PROPOSED, f"The patch fixes {fixed}, but {doubt}."
        return Outcome.FIXED, f"The patch fixes {fixed} and breaks nothing."

    def _shortfalls(self) -> Iterator[str]:
        before, after = self.base.report, self.best.report
        if red := [check for check in after.failures if not self._may_stay_red(check)]:
            yield f"not {some(red)}"
        if self._unreproduced:
            yield f"{some(self._unreproduced)} did not fail here"
        # These never ran without the patch, so nothing shows that the patch is not the cause.
        if unsteady := [
            c for c in after.results if self.triage.is_flaky(c) and c not in before.results
        ]:
            yield f"{some(unsteady)} passes only sometimes"
        real = self.triage.real((before.failures | {f.name: f for f in self._repaired}).values())
        if unproved := [f.name for f in real if not progress.is_proved(f, after)]:
            yield f"{some(unproved)} did not run and pass"
        if after.test_files and not after.complete:
            yield "the tests did not run to the end"
        if after.exit_status:
            yield f"the command still exits with status {after.exit_status}"

    def _doubts(self) -> Iterator[str]:
        if self.best.objections or self._is_capped:
            yield "a person must judge it"
        by_tools = all(candidate.by_tool for _, candidate in self.best.steps)
        is_static = by_tools or all(map(progress.is_static, self._repaired))
        whole = (f.name for f in self._repaired if f.name.endswith(PROGRAM))
        if not (self.best.report.test_files or is_static) or self.best.report.passed & {*whole}:
            yield "only an exit status says so"

    def _without_patch(self) -> tuple[Outcome, str]:
        report, excuses = self.base.report, self.triage.excuses
        if real := self.triage.real(report.failures.values()):
            return Outcome.UNFIXED, f"No patch was found for {counted(len(real), 'failing check')}."
        if self._blocked:
            excuse = excuses[self._blocked[0]]
            raise FixitError(
                f"{some(self._blocked)} cannot run here. {excuse.reason}", excuse.remedy
            )
        if flaky := [check for check, excuse in excuses.items() if excuse.cause is Cause.FLAKY]:
            return Outcome.FLAKY, f"{some(flaky)} both passed and failed on the same code."
        if self.logged is not None:
            names = some(self.logged) or "The log's failure"
            return Outcome.NOT_REPRODUCED, f"{names} did not fail here."
        if report.test_files and not report.complete:
            remedy = "Run the command yourself, and see what ends it early."
            raise FixitError("No test failed, but the tests did not run to the end.", remedy)
        return Outcome.GREEN, f"Nothing fails: {counted(len(report.passed), 'test')} passed."

    @property
    def _blocked(self) -> Sequence[CheckId]:
        """Red checks that the surroundings keep from running, where that leaves the answer open."""
        excuses = self.triage.excuses
        stuck = [c for c in self.base.report.failures if excuses[c].cause is not Cause.FLAKY]
        beside_the_point = self.logged is not None or len(stuck) < len(excuses)
        return [check for check in stuck if not (beside_the_point and self._may_stay_red(check))]

    def _may_stay_red(self, check: CheckId) -> bool:
        excuse = self.triage.excuses.get(check)
        if excuse and excuse.cause is Cause.SANDBOX:  # red in CI too, so not only in the sandbox
            return not any(check in checks for checks in (self.logged or {}).values())
        return self.triage.is_flaky(check)

    @property
    def _is_capped(self) -> bool:
        return any(candidate.ceiling is Outcome.PROPOSED for _, candidate in self.best.steps)

    @property
    def _repaired(self) -> list[Failure]:
        return self.triage.real(self.best.repaired)

    @property
    def _unreproduced(self) -> list[str]:
        seen_red = self.triage.times_failed.keys() | self.triage.excuses.keys()
        return [name for name, checks in (self.logged or {}).items() if seen_red.isdisjoint(checks)]

    @property
    def _proof(self) -> Proof:
        report = self.best.report
        skipped = sorted(report.having(Status.SKIPPED))
        return Proof(
            tree=self.best.tree.id,
            passed=len(report.passed),
            skipped=len(skipped),
            runs_before=min(self.triage.times_failed[failure.name] for failure in self._repaired),
            runs_after=self.best.passing_runs,
            unproved=(*self.unproved, *self._not_run(skipped)),
        )

    def _not_run(self, skipped: Sequence[CheckId]) -> Iterator[str]:
        for step in sorted(filter(is_step, self.base.report.having(Status.SKIPPED))):
            yield f"{step}, which does not work here even without the patch"
        if tests := list(dict.fromkeys(map(family, skipped))):
            yield f"tests that were skipped here, and may run in CI: {some(tests, most=10)}"
