"""Runs the tests on any tree, once: a run that the journal holds is never repeated."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import Self, TypeVar

from msgspec import structs

from fixit.core.checks import CheckId, Failure, Report, Status
from fixit.core.command import Command
from fixit.core.coverage import Coverage, Footprint
from fixit.core.events import Confined, Purpose, Started, Tested
from fixit.core.text import digest
from fixit.core.trees import Tree
from fixit.languages.running.orders import Orders, Selection
from fixit.languages.running.runner import Runner
from fixit.repair.explain import explained, with_mentions
from fixit.repair.other_checks import check_id, is_step, with_steps, without_broken_steps
from fixit.repair.patience import Patience
from fixit.repair.pool import WIDTH, Pool
from fixit.repair.tracks import Tracks
from fixit.repair.warmth import Control, Warmth
from fixit.runs.journal import Journal
from fixit.sandbox.base import Sandbox, Spec

T = TypeVar("T")

_DETAILS_KEPT = 20


class Bench:
    def __init__(self, runner: Runner, spec: Spec, start: Started, journal: Journal) -> None:
        """`spec` holds what the user has granted. The runner's loan is added to it."""
        self.runner, self._steps, settings = runner, start.command.checks, start.settings
        self._spec, self.journal = spec, journal
        self.pool = Pool(settings.sandbox, runner.loan.added_to(spec))
        self.kind = self.pool.kind
        journal.record(Confined(self.kind))
        self._workers = ThreadPoolExecutor(WIDTH)
        self.patience = Patience(settings)
        self._tracks = Tracks(runner.project.tree, Coverage())
        self._traced: tuple[str, Selection] | None = None
        self._ran: dict[str, tuple[Selection, Footprint]] = {}  # by tree, from `nearby`
        self.warmth = Warmth(self._run_warm)
        self.suite_seconds = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.pool.stop()
        self._workers.shutdown(cancel_futures=True)
        self.pool.close()

    def baseline(self, tree: Tree, tests: Sequence[CheckId] = ()) -> Report:
        """The whole command, or only these tests."""
        chosen = Selection((*tests, *map(check_id, self._steps))) if tests else None
        report = self._test(tree, Purpose.BASELINE, self.patience.orders(chosen, trace=True))
        if stronger := self.runner.with_more_access(report):
            self.runner = stronger
            self.pool.close()
            self.pool = Pool(self.kind, stronger.loan.added_to(self._spec))
            report = self._test(tree, Purpose.BASELINE, self.patience.orders(chosen, 1, trace=True))
        report, self.suite_seconds = without_broken_steps(report), report.seconds
        skipped = report.having(Status.SKIPPED)
        self._steps = tuple(step for step in self._steps if check_id(step) not in skipped)
        if not tests:
            self.patience.learn_from(report)
        return report

    def listing(self, tree: Tree) -> Report:
        orders = replace(self.patience.orders(Selection(prefixes=("",))), listing=True)
        return self._test(tree, Purpose.LISTING, orders)

    def run(self, tree: Tree, chosen: Selection | None, purpose: Purpose, seed: int = 0) -> Report:
        # What fails outside any test, such as a coverage threshold, shows only in a whole run.
        chosen = None if chosen and "" in chosen.prefixes else chosen
        orders = self.patience.orders(chosen, seed)
        if chosen and not seed:  # forks share a seed, so reruns are always cold
            return self._test(tree, purpose, orders, warm=self.warmth.for_trial)
        report = self._test(tree, purpose, orders)
        if chosen and not self.warmth.control and tree.id == self.runner.project.tree.id:
            self.warmth.control = Control(tree, chosen, report)
        return report

    def again(self, tree: Tree, chosen: Selection, attempt: int) -> Report:
        """One of several trials with the same seed."""
        key = step_key("again", tree.id, chosen, attempt)
        orders = self.patience.orders(chosen)
        return self._test(tree, Purpose.RERUN, orders, self.warmth.for_trial, key)

    def nearby(self, tree: Tree, repaired: Selection, most: int) -> Report:
        """The repaired tests and those that run the changed lines, as far as the first failure."""
        chosen = replace(repaired, ids=(*repaired.ids, *self.covering(tree, most)))
        orders = replace(self.patience.orders(chosen, trace=True), stop_early=True)
        key = step_key("nearby", tree.id, repaired)
        return self._test(tree, Purpose.TRIAL, orders, lambda: bool(self.warmth.agrees), key)

    def covering(self, tree: Tree, most: int) -> tuple[CheckId, ...]:
        return self._tracks.covering(tree, most)

    def lines_run(self, tree: Tree, repaired: Selection) -> Footprint:
        """By `nearby`, unless that was before a crash, or more was repaired than expected."""
        chosen, ran = self._ran.get(tree.id, (Selection(), {}))
        return ran if {*repaired.ids} <= {*chosen.ids} else self._trace(tree, repaired).ran

    def unrecorded(self, tree: Tree, orders: Orders) -> Report:
        with self.pool.any(warm=orders.warm) as sandbox:
            return self._run_tests(sandbox, tree, orders)

    def warm_up(self) -> None:
        """After the reruns that are waiting, and only if no patch has come by then."""
        self.in_background(self.warmth.while_idle)

    def prove(self, tree: Tree, seed: int = 0, excused: Iterable[CheckId] = ()) -> Report:
        """The user's whole command, in a sandbox that has run nothing else."""
        orders = replace(self.patience.orders(seed=seed), cold=True, excused=tuple(excused))
        return self._test(tree, Purpose.PROOF, orders)

    def coverage(self, tree: Tree, chosen: Selection) -> Coverage:
        """From the baseline where that was traced, and otherwise from running the chosen tests."""
        if not (self.known_coverage(tree).failing or self._traced == (tree.id, chosen)):
            self._tracks, self._traced = Tracks(tree, self._trace(tree, chosen)), (tree.id, chosen)
        return self._tracks.coverage

    @property
    def commands(self) -> list[Command]:
        """The whole command, and the job's other steps that work here."""
        return [self.runner.command, *self._steps]

    def in_background(self, work: Callable[[], T]) -> Future[T]:
        return self._workers.submit(work)

    def known_coverage(self, tree: Tree) -> Coverage:
        return self._tracks.coverage if self._tracks.tree.id == tree.id else Coverage()

    def _trace(self, tree: Tree, chosen: Selection) -> Coverage:
        if not self.runner.can_trace:
            return Coverage()
        with self.pool.any() as sandbox:
            return self.runner.run(sandbox, tree, self.patience.orders(chosen, trace=True))[1]

    def _run_warm(self, tree: Tree, chosen: Selection) -> Report | None:
        if not (self.runner.can_stay_warm and self.pool.can_serve):
            return None
        return self.unrecorded(tree, replace(self.patience.orders(chosen), warm=True))

    def _test(
        self,
        tree: Tree,
        purpose: Purpose,
        orders: Orders,
        warm: Callable[[], bool] = lambda: False,
        key: str = "",
    ) -> Report:
        def run() -> Tested:
            final = replace(orders, warm=warm())
            with self.pool.fresh() if orders.cold else self.pool.any(warm=final.warm) as sandbox:
                report = self._run_tests(sandbox, tree, final)
                chosen = orders.selection
                steps = [s for s in self._steps if not chosen or check_id(s) in chosen.ids]
                report = with_steps(report, steps, self.runner, sandbox, tree)
            return Tested(purpose, tree.id, _for_the_record(report, purpose))

        key = key or step_key(purpose, tree.id, orders.selection, orders.seed, orders.excused)
        return self.journal.step(key, run).report

    def _run_tests(self, sandbox: Sandbox, tree: Tree, orders: Orders) -> Report:
        if orders.selection and not orders.listing and all(map(is_step, orders.selection.ids)):
            return Report({}, {}, exit_status=0, complete=True)
        report, coverage = self.runner.run(sandbox, tree, orders)
        if orders.trace and orders.stop_early and orders.selection:
            self._ran[tree.id] = orders.selection, coverage.ran
        elif orders.trace:
            self._tracks = Tracks(tree, coverage)
        place = sandbox.root, self.runner.command.directory
        return with_mentions(explained(report, *place), tree, *place)


def _for_the_record(report: Report, purpose: Purpose) -> Report:
    """Most runs matter for their results alone, and a journal of whole reports would be huge."""
    if purpose in (Purpose.BASELINE, Purpose.LISTING, Purpose.PROOF):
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
    return f"{name}:{digest(parts)}"
