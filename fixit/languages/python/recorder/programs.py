"""Adds the lines that a Python program runs to those of the test that started it.

It imports only what is built in, because a test may check what its program loads.
"""

from __future__ import annotations

import atexit
import sys
from io import FileIO
from os import environ, getpid, remove  # bound now, since tests mock them

from .orders import EXCHANGE, project_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import CodeType, FrameType
    from typing import Any

LISTENER = "FIXIT_TRACED_BY"  # the process whose tests are being traced
_TEXT = "utf-8", "surrogateescape"
_TOOL = 3  # not the slot of the tests' own tracer, which an xdist worker needs too


def trace() -> None:
    masks: dict[str, int] = {}
    monitoring = getattr(sys, "monitoring", None)

    def note(code: CodeType, line: int) -> Any:
        if path := project_path(code.co_filename):
            masks[path] = masks.get(path, 0) | 1 << line
        return monitoring and monitoring.DISABLE

    def follow(frame: FrameType, event: str, _argument: object) -> Any:
        if event == "line":
            note(frame.f_code, frame.f_lineno or 0)
        return follow if project_path(frame.f_code.co_filename) else None

    if monitoring:
        monitoring.use_tool_id(_TOOL, "fixit")
        monitoring.register_callback(_TOOL, monitoring.events.LINE, note)
        monitoring.set_events(_TOOL, monitoring.events.LINE)
    else:
        sys.settrace(follow)
    atexit.register(_leave, masks, _file(environ[LISTENER]))


def collect() -> Iterator[tuple[str, int]]:
    """Each file's lines, from the programs that have ended since the last call."""
    try:
        with FileIO(file := _file(str(getpid()))) as left:
            rows = left.read().decode(*_TEXT).split("\0")[:-1]
        remove(file)
    except OSError:  # there were none
        return
    for mask, _, path in (row.partition(" ") for row in rows):
        yield path, int(mask, 16)


def _leave(masks: dict[str, int], file: str) -> None:
    rows = "".join(f"{mask:x} {path}\0" for path, mask in list(masks.items()))
    try:
        with FileIO(file, "a") as left:
            left.write(rows.encode(*_TEXT))
    except OSError:  # the test took its rights away, and its output must stay as it is
        pass


def _file(listener: str) -> str:
    return f"{EXCHANGE}/programs/{listener}"
