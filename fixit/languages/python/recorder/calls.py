"""The calls that a test makes into the project: when, with what, and with what result.

This is slow, so it happens in a run of a few failing tests that decides nothing.
"""

from __future__ import annotations

import threading
from collections import Counter
from inspect import CO_GENERATOR, CO_VARARGS, CO_VARKEYWORDS
from types import CodeType, FrameType
from typing import Any

from .orders import project_path
from .values import brief, joined, named

_MOST_DESCRIBED = 100  # calls of one function in one step of the test
_MOST_KEPT = 4  # calls of one function, each of which ran other lines
_ROOM = 160  # characters, after which no further argument is written


class Calls:
    def __init__(self) -> None:
        self._test: FrameType | None = None  # the outermost frame in the project
        self._step = 0
        self._described: Counter[CodeType] = Counter()
        self._calls: dict[CodeType, dict[frozenset[int], dict[str, Any]]] = {}

    def latest(self) -> list[dict[str, Any]]:
        return [call for calls in list(self._calls.values()) for call in list(calls.values())]

    def enter(self, frame: FrameType) -> Any:
        """Returns the frame's trace function."""
        code = frame.f_code
        if self._test is None and threading.current_thread() is threading.main_thread():
            self._test = frame
        self._described[code] += 1
        is_wanted = self._described[code] <= _MOST_DESCRIBED or frame is self._test
        return self._follow(frame) if is_wanted else None

    def _follow(self, frame: FrameType) -> Any:
        code, arguments, lines, raised = frame.f_code, _arguments(frame), set(), ""

        def on_event(frame: FrameType, event: str, value: Any) -> Any:
            nonlocal raised
            if event == "line":
                raised = ""
                lines.add(frame.f_lineno or 0)
                if frame is self._test:
                    self._step += 1
                    self._described.clear()
            elif event == "exception":
                raised = f"raised {brief(value[0])}"
            elif event == "return":
                verb = "yielded" if code.co_flags & CO_GENERATOR else "returned"
                self._keep(code, frozenset(lines), arguments, raised or f"{verb} {brief(value)}")
                self._test = None if frame is self._test else self._test
            return on_event

        return on_event

    def _keep(self, code: CodeType, lines: frozenset[int], arguments: str, outcome: str) -> None:
        calls = self._calls.setdefault(code, {})
        calls.pop(lines, None)
        calls[lines] = {
            "file": project_path(code.co_filename),
            "function": code.co_name,
            "lines": sorted(lines),
            "step": self._step,
            "arguments": arguments,
            "outcome": outcome,
        }
        for oldest in list(calls)[:-_MOST_KEPT]:
            calls.pop(oldest, None)


def _arguments(frame: FrameType) -> str:
    code, held = frame.f_code, frame.f_locals
    starred = bool(code.co_flags & CO_VARARGS) + bool(code.co_flags & CO_VARKEYWORDS)
    names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount + starred]
    shown = [name for name in names if name in held and name not in ("self", "cls")]
    return joined((f"{name}={named(name, held[name])}" for name in shown), _ROOM)
