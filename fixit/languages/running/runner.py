"""Runs a project's command, with the harness of each language that it may use."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

from fixit.core.checks import Failure, Report, Status
from fixit.core.command import Command
from fixit.core.coverage import Coverage
from fixit.core.trees import Tree
from fixit.languages.other.reports import written_sessions
from fixit.languages.project import Project
from fixit.languages.running import records
from fixit.languages.running.footprints import recorded_coverage
from fixit.languages.running.harness import BuildError, Harness
from fixit.languages.running.loan import Loan
from fixit.languages.running.orders import FIRST_SEED, Orders
from fixit.sandbox.base import Completed, Sandbox

T = TypeVar("T")

_FOLDERS_FOR_RECORDS = {"results/_": b"", "lines/_": b""}


@dataclass(frozen=True)
class Runner:
    project: Project
    command: Command
    harnesses: Sequence[Harness]  # the likeliest first
    suffixes: Sequence[tuple[str, ...]] = ()  # of each harness's language, where it has one

    @cached_property
    def loan(self) -> Loan:
        return sum((harness.loan for harness in self.harnesses), Loan())

    @property
    def can_trace(self) -> bool:
        return any(harness.can_trace for harness in self.harnesses)

    @property
    def can_watch(self) -> bool:
        return all(harness.can_watch for harness in self.harnesses)

    @property
    def can_stay_warm(self) -> bool:
        return self.harnesses[0].can_stay_warm

    def with_more_access(self, report: Report) -> "Runner | None":
        stronger = [harness.with_more_access(report) or harness for harness in self.harnesses]
        return replace(self, harnesses=stronger) if stronger != list(self.harnesses) else None

    def run(self, sandbox: Sandbox, tree: Tree, orders: Orders) -> tuple[Report, Coverage]:
        unpatched = self.project.tree
        # The proof's sandbox is soon closed, and would take the cache with it.
        fills_cache = sandbox.lacks_cache and not (orders.cold or orders.listing)
        if fills_cache and tree.id != unpatched.id:  # a resumed run has had its baseline
            self.run(sandbox, unpatched, replace(orders, trace=False))
        try:
            completed = self._run_command(sandbox, tree, orders)
        except BuildError as error:
            return _unbuilt(error.failure), Coverage()
        if fills_cache and tree.id == unpatched.id:
            sandbox.keep()
        sessions = records.read_sessions(sandbox.collect("results"))
        for harness in self.harnesses:
            sessions += harness.sessions(sandbox, tree, orders, completed)
        sessions = sessions or list(written_sessions(sandbox, tree, self.command.directory))
        report = records.report_of(sessions, completed)
        if orders.seed != FIRST_SEED and _lost_parameters(orders, report):
            return self.run(sandbox, tree, replace(orders, seed=FIRST_SEED))
        return report, self._coverage(sandbox, tree, report) if orders.trace else Coverage()

    def lay_out(self, sandbox: Sandbox, tree: Tree) -> None:
        """Reset the sandbox to this tree, with whatever is installed or built from it."""
        try:
            self._lay_out(sandbox, tree, cold=False)
        except BuildError:  # the tests report it
            sandbox.reset(tree)

    def execute(self, sandbox: Sandbox, tree: Tree, command: Command, timeout: float) -> Completed:
        """Run another command as the project's own is run."""
        orders = Orders(timeout, timeout, FIRST_SEED)
        own = [f"{k}={v}" for k, v in command.env.items() if self.command.env.get(k) != v]
        command = Command(("env", *own, *command.argv), command.directory)
        try:
            return replace(self, command=command)._run_command(sandbox, tree, orders)
        except BuildError as error:
            self.lay_out(sandbox, tree)
            return Completed(1, error.failure.message, seconds=0)

    def probe(
        self, sandbox: Sandbox, tree: Tree, code: str, timeout: float, like: str = ""
    ) -> Completed:
        """Run a script in the language of the file `like`, or else in the likeliest."""
        own = (
            harness
            for harness, each in zip(self.harnesses, self.suffixes, strict=False)
            if like.endswith(each)
        )
        try:
            self._lay_out(sandbox, tree, cold=False)
        except BuildError as error:
            return Completed(1, error.failure.message, seconds=0)
        sandbox.put(_FOLDERS_FOR_RECORDS)  # the script may well run tests
        return next(own, self.harnesses[0]).probe(sandbox, tree, code, timeout)

    def syntax_errors(self, sandbox: Sandbox, tree: Tree, paths: Sequence[str]) -> dict[str, str]:
        return _merged(harness.syntax_errors(sandbox, tree, paths) for harness in self.harnesses)

    def stand_ins(
        self, sandbox: Sandbox, tree: Tree, orders: Orders, paths: Sequence[str]
    ) -> dict[str, str]:
        """Run the tests, and name the file that they load in the place of any of these."""

        def run() -> None:
            with suppress(BuildError):
                self._run_command(sandbox, tree, replace(orders, sought=tuple(paths)))

        return _merged(harness.stand_ins(sandbox, tree, paths, run) for harness in self.harnesses)

    def missing_dependency(self, failure: Failure) -> str | None:
        return next(filter(None, (h.missing_dependency(failure) for h in self.harnesses)), None)

    def missing_variable(self, failure: Failure) -> str | None:
        return next(filter(None, (h.missing_variable(failure) for h in self.harnesses)), None)

    def _lay_out(self, sandbox: Sandbox, tree: Tree, cold: bool) -> None:
        for harness in self.harnesses:
            harness.build(sandbox, tree, cold)
        sandbox.reset(tree, cold)
        for harness in self.harnesses:
            harness.lay_out(sandbox, tree)

    def _run_command(self, sandbox: Sandbox, tree: Tree, orders: Orders) -> Completed:
        self._lay_out(sandbox, tree, orders.cold)
        sandbox.put(_FOLDERS_FOR_RECORDS)
        env = _merged(harness.attach(sandbox, tree, orders) for harness in self.harnesses)
        argv = [self.project.inside(sandbox, word) for word in self.command.argv]
        start = sandbox.serve if orders.warm else sandbox.run
        return start(argv, timeout=orders.timeout, cwd=self.command.directory, env=env)

    def _coverage(self, sandbox: Sandbox, tree: Tree, report: Report) -> Coverage:
        others = (harness.coverage(sandbox, tree, report) for harness in self.harnesses)
        parts = [recorded_coverage(sandbox, report), *others]
        return Coverage(
            failing=_merged(part.failing for part in parts),
            passing=_merged(part.passing for part in parts),
            ran=_merged(part.ran for part in parts),
        )


def _merged(parts: Iterable[Mapping[str, T]]) -> dict[str, T]:
    return {key: value for part in parts for key, value in part.items()}


def _lost_parameters(orders: Orders, report: Report) -> bool:
    """Cases that are drawn from a set are numbered in its order, which changes with the seed."""
    chosen = orders.selection.ids if orders.selection and report.complete else ()
    return any("[" in check and check not in report.results for check in chosen)


def _unbuilt(failure: Failure) -> Report:
    failures = {failure.name: failure}
    return Report(dict.fromkeys(failures, Status.FAILED), failures, exit_status=1, complete=False)
