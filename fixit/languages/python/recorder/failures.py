"""Describes an exception as a failure: its type, message, frames and the values in them."""

from __future__ import annotations

import os
import re
import reprlib
import sys
import traceback
from types import FrameType, FunctionType, MethodType, ModuleType
from typing import Any

from .orders import EXCHANGE, ORDERS, project_path, shown_path
from .tracing import paused, watched_calls
from .values import HIDDEN, is_secret

_LONGEST_MESSAGE = 4000
_MOST_FRAMES = 40
_MOST_VALUES = 12
_FRAMES_WITH_VALUES = 4
_MACHINERY = (
    "/_pytest/",
    "/pluggy/",
    "/unittest/",
    "/importlib/",
    "<frozen importlib",
    "<frozen runpy",
    EXCHANGE + "/",
)
_ADVICE = re.compile(r"\n *Use -v to get (more|the full) diff|, use -vv to show")

_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = 120
_brief.maxlevel = 3
_last_address: list[object] = []


def watch_connections() -> None:
    """A refused connection does not say where it was going, and triage needs the port."""

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "socket.connect":
            _last_address[:] = [arguments[1]]

    if ORDERS["trace"]:
        sys.addaudithook(note)


@paused()
def describe(
    error: BaseException, test_file: str | None, test_name: str = "", captured: str = ""
) -> dict[str, Any]:
    stack = _stack(error)
    with_values = [f for f, _ in stack if project_path(f.f_code.co_filename)][-_FRAMES_WITH_VALUES:]
    frames = [_frame(frame, line, frame in with_values) for frame, line in stack]
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        frames.append({"file": shown_path(error.filename), "line": error.lineno})
    own = [frame for frame in frames if frame["file"] == test_file]
    body = [frame for frame in own if frame.get("function") == test_name] or own
    return {
        "file": test_file,
        "line": body[0]["line"] if body else None,
        "error_type": type(error).__name__,
        "message": shorten(_message(error)),
        "frames": frames,
        "calls": watched_calls(),
        "logged": shorten(f"{captured}\n{_stderr_of(error)}".strip()),
    }


def shorten(text: str) -> str:
    half = _LONGEST_MESSAGE // 2
    return text if len(text) <= _LONGEST_MESSAGE else f"{text[:half]}\n[...]\n{text[-half:]}"


def _stderr_of(error: BaseException) -> str:
    """A program that failed says why there, and its exception does not."""
    written = vars(error).get("stderr")
    return os.fsdecode(written) if isinstance(written, (str, bytes)) else ""


def _chain(error: BaseException | None) -> list[BaseException]:
    chain: list[BaseException] = []
    while error is not None and len(chain) < 4 and not any(error is seen for seen in chain):
        chain.append(error)
        implicit = None if error.__suppress_context__ else error.__context__
        grouped = type(error).__name__.endswith("ExceptionGroup")
        error = error.exceptions[0] if grouped else error.__cause__ or implicit  # type: ignore[attr-defined]
    return chain


def _message(error: BaseException) -> str:
    first, *causes = ("".join(traceback.format_exception_only(type(e), e)) for e in _chain(error))
    if isinstance(error, SyntaxError):  # Python puts what is wrong last
        first = f"{error.msg}\n" + first.rpartition(type(error).__name__)[0]
    else:
        first = first.partition(type(error).__name__)[2].lstrip(":")
    lines = [_ADVICE.sub("", first).strip(), *(f"Caused by {cause.strip()}" for cause in causes)]
    if any(isinstance(link, ConnectionRefusedError) for link in _chain(error)):
        lines += [f"The connection was to {address}" for address in _last_address]
    return "\n".join(lines)


def _stack(error: BaseException) -> list[tuple[FrameType, int]]:
    """The frames of the error and then of its causes, each once, so recursion stays short."""
    frames: dict[tuple[str, int], tuple[FrameType, int]] = {}
    for link in _chain(error):
        for frame, line in traceback.walk_tb(link.__traceback__):
            filename = frame.f_code.co_filename
            if project_path(filename) or not any(part in filename for part in _MACHINERY):
                frames.setdefault((filename, line), (frame, line or 0))
    stack, half = list(frames.values()), _MOST_FRAMES // 2
    return stack if len(stack) <= _MOST_FRAMES else stack[:half] + stack[-half:]


def _frame(frame: FrameType, line: int, with_values: bool) -> dict[str, Any]:
    code = frame.f_code
    described = {"file": shown_path(code.co_filename), "line": line, "function": code.co_name}
    if with_values and ORDERS["trace"] and code.co_name != "<module>":
        described["values"] = _values(frame)
    return described


def _values(frame: FrameType) -> dict[str, str]:
    dull = (ModuleType, FunctionType, MethodType, type)
    named = [(n, v) for n, v in frame.f_locals.items() if str(n).isidentifier()]
    telling = ((n, v) for n, v in named[:_MOST_VALUES] if not issubclass(type(v), dull))
    shown = ((n, HIDDEN if is_secret(n, v) else _brief.repr(v)) for n, v in telling)
    return {name: text for name, text in shown if " at 0x" not in text}
