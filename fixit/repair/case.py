"""One repair from start to end: reproduce, triage, locate, loop, minimise, conclude."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from fixit.core.checks import Category, CheckId, Failure
from fixit.core.events import Attempted, Finished, Started
from fixit.core.findings import Evidence
from fixit.core.redaction import Redactor
from fixit.guard.judge import Scene
from fixit.languages.project import Project
from fixit.proposers.base import Proposer
from fixit.repair.bench import Bench
from fixit.repair.blame import Blame
from fixit.repair.casework import Casework
from fixit.repair.conclusion import Conclusion
from fixit.repair.environment import Surroundings
from fixit.repair.explain import COMMAND, require_tests
from fixit.repair.gate import Gate
from fixit.repair.logged import match_names
from fixit.repair.long_suite import LongSuite
from fixit.repair.loop import Loop
from fixit.repair.minimise import minimise
from fixit.repair.other_checks import is_step
from fixit.repair.progress import is_static
from fixit.repair.proving import Prover
from fixit.repair.reach import require_reach
from fixit.repair.state import State
from fixit.repair.triage import Triage
from fixit.repair.untested import untested
from fixit.runs.journal import Journal
from fixit.runs.story import Story
from fixit.symbols.index import SymbolIndex
from fixit.workspace.checkout import Checkout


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
        if not all(map(is_static, base.report.failures.values())):
            require_reach(self.bench, base.tree, *self.diagnose())
        gate = Gate(Prover(self.bench, triage, self._long_suite), self._scene())
        earlier = Story(self.journal.entries).before_reopening
        rounds = len(earlier.all(Attempted)) if earlier else 0
        loop = Loop(casework, gate, proposers, self.start.settings.max_rounds, base, rounds)
        self.bench.warm_up()
        loop.run()
        triage.settle()
        # What looked like a repair may since have turned out to be luck.
        best = minimise(gate, base, loop.best) if triage.real(loop.best.repaired) else base
        is_all_excused = not triage.real(best.report.failures.values())
        if best.steps and best.report.exit_status and is_all_excused:
            # An excused failure stops `a && b` as any other does, and then nothing has proved `b`.
            best = replace(best, report=self.bench.prove(best.tree, excused=sorted(triage.excuses)))
        return self._conclude(best, loop.why_stopped, loop.remedy)

    def _conclude(self, best: State, why_stopped: str, remedy: str) -> Finished:
        base, triage = self._casework.base, self._casework.triage
        if self._long_suite and best.steps:
            base = replace(base, report=self._long_suite.widened(best.report))
        logged = self._logged({*base.report.results, *best.report.results, *triage.times_failed})
        named = {check for checks in (logged or {}).values() for check in checks}
        triage.look_for_flakes(base.tree, base.report, named)
        unproved = [*untested(self.bench, self.index, best), *self.start.command.unproved]
        return Conclusion(base, best, triage, logged, unproved).finish(why_stopped, remedy)

    @cached_property
    def _long_suite(self) -> LongSuite | None:
        return LongSuite.sample(self.bench, self.project.tree, self.start.log)

    @cached_property
    def _casework(self) -> Casework:
        tree, command = self.project.tree, self.start.command
        base = self._long_suite.base if self._long_suite else State(tree, self.bench.baseline(tree))
        surroundings = Surroundings(
            self.project, command.directory, self.start.settings, self.bench.runner
        )
        triage = Triage(self.bench, surroundings, self.journal, self.start.earlier.flaky)
        require_tests(command, base.report)
        triage.examine(tree, base.report)
        blame = Blame(self.bench, self.checkout, tree, self.start.commit)
        return Casework(self.bench, triage, blame, self.index, self.journal, base)

    def _logged(self, checks: set[CheckId]) -> dict[str, list[CheckId]] | None:
        log = self.start.log
        if log is None or log.category is Category.NONE:
            return None
        matches = match_names(log.failures, sorted(checks))
        # What fails outside any test has no id that a log would show.
        red = self._casework.base.report.failures
        outside = (c for c in red if c == COMMAND or is_step(c) or red[c].hides is not None)
        nameless = [] if log.category is Category.TEST else list(outside)
        return {name: found or nameless for name, found in matches.items()}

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
            recent=self._casework.blame.recent,
            redact=self.redact,
        )
