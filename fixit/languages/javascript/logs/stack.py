"""V8 errors and their stacks."""

import re
from collections.abc import Iterator

from fixit.core.checks import Category, Failure, Frame
from fixit.languages.logs.format import LogFormat, ReportedCase
from fixit.languages.logs.text import (
    NUMBER,
    Trace,
    before,
    first,
    frame,
    lines,
    pick,
    same_file,
    slashed,
)

SOURCE = r"\.(?:[cm]?[jt]sx?|vue|svelte|coffee)"
_PLACE = rf"(?:file://)?(?P<file>[^()\n]{{1,400}}?):(?P<line>{NUMBER})(?::\d+)?"
_FRAME = (
    rf"[ \t]*(?:at (?:async )?|\u276f )"
    rf"(?P<function>[^\n]{{1,200}}?(?= \()|\S+(?= \S+$))?(?: \(| |){_PLACE}"
    r"\)?(?: \{)?$"
)
_ERROR = r"\s*(?:Uncaught )?\[?(\w*(?:Error|Exception))(?: \[\w+\])?(?::|\]|\n|$)"


def in_project(place: Frame) -> bool:
    return "node_modules/" not in place.file and not place.file.startswith(("node:", "internal/"))


def looks_like_test(place: Frame) -> bool:
    return in_project(place) and bool(re.search(r"(?:\b|_)(?:tests?|specs?)(?:\b|_)", place.file))


def read_error(text: str) -> Trace:
    stack = before(r" *(?:Caused by:|\[cause\]:)", text)
    frames = [frame(match) for match in lines(_FRAME, stack)]
    named = re.match(_ERROR, text)
    return Trace(named[1] if named else None, before(_FRAME, text), frames[::-1])


def own_frame(trace: Trace, file: str) -> Frame | None:
    # A timeout's stack is where the test was declared, inside the calls that declare its suites.
    frames = trace.frames[::-1] if re.search(r"[Tt]imeout", trace.message[:200]) else trace.frames
    return pick(frames, lambda place: same_file(place.file, file) and in_project(place))


def _is_source(path: str) -> bool:
    return bool(re.search(f"{SOURCE}$", path))


def _read_case(case: ReportedCase) -> Failure | None:
    trace = read_error(case.trace)
    file = next(filter(_is_source, (case.file, case.suite, case.classname)), "")
    if not file and not any(_is_source(place.file) for place in trace.frames):
        return None
    at = own_frame(trace, file) if file else pick(trace.frames, looks_like_test, in_project)
    group = "" if case.classname in (file, case.name) else case.classname
    path = slashed(file) or (at.file if at else "")
    name = "::".join(filter(None, (path, f"{group} {case.name}".strip())))
    return trace.failure(name, at, file)


def _read_crash(text: str) -> Iterator[Failure]:
    """Node prints the line that threw, a caret under it, and the error."""
    if thrown := first(rf"{_PLACE}\n.*\n[ \t]*\^+\n\n?(?=.*(?:Error|Exception))", text):
        trace = read_error(before(r"Node\.js v", thrown.string[thrown.end() :]))
        at = pick([frame(thrown), *trace.frames[::-1]], in_project) or frame(thrown)
        yield trace.failure(f"{at.file}::{trace.error_type or 'Error'}", at, hides="")


CRASH = LogFormat(Category.BUILD, (), _read_crash, last_resort=True, read_case=_read_case)
