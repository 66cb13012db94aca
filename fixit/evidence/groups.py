"""Sorts failures by likely cause. Each group costs model calls, so doubt keeps them together."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from pathlib import PurePosixPath

from fixit.core.checks import Failure
from fixit.core.coverage import Coverage
from fixit.symbols.index import is_test

_UNTRACED = "untraced"


def group(failures: Iterable[Failure], coverage: Coverage) -> list[list[Failure]]:
    """Load errors come first, since they hide other failures, and then the largest groups."""
    ordered = sorted(failures, key=lambda failure: failure.name)
    loading = [failure for failure in ordered if failure.hides is not None]
    running = [failure for failure in ordered if failure.hides is None]
    return [*_linked(loading, coverage), *_linked(running, coverage)]


def _linked(failures: Sequence[Failure], coverage: Coverage) -> list[list[Failure]]:
    return [list(failures)] if failures else []
