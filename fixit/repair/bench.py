"""Runs the tests on any tree, once: a run that the journal holds is never repeated."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import Self, TypeVar

from msgspec import structs

from fixit.core.checks import CheckId, Failure, Report, Status
from fixit.core.coverage import Coverage
from fixit.core.events import Confined, Probed, Purpose, Started, Tested
from fixit.core.settings import Settings
from fixit.core.trees import Tree
from fixit.languages.combined import Runner
from fixit.languages.runner import FIRST_SEED, Orders, Selection
from fixit.repair.explain import explained
from fixit.repair.other_checks import check_id, is_step, with_steps, without_broken_steps
from fixit.repair.pool import WIDTH, Pool
from fixit.runs.journal import Journal
from fixit.sandbox.base import Sandbox, Spec

T = TypeVar("T")

# A patch that hangs is cut off at this many times what the unpatched tests took, plus the slack.
_PATIENCE, _SLACK_SECONDS = 5, 30
_SECONDS_A_TEST = 2
_PROBE_SECONDS = 30
_PROBE_OUTPUT = 4000
_DETAILS_KEPT = 20


class Bench:
    def __init__(self, runner: Runner, spec: Spec, start: Started, journal: Journal) -> None:
        """`spec` holds what the user has granted. The runner's loan is added to it."""
        self.runner, self._steps, settings = runner, start.command.checks, start.settings
        self._spec, self._journal = spec, journal
        self._pool = Pool(settings.sandbox, runner.loan.added_to(spec))
        self.kind = self._pool.kind
        journal.record(Confined(self.kind))
        self._workers = ThreadPoolExecutor(WIDTH)
        self._test_timeout = settings.test_timeout
        self._timeout = max(settings.max_minutes * 60, settings.test_timeout)
        self._coverage: dict[str, Coverage] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.stop()
        self._workers.shutdown(cancel_futures=True)
        self._pool.close()

    def baseline(self, tree: Tree) -> Report:
        report = self._test(tree, Purpose.BASELINE, self._orders(0, trace=True))
        if stronger := self.runner.with_more_access(report):
            self.runner = stronger
            self._pool.close()
            self._pool = Pool(self.kind, stronger.loan.added_to(self._spec))
            report = self._test(tree, Purpose.BASELINE, self._orders(1, trace=True))
        report = without_broken_steps(report)
        skipped = report.having(Status.SKIPPED)
        self._steps = tuple(step for step in self._steps if check_id(step) not in skipped)
        if report.complete and all(failure.hides is None for failure in report.failures.values()):
            self._tighten_limits(report)  # otherwise the suite's real time is still unknown
        return report

    def run(self, tree: Tree, chosen: Selection | None, purpose: Purpose, seed: int = 0) -> Report:
        # What fails outside any test, such as a coverage threshold, shows only in a whole run.
        chosen = None if chosen and "" in chosen.prefixes else chosen
        return self._test(tree, purpose, self._orders(seed, chosen))

    def screen(self, tree: Tree, chosen: Selection) -> Report:
        """A trial that is not recorded, and stops at the first failure."""
        orders = replace(self._orders(0, chosen), stop_early=True, test_timeout=3)
        with self._pool.any() as sandbox:
            return self._run_tests(sandbox, tree, orders)

    def prove(self, tree: Tree, seed: int = 0, excused: Iterable[CheckId] = ()) -> Report:
        """The user's whole command, in a sandbox that has run nothing else."""
        orders = replace(self._orders(seed), cold=True, excused=tuple(excused))
        return self._test(tree, Purpose.PROOF, orders)

    def coverage(self, tree: Tree, chosen: Selection) -> Coverage:
        """From the baseline where that was traced, and otherwise from running the chosen tests."""
        if not self._coverage.get(tree.id, Coverage()).failing:
            self._coverage = {tree.id: self.trace(tree, chosen)}
        return self._coverage[tree.id]

    def trace(self, tree: Tree, chosen: Selection) -> Coverage:
        with self._pool.any() as sandbox:
            return self.runner.run(sandbox, tree, self._orders(0, chosen, trace=True))[1]

    def stand_ins(self, tree: Tree, chosen: Selection, paths: Sequence[str]) -> dict[str, str]:
        """It takes a run only for files that the failing tests' coverage does not show."""
        footprints = self._coverage.get(tree.id, Coverage()).failing.values()
        if not (unseen := [p for p in paths if not any(p in each for each in footprints)]):
            return {}
        with self._pool.any() as sandbox:
            return self.runner.stand_ins(sandbox, tree, self._orders(0, chosen), unseen)

    def syntax_errors(self, tree: Tree, paths: Sequence[str]) -> dict[str, str]:
        with self._pool.any() as sandbox:
            return self.runner.syntax_errors(sandbox, tree, [p for p in paths if p in tree.entries])

    def probe(self, tree: Tree, code: str) -> str:
        def run() -> Probed:
            with self._pool.any(with_grants=False) as sandbox:
                done = self.runner.probe(sandbox, tree, code, _PROBE_SECONDS)
            limit = f"[stopped by the {done.stopped_by} limit]" if done.stopped_by else ""
            ending = limit or (f"[exit status {done.exit_status}]" if done.exit_status else "")
            return Probed(code, done.output[-_PROBE_OUTPUT:] + ending)

        return self._journal.step(step_key("probe", tree.id, code), run).output

    def in_background(self, work: Callable[[], T]) -> Future[T]:
        return self._workers.submit(work)

    def _tighten_limits(self, baseline: Report) -> None:
        hung = sum(failure.error_type == "Timeout" for failure in baseline.failures.values())
        patience = _PATIENCE * max(0, baseline.seconds - hung * self._test_timeout) + _SLACK_SECONDS
        if self._test_timeout <= Settings().test_timeout:  # whoever raised it has slow tests
            self._test_timeout = min(self._test_timeout, patience)
        # Tests that fail early take longer once they pass.
        self._timeout = (
            patience + self._test_timeout * (1 + hung) + len(baseline.failures) * _SECONDS_A_TEST
        )

    def _orders(self, seed: int, chosen: Selection | None = None, trace: bool = False) -> Orders:
        return Orders(self._timeout, self._test_timeout, FIRST_SEED + seed, chosen, trace)

    def _test(self, tree: Tree, purpose: Purpose, orders: Orders) -> Report:
        def run() -> Tested:
            with self._pool.fresh() if orders.cold else self._pool.any() as sandbox:
                report = self._run_tests(sandbox, tree, orders)
                chosen = orders.selection
                steps = [s for s in self._steps if not chosen or check_id(s) in chosen.ids]
                report = with_steps(report, steps, self.runner, sandbox, tree)
            return Tested(purpose, tree.id, _for_the_record(report, purpose))

        key = step_key(purpose, tree.id, orders.selection, orders.seed, orders.excused)
        return self._journal.step(key, run).report

    def _run_tests(self, sandbox: Sandbox, tree: Tree, orders: Orders) -> Report:
        if orders.selection and all(map(is_step, orders.selection.ids)):
            return Report({}, {}, exit_status=0, complete=True)
        report, coverage = self.runner.run(sandbox, tree, orders)
        if orders.trace:
            self._coverage = {tree.id: coverage}
        return explained(report, sandbox.root, self.runner.command.directory)


def _for_the_record(report: Report, purpose: Purpose) -> Report:
    """Most runs matter for their results alone, and a journal of whole reports would be huge."""
    if purpose in (Purpose.BASELINE, Purpose.PROOF):
        return report
    failures = {
        check: failure if n < _DETAILS_KEPT else Failure(check, hides=failure.hides)
        for n, (check, failure) in enumerate(report.failures.items())
    }
    return structs.replace(report, failures=failures, output="", test_files=())


def selecting(failures: Iterable[Failure], first: Iterable[str] = ()) -> Selection:
    """The tests behind these failures, after any that have to run first."""
    failures = list(failures)
    ids = dict.fromkeys([*first, *(failure.name for failure in failures)])
    return Selection(tuple(ids), tuple(f.hides for f in failures if f.hides is not None))


def step_key(name: str, *parts: object) -> str:
    return f"{name}:{hashlib.sha256(ascii(parts).encode()).hexdigest()[:20]}"
