"""One repair from start to end: reproduce, triage, locate, loop, minimise, conclude."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from fixit.core.checks import Category, CheckId, Failure, Report
from fixit.core.errors import FixitError, UsageError
from fixit.core.events import Finished, Started
from fixit.core.findings import Evidence
from fixit.core.redaction import Redactor
from fixit.guard.judge import Scene
from fixit.intake.log import parse_output
from fixit.languages.runner import Project
from fixit.proposers.base import Proposer
from fixit.repair.bench import Bench
from fixit.repair.blame import Blame
from fixit.repair.casework import Casework
from fixit.repair.conclusion import Conclusion
from fixit.repair.environment import Surroundings
from fixit.repair.explain import COMMAND
from fixit.repair.gate import Gate
from fixit.repair.logged import match_names
from fixit.repair.loop import Loop
from fixit.repair.minimise import minimise
from fixit.repair.other_checks import is_step
from fixit.repair.reach import require_reach
from fixit.repair.state import State
from fixit.repair.triage import Triage
from fixit.repair.untested import untested
from fixit.runs.journal import Journal
from fixit.symbols.index import SymbolIndex
from fixit.workspace.checkout import Checkout

_NOT_FOUND = (126, 127)  # the shell's statuses for a command that cannot be started


@dataclass(frozen=True)
class Case:
    start: Started
    project: Project
    checkout: Checkout
    bench: Bench
    index: SymbolIndex
    journal: Journal
    redact: Redactor

    def diagnose(self) -> tuple[list[Failure], Evidence]:
        """The real failures, and the evidence for the group that would be worked on first."""
        base, triage = self._casework.base, self._casework.triage
        if not (failures := triage.real(base.report.failures.values())):
            return [], Evidence((), "")
        return failures, self._casework.evidence(
            base, self._casework.groups(base, failures)[0], None
        )

    def repair(self, proposers: Sequence[Proposer]) -> Finished:
        casework = self._casework
        base, triage = casework.base, casework.triage
        require_reach(self.bench, base.tree, *self.diagnose())
        gate = Gate(self.bench, triage, self._scene())
        loop = Loop(casework, gate, proposers, self.start.settings.max_rounds, best=base)
        loop.run()
        triage.settle()
        # What looked like a repair may since have turned out to be luck.
        best = minimise(gate, base, loop.best) if triage.real(loop.best.repaired) else base
        return self._conclude(best, loop.why_stopped, loop.remedy)

    def _conclude(self, best: State, why_stopped: str, remedy: str) -> Finished:
        base, triage = self._casework.base, self._casework.triage
        logged = self._logged({*base.report.results, *best.report.results, *triage.times_failed})
        named = {check for checks in (logged or {}).values() for check in checks}
        triage.look_for_flakes(base.tree, base.report, named)
        unproved = [*untested(self.bench, self.index, best), *self.start.command.unproved]
        return Conclusion(base, best, triage, logged, unproved).finish(why_stopped, remedy)

    @cached_property
    def _casework(self) -> Casework:
        tree, command = self.project.tree, self.start.command
        base = State(tree, self.bench.baseline(tree))
        surroundings = Surroundings(
            self.project, command.directory, self.start.settings, self.bench.runner
        )
        triage = Triage(self.bench, surroundings, self.journal)
        self._require_tests(base.report)
        triage.examine(tree, base.report)
        blame = Blame(self.bench, self.checkout, tree, self.start.commit)
        return Casework(self.bench, triage, blame, self.index, self.journal, base)

    def _require_tests(self, report: Report) -> None:
        command, ending = self.start.command, " ".join(report.output.split())[-300:]
        ran = (report.passed | report.failed) - {COMMAND}
        if not all(map(is_step, ran)):
            return
        if report.exit_status in _NOT_FOUND:
            cause = f"`{command}` cannot be started in the sandbox: {ending}"
            raise FixitError(cause, "Install what it needs, or give another command after `--`.")
        if report.stopped_by:
            cause = f"The sandbox's {report.stopped_by} limit ended `{command}` before any test."
            raise FixitError(cause, "Raise --max-minutes or memory_mb, or run fewer tests.")
        found_nothing = (
            report.complete or "ERROR: " in report.output[:200] or "usage: " in report.output[:200]
        )
        if found_nothing or not (
            COMMAND in report.failures or parse_output(report.output).recognised
        ):
            cause = f"`{command}` ran no tests." + (f" It ended with: {ending}" if ending else "")
            raise UsageError(cause, "Give the project's test command after `--`.")

    def _logged(self, checks: set[CheckId]) -> dict[str, list[CheckId]] | None:
        log = self.start.log
        if log is None or log.category is Category.NONE:
            return None
        matches = match_names(log.failures, sorted(checks))
        # A crash before any test has no id of its own.
        return {name: found or sorted(checks & {COMMAND}) for name, found in matches.items()}

    def _scene(self) -> Scene:
        report, root = self._casework.base.report, self.project.root
        loan = self.bench.runner.loan
        lent = (path for path in (*loan.borrowed, *loan.copied) if path.is_relative_to(root))
        return Scene(
            tree=self.project.tree,
            failures=list(report.failures.values()),
            test_files=frozenset(report.test_files),
            command=self.start.command.words,
            protected=self.start.settings.protected,
            borrowed=[str(path.relative_to(root)) for path in lent],
            breakage=self._casework.breakage,
            recent=self._casework.blame.recent(),
            redact=self.redact,
        )
