"""What became of a candidate."""

from collections.abc import Sequence
from dataclasses import dataclass

from fixit.core.checks import CheckId, Failure, Report
from fixit.core.events import Verdict
from fixit.core.trees import Tree
from fixit.repair.state import State


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    reason: str
    failures: tuple[Failure, ...] = ()
    tree: Tree | None = None
    state: State | None = None  # for a candidate that may be built on


def failures_of(checks: Sequence[CheckId], report: Report) -> tuple[Failure, ...]:
    return tuple(report.failures[check] for check in checks if check in report.failures)
