"""A suite that took long in CI is run whole only once, for the proof."""

from dataclasses import dataclass

from msgspec.structs import replace

from fixit.core.checks import Category, CheckId, Report, Status
from fixit.core.events import Log, Purpose
from fixit.core.trees import Tree
from fixit.languages.running.orders import Selection
from fixit.repair.bench import Bench
from fixit.repair.logged import match_names
from fixit.repair.other_checks import without_broken_steps
from fixit.repair.state import State
from fixit.repair.tracks import neighbours

_LONG_SECONDS = 120


@dataclass(frozen=True)
class LongSuite:
    bench: Bench
    base: State  # its report has the log's failures and their neighbours
    tests: tuple[CheckId, ...]  # all of them
    skipped_in_ci: int

    @classmethod
    def sample(cls, bench: Bench, tree: Tree, log: Log | None) -> "LongSuite | None":
        """None unless each failure in the log happens again without the rest of the suite."""
        if not (log and log.category is Category.TEST and log.seconds >= _LONG_SECONDS):
            return None
        listing = bench.listing(tree)
        matches = match_names(log.failures, listing.results).values()
        if listing.failures or not (listing.complete and matches and all(matches)):
            return None
        named = {check for checks in matches for check in checks}
        wanted = named.union(neighbours(named, listing.results))
        report = bench.baseline(tree, [check for check in listing.results if check in wanted])
        if not report.complete or any(report.failed.isdisjoint(checks) for checks in matches):
            return None
        # The listing has loaded every test module, and with them all the project's own hooks.
        files, hooks = listing.test_files, listing.intrusions + report.intrusions
        report = replace(report, seconds=log.seconds, test_files=files, intrusions=hooks)
        return cls(bench, State(tree, report), tuple(listing.results), log.skipped)

    def widened(self, proof: Report) -> Report:
        """The base's report, with each test that failed, vanished or was skipped in the proof."""
        known, passed = self.base.report, proof.passed
        others = [check for check in self.tests if check not in known.results]
        results = dict.fromkeys(others, Status.PASSED) | known.results
        if not (doubtful := tuple(check for check in others if check not in passed)):
            return replace(known, results=results)
        more = self.bench.run(self.base.tree, Selection(doubtful), Purpose.RERUN, seed=1)
        # Alone, a test may fail or skip itself for want of those before it. Only skips that CI
        # had as many of are believed.
        skipped = proof.having(Status.SKIPPED)
        believed = (
            skipped & more.having(Status.SKIPPED) if len(skipped) <= self.skipped_in_ci else set()
        )
        if not believed.union(more.passed).issuperset(doubtful):
            return without_broken_steps(self.bench.run(self.base.tree, None, Purpose.BASELINE))
        return replace(known, results=results | more.results)
