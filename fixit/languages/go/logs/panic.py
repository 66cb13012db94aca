"""Panics, and the stack of the goroutine that raised them."""

import re
from collections.abc import Iterator

from fixit.core.checks import Category, Failure, Frame
from fixit.languages.logs.format import LogFormat
from fixit.languages.logs.text import NUMBER, Trace, before, first, frame, lines, pick

_PANIC = r"(?:panic|fatal error): "
_GOROUTINE = r"goroutine \d+ .*\]:$"
_FRAME = rf"(?P<function>\S+)\(.*\)\n\s+(?P<file>\S.*\.go):(?P<line>{NUMBER})"


def read_panic(text: str) -> Trace | None:
    start = first(_PANIC, text)
    if not start or not first(_GOROUTINE, text):
        return None
    text = text[start.start() :]
    message = before(_GOROUTINE, text)
    stacks = text[len(message) :].strip()
    # A timeout is raised by a timer, so the test is in one of the other goroutines.
    stack = stacks if "test timed out" in message else stacks.partition("\n\n")[0]
    return Trace("panic", message, [frame(match) for match in lines(_FRAME, stack)][::-1])


def _in_project(place: Frame) -> bool:
    return not re.search(r"/pkg/mod/|/src/(?:runtime|internal|testing|reflect|sync)/", place.file)


def _read(text: str) -> Iterator[Failure]:
    trace = read_panic(text)
    if trace and (at := pick(trace.frames[::-1], _in_project)):
        yield trace.failure(f"{at.file}::panic", at, hides="")


CRASH = LogFormat(Category.BUILD, ("goroutine ",), _read, last_resort=True)
