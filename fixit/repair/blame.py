"""Finds the author's change that broke the failing tests, by running them on older trees."""

import difflib
from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import groupby

from fixit.core.checks import Failure, Report, Status
from fixit.core.events import Blamed, Purpose
from fixit.core.trees import Breakage, Change, Tree, as_diff
from fixit.repair import progress
from fixit.repair.bench import Bench, selecting
from fixit.repair.pollution import narrow
from fixit.symbols.index import is_test
from fixit.workspace.checkout import Checkout, Commit
from fixit.workspace.store import changes_between

_MOST_COMMITS = 64
_SECONDS = 45
_MOST_RUNS = 20
_LARGEST_FILE = 500_000
_LONGEST_DIFF = 6000


class _OutOfTime(Exception):
    pass


@dataclass(frozen=True)
class _Hunk:
    path: str
    span: slice  # of the lines that the file has now
    old_lines: list[bytes]


class Blame:
    def __init__(self, bench: Bench, checkout: Checkout, base: Tree, head: str) -> None:
        self._bench, self._checkout, self._base, self._head = bench, checkout, base, head
        self._tree_at = cache(self._build_tree_at)
        self._seconds, self._runs = 0.0, 0

    @cached_property
    def recent(self) -> tuple[Change, ...]:
        """Uncommitted work, or else the last commit."""
        trees = (self._tree_at(commit.id) for commit in self._checkout.history(self._head, 2))
        earlier = next((tree for tree in trees if tree.id != self._base.id), self._base)
        return changes_between(earlier, self._base)

    def search(self, failure: Failure) -> Blamed:
        commits = self._checkout.history(self._head, _MOST_COMMITS)
        try:
            age = self._newest_without(failure, commits)
            if age is None or not self._passes(failure, self._tree_at(commits[age].id)):
                return Blamed()  # the test is as new as its failure
        except _OutOfTime:
            return Blamed()
        good, bad = commits[age], commits[age - 1] if age else None
        hunks = self._guilty_hunks(failure, self._tree_at(good.id), bad)
        return Blamed(good.id, bad.id if bad else None, bad.message if bad else "", hunks)

    def breakage(self, blamed: Blamed) -> Breakage | None:
        if blamed.last_good is None:
            return None
        bad = self._tree_at(blamed.commit) if blamed.commit else self._base
        changes = changes_between(self._tree_at(blamed.last_good), bad)
        return Breakage(blamed.commit, blamed.message, changes, blamed.hunks)

    def _build_tree_at(self, commit: str) -> Tree:
        changes = self._checkout.changes_back_to(commit, self._base, self._head)
        return self._base.changed(changes) if changes else self._base

    def _newest_without(self, failure: Failure, commits: Sequence[Commit]) -> int | None:
        """Stride back in doubling steps, since most breaks are recent, and then bisect."""

        def is_clear(age: int) -> bool:
            tree = self._tree_at(commits[age].id)
            if tree.id == self._base.id:
                return False
            return self._run(failure, tree).results.get(failure.name) is not Status.FAILED

        ages = sorted({0, len(commits) - 1, *(2**n for n in range(6) if 2**n < len(commits))})
        if (clear := next(filter(is_clear, ages), None)) is None:
            return None
        first_unknown = ages[ages.index(clear) - 1] + 1 if clear else 0
        return bisect_left(range(clear), True, lo=first_unknown, key=is_clear)

    def _guilty_hunks(self, failure: Failure, good: Tree, bad: Commit | None) -> str:
        tree = self._tree_at(bad.id) if bad else self._base
        changes = changes_between(good, tree)
        # Undoing a new assertion passes any test, so the source comes under suspicion first.
        ordered = sorted(changes, key=lambda change: is_test(change.path))
        best = [hunk for change in ordered for hunk in _hunks(change)]

        def undoing_passes(hunks: Sequence[_Hunk]) -> bool:
            nonlocal best
            if passes := self._passes(failure, tree.changed(_undone(hunks, tree))):
                best = list(hunks)
            return passes

        with suppress(_OutOfTime):
            narrow(best, undoing_passes)
        as_made = (Change(c.path, c.after, c.before) for c in _undone(best, tree))
        return as_diff(as_made, limit=_LONGEST_DIFF)

    def _passes(self, failure: Failure, tree: Tree) -> bool:
        return progress.is_resolved(failure, self._run(failure, tree))

    def _run(self, failure: Failure, tree: Tree) -> Report:
        if self._seconds > _SECONDS or self._runs > _MOST_RUNS:
            raise _OutOfTime
        report = self._bench.run(tree, selecting([failure]), Purpose.BISECT)
        self._seconds += report.seconds
        self._runs += 1
        return report


def _hunks(change: Change) -> list[_Hunk]:
    if change.before is None or change.after is None or len(change.after) > _LARGEST_FILE:
        return []
    if b"\0" in change.before:
        return []
    old, new = change.before.splitlines(keepends=True), change.after.splitlines(keepends=True)
    groups = difflib.SequenceMatcher(None, old, new).get_grouped_opcodes(1)
    return [_Hunk(change.path, slice(g[0][3], g[-1][4]), old[g[0][1] : g[-1][2]]) for g in groups]


def _undone(hunks: Sequence[_Hunk], tree: Tree) -> list[Change]:
    changes = []
    for path, in_file in groupby(hunks, key=lambda hunk: hunk.path):
        lines = tree.read(path).splitlines(keepends=True)
        for hunk in reversed(list(in_file)):
            lines[hunk.span] = hunk.old_lines
        changes.append(Change(path, tree.read(path), b"".join(lines)))
    return changes
