"""Which of the project's lines each test runs."""

from __future__ import annotations

import os
import sys
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from types import CodeType, FrameType
from typing import Any

from . import programs
from .orders import ORDERS, project_path

_TOOL = 4  # a slot that neither debuggers, coverage.py nor profilers reserve


class Tracer:
    """Python 3.11 and older call back on every line, so only chosen tests are traced there."""

    def __init__(self) -> None:
        self._seen: defaultdict[CodeType, set[int]] = defaultdict(set)
        self._previous: Any = None
        self.is_paused = False

    def start(self) -> None:
        self._previous = sys.gettrace()
        threading.settrace(self._on_call)
        sys.settrace(self._on_call)

    def stop(self) -> dict[str, str]:
        sys.settrace(self._previous)
        threading.settrace(self._previous)
        return self._drain()

    def _on_call(self, frame: FrameType, _event: str, _argument: object) -> Any:
        is_wanted = project_path(frame.f_code.co_filename) and not self.is_paused
        return self._enter(frame) if is_wanted else None

    def _enter(self, _frame: FrameType) -> Any:
        return self._on_line

    def _on_line(self, frame: FrameType, event: str, _argument: object) -> Any:
        if event == "line":
            self._seen[frame.f_code].add(frame.f_lineno)
        return self._on_line

    def _drain(self) -> dict[str, str]:
        """Each file's lines as the bits of a hexadecimal number."""
        seen, self._seen = self._seen, defaultdict(set)
        masks: defaultdict[str, int] = defaultdict(int)
        for code, lines in list(seen.items()):
            masks[project_path(code.co_filename) or ""] |= sum(1 << n for n in tuple(lines) if n)
        for path, mask in programs.collect():
            masks[path] |= mask
        return {path: f"{mask:x}" for path, mask in masks.items()}


class MonitoringTracer(Tracer):
    """Each line reports once a test and then runs at full speed; other code is never watched."""

    def __init__(self, monitoring: Any) -> None:
        super().__init__()
        self._monitoring = monitoring
        monitoring.use_tool_id(_TOOL, "fixit")
        monitoring.register_callback(_TOOL, monitoring.events.PY_START, self._on_first_call)
        monitoring.register_callback(_TOOL, monitoring.events.LINE, self._on_first_hit)
        monitoring.set_events(_TOOL, monitoring.events.PY_START)

    def start(self) -> None:
        self._drain()

    def stop(self) -> dict[str, str]:
        return self._drain()

    def _on_first_call(self, code: CodeType, _offset: int) -> Any:
        if project_path(code.co_filename):
            self._monitoring.set_local_events(_TOOL, code, self._monitoring.events.LINE)
        return self._monitoring.DISABLE

    def _on_first_hit(self, code: CodeType, line: int) -> Any:
        if self.is_paused:
            return None
        self._seen[code].add(line)
        return self._monitoring.DISABLE

    def _drain(self) -> dict[str, str]:
        # Off and on again re-arms the lines. `restart_events` would re-arm all of pytest too.
        for code in list(self._seen):
            self._monitoring.set_local_events(_TOOL, code, 0)
            self._monitoring.set_local_events(_TOOL, code, self._monitoring.events.LINE)
        return super()._drain()


class Watcher(Tracer):
    """Notes calls in the place of lines."""

    def start(self) -> None:
        from .calls import Calls

        self.calls = Calls()
        super().start()

    def _enter(self, frame: FrameType) -> Any:
        return self.calls.enter(frame)


@contextmanager
def paused() -> Iterator[None]:
    """What runs only to print a failure runs in no passing test, and would look guilty."""
    active = tracer() or Tracer()
    before, active.is_paused = active.is_paused, True
    try:
        yield
    finally:
        active.is_paused = before


def watched_calls() -> list[dict[str, Any]]:
    calls = getattr(tracer(), "calls", None)
    return calls.latest() if calls else []


@lru_cache(maxsize=None)
def tracer() -> Tracer | None:
    if ORDERS["watch"]:
        return Watcher()
    monitoring = getattr(sys, "monitoring", None)
    can_monitor = monitoring and not monitoring.get_tool(_TOOL)
    if not (ORDERS["trace"] and (can_monitor or ORDERS["selection"])):
        return None
    os.environ[programs.LISTENER] = str(os.getpid())
    return MonitoringTracer(monitoring) if can_monitor else Tracer()
