"""Decides whether trials may run in a warm process. It has to agree with a cold one first."""

import threading
from collections.abc import Callable
from dataclasses import dataclass

from fixit.core.checks import Report
from fixit.core.trees import Tree
from fixit.languages.running.orders import Selection


@dataclass(frozen=True)
class Control:
    """A cold run of the failing tests on the unpatched tree."""

    tree: Tree
    chosen: Selection
    report: Report


class Warmth:
    def __init__(self, run_warm: Callable[[Tree, Selection], Report | None]) -> None:
        """`run_warm` gives None where no process can stay warm."""
        self._run_warm = run_warm
        self._lock = threading.Lock()
        self._trials = 0
        self.control: Control | None = None
        self.agrees: bool | None = None

    def for_trial(self) -> bool:
        """Warming up costs one cold run, so a first trial that would wait for it goes without."""
        with self._lock:
            self._trials += 1
            return self._check() if self._trials > 1 else bool(self.agrees)

    def while_idle(self) -> None:
        with self._lock:
            if not self._trials:
                self._check()

    def _check(self) -> bool:
        if self.agrees is None and (control := self.control):
            warm = self._run_warm(control.tree, control.chosen)
            self.agrees = warm is not None and _gist(warm) == _gist(control.report)
        return bool(self.agrees)


def _gist(report: Report) -> object:
    first = next(iter(report.failures.values()), None)
    return report.results, report.complete, first and (first.error_type, first.line)
