"""Splits failures into groups, and finds the evidence for each."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import takewhile

from fixit.core.checks import CheckId, Failure, Status
from fixit.core.command import Command
from fixit.core.coverage import Coverage
from fixit.core.events import Executed, Grouped, Located
from fixit.core.findings import Evidence
from fixit.core.trees import Breakage, Change, Tree
from fixit.evidence.gather import Clues, gather
from fixit.evidence.groups import group, source_run_by
from fixit.proposers.base import Feedback
from fixit.repair import errands
from fixit.repair.bench import Bench, selecting, step_key
from fixit.repair.blame import Blame
from fixit.repair.progress import is_static
from fixit.repair.screening import Screen
from fixit.repair.state import State
from fixit.repair.tracks import neighbours
from fixit.repair.triage import Triage
from fixit.repair.watching import Watching
from fixit.runs.journal import Journal
from fixit.symbols.index import SymbolIndex

_MOST_TRACED_FAILURES = 200
_MOST_AT_ONCE = 4


@dataclass(frozen=True)
class Casework:
    bench: Bench
    triage: Triage
    blame: Blame
    index: SymbolIndex
    journal: Journal
    base: State
    traced: set[CheckId] = field(default_factory=set)

    def groups(self, state: State, failures: Sequence[Failure]) -> list[list[Failure]]:
        def split() -> Grouped:
            coverage = self._coverage(state)
            groups = (tuple(f.name for f in each) for each in group(failures, coverage))
            traced = (f.name for f in failures if source_run_by(f, coverage))
            return Grouped(tuple(groups), tuple(traced))

        key = step_key("groups", state.tree.id, [failure.name for failure in failures])
        grouped = self.journal.step(key, split)
        self.traced.update(grouped.traced)
        return [[state.report.failures[check] for check in each] for each in grouped.groups]

    def evidence(self, state: State, failures: Sequence[Failure], budget: int | None) -> Evidence:
        def locate() -> Located:
            known = self.triage.polluters
            clues = Clues(
                self._watching.with_calls(state.tree, failures, self._coverage(state)),
                self._coverage(state),
                breakage=self.breakage if self._blamed in [f.name for f in failures] else None,
                recent=self.blame.recent,
                polluters={check: tests[0] for check, tests in known.items() if len(tests) == 1},
            )
            probe = partial(errands.probe, self.bench, state.tree, failures)
            return Located(gather(self.index, state.tree, clues, budget, probe))

        key = step_key("evidence", state.tree.id, [failure.name for failure in failures], budget)
        return self.journal.step(key, locate).evidence

    def screen(self, state: State, failures: Sequence[Failure], changes: Sequence[Change]) -> bool:
        tree, chosen = state.tree.changed(changes), self.triage.selection(failures)
        return self._screen.passes(state.tree, tree, failures, chosen)

    @cached_property
    def _watching(self) -> Watching:
        return Watching(self.bench)

    @cached_property
    def _screen(self) -> Screen:
        return Screen(self.bench)

    @cached_property
    def breakage(self) -> Breakage | None:
        if self._blamed is None:
            return None
        failure = self.base.report.failures[self._blamed]
        return self.blame.breakage(self.journal.step("blame", lambda: self.blame.search(failure)))

    @cached_property
    def _blamed(self) -> str | None:
        """One failure stands for the first group. An order-dependent one passes alone anywhere."""
        failures = self.triage.real(self.base.report.failures.values())
        first = self.groups(self.base, failures)[0] if failures else []
        tests = (failure.name for failure in first if not is_static(failure))
        return next((name for name in tests if name not in self.triage.polluters), None)

    def _coverage(self, state: State) -> Coverage:
        """Passing tests from the same files show which lines are innocent."""
        failures = self.triage.real(state.report.failures.values())
        if not (tests := [f for f in failures if f.hides is None][:_MOST_TRACED_FAILURES]):
            return Coverage()
        passed = (c for c, status in state.report.results.items() if status is Status.PASSED)
        near = neighbours((failure.name for failure in tests), passed)
        chosen = self.triage.selection(tests)
        return self.bench.coverage(state.tree, selecting(tests, [*chosen.ids, *near]))


@dataclass
class Assignment:
    """One group of failures, as a proposer sees it."""

    casework: Casework
    state: State
    failures: Sequence[Failure]
    feedback: Feedback | None = None
    later: Sequence[Sequence[Failure]] = ()  # the groups that come after it

    @property
    def tree(self) -> Tree:
        return self.state.tree

    @property
    def breakage(self) -> Breakage | None:
        return self.casework.breakage

    def evidence(self, budget: int | None = None) -> Evidence:
        return self.casework.evidence(self.state, self.failures, budget)

    @property
    def red_at_first(self) -> Set[CheckId]:
        return self.casework.base.report.failures.keys()

    def independent(self) -> list["Assignment"]:
        groups, traced = [self.failures, *self.later[: _MOST_AT_ONCE - 1]], self.casework.traced
        # With no coverage, groups that look apart too often share a cause, and a call is wasted.
        known = takewhile(lambda failures: any(f.name in traced for f in failures), groups)
        apart: list[Assignment] = []
        taken: set[tuple[str, str]] = set()
        for failures in known if self.later else ():
            task = Assignment(self.casework, self.state, failures)
            prime = {(s.file, s.symbol) for s in task.evidence().suspects[:1]}
            apart += [task] if taken.isdisjoint(prime) else []
            taken |= prime
        return apart[1:]

    def screen(self, changes: Sequence[Change]) -> bool:
        return self.casework.screen(self.state, self.failures, changes)

    @property
    def recent(self) -> Sequence[Change]:
        return self.casework.blame.recent

    @property
    def commands(self) -> Sequence[Command]:
        return self.casework.bench.commands

    def execute(self, command: Command, tree: Tree) -> tuple[Executed, Tree]:
        return errands.execute(self.casework.bench, command, tree)

    def probe(self, code: str) -> str:
        return errands.probe(self.casework.bench, self.tree, self.failures, code)
