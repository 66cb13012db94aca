"""pytest: pairs each traceback with the node id that the summary gives it."""

import re
from collections import defaultdict, deque
from collections.abc import Container, Iterator
from itertools import islice
from typing import NamedTuple

from fixit.core.checks import Category, Failure
from fixit.languages.logs.format import LogFormat
from fixit.languages.logs.text import (
    NUMBER,
    PATH,
    Trace,
    before,
    first,
    frame,
    lines,
    once_each,
    pick,
    sections,
    slashed,
)
from fixit.languages.python.logs.pytest_ids import failure_of, own_frame, title_of
from fixit.languages.python.logs.pytest_junit import read_case
from fixit.languages.python.logs.pytest_traceback import CAPTURED, error_type_of, read_entry
from fixit.languages.python.logs.traceback import in_project

_TOTALS = r"(?:\d+ (?:passed|failed|errors?|skipped|deselected|x\w+)|no tests ran)\b.* in [\d.]+ ?s"
_PARTS = (
    "test session starts|FAILURES|ERRORS|PASSES|XFAILURES|XPASSES|warnings summary.*|slowest .*"
    "|(?:short|rerun) test summary info|tests coverage"
)
_BANNER = rf"=+ ({_PARTS}|{_TOTALS}.*) =+ *$|({_TOTALS}.*)"
# Old versions drop the rule on either side of a long title. `_ _ _` separates frames.
_HEADING = r"(?:[_―]+ (?!_ )(.+?) [_―]+| ((?:ERROR \w+ |[Tt]est)(?=.{66})\S.*?)(?: _)?)$"
_LISTED = r"(?:(FAIL)(?:ED)?|(ERROR)|SUBFAIL(?:ED)?(?: ?[\[(].*?[\])])?) ([^\s\[(].*)"
_PROGRESS = (
    r"(?P<id>[^\s:]+::\S.*?) (?:<- \S+ )?(?P<word>FAILED|ERROR)(?: +\[.{3,15}\])? *$"
    r"|(?:\[gw\d+\] (?:\[.{3,15}\] )?)?(?P<word2>FAILED|ERROR) (?P<id2>[^\s:]+\.\w+::\S.*?) *$"
)
_ONE_LINE = rf"(?P<file>{PATH}):(?P<line>{NUMBER}): (?P<message>.+)"
_ROOT = r"rootdir: ([^,\n]+)"
_CONFTEST = r"\w+ while loading conftest '(.+)'\.$"


class _Entry(NamedTuple):
    """A traceback under its title, or a line of the summary."""

    is_error: bool
    title: str
    trace: Trace
    node: str = ""


def _read(text: str) -> list[Failure]:
    if root := first(_ROOT, text):
        text = text.replace(f'File "{root[1]}/', 'File "')
    parts = list(_parts(text))
    tracebacks = [entry for part in parts for entry in _tracebacks(*part)]
    titles = {entry.title for entry in tracebacks}
    summary = list(_summary(parts, titles))
    listed = summary or list(_progress(parts, titles))
    return once_each([*_paired(listed, tracebacks, bool(summary)), *_broken_conftests(text)])


def _parts(text: str) -> Iterator[tuple[str, str]]:
    """Each banner's title and text, leaving out the sessions that tests themselves ran."""
    yield "", before(_BANNER, text)
    depth, outer, previous = 0, "", ""
    for banner, body in sections(_BANNER, text):
        title = banner[1] or banner[2]
        if title == "test session starts" and (depth or outer) and first(CAPTURED, previous):
            depth += 1
        elif depth and re.match(_TOTALS, title):
            depth -= 1
            title = outer
        if not depth:
            outer = title if title in ("FAILURES", "ERRORS", "PASSES") else ""
            yield title, body
        previous = body


def _tracebacks(part: str, text: str) -> Iterator[_Entry]:
    # Plugins print failures as they happen, among all else that tests print.
    if part not in ("FAILURES", "ERRORS", "test session starts", ""):
        return
    if part == "FAILURES" and not first(_HEADING, text):
        for match in lines(rf"(?!E |[A-Z]+  ){_ONE_LINE}", text):
            message = match["message"]
            yield _Entry(False, "", Trace(error_type_of(message), message, [frame(match)]))
    for heading, body in sections(_HEADING, text):
        title, trace = heading[1] or heading[2], read_entry(body)
        if part in ("FAILURES", "ERRORS") or (trace.frames and first("E  ", body)):
            yield _titled(title, trace)


def _titled(title: str, trace: Trace) -> _Entry:
    error = re.match(r"ERROR (?:at \w+ of|(collecting)) (.+)", title)
    if error and error[1]:
        return _Entry(True, slashed(error[2]), trace, slashed(error[2]))
    title = error[2] if error else title.removeprefix("[doctest] ")
    subtest = re.match(r"([\w.]+(?:\[.*?\])?) [\[(].*[\])]$", title)
    return _Entry(bool(error), subtest[1] if subtest else title, trace)


def _summary(parts: list[tuple[str, str]], titles: Container[str]) -> Iterator[_Entry]:
    for part, text in parts:
        for match in lines(_LISTED, text if part == "short test summary info" else ""):
            entry = _listed(bool(match[2]), match[3].rstrip(), titles)
            if re.match(r"[^\s:]+$|[^:]+::|[^:]+\.py$", entry.node):
                yield entry


def _progress(parts: list[tuple[str, str]], titles: Container[str]) -> Iterator[_Entry]:
    """With no summary, as when a run is cut short, `-v` still names what failed."""
    for part, text in parts:
        for match in lines(_PROGRESS, text if part in ("test session starts", "") else ""):
            is_error = "ERROR" in (match["word"], match["word2"])
            yield _listed(is_error, match["id"] or match["id2"], titles)


def _listed(is_error: bool, line: str, titles: Container[str]) -> _Entry:
    """A dash separates the node id from the message, but either may hold dashes too."""
    ids = [line[: dash.start()] for dash in re.finditer(r" - |$", line)][:20]
    whole = (each for each in ids if "[" not in each or each.endswith("]"))
    node = next((each for each in ids if title_of(each) in titles), None) or next(whole, line)
    message = line[len(node) + 3 :]
    return _Entry(is_error, title_of(node), Trace(error_type_of(message), message), node)


def _paired(listed: list[_Entry], tracebacks: list[_Entry], summed_up: bool) -> Iterator[Failure]:
    """Both lists are in one order, which settles the titles that plugins invent."""
    titles = {(entry.is_error, entry.title) for entry in listed}
    waiting: defaultdict[tuple[bool, str | None], deque[_Entry]] = defaultdict(deque)
    for entry in tracebacks:
        title = entry.title if (entry.is_error, entry.title) in titles else None
        waiting[entry.is_error, title].append(entry)
    for entry in listed:
        queue = waiting[entry.is_error, entry.title] or waiting[entry.is_error, None]
        yield failure_of(entry.node, _take(queue, entry.node).trace if queue else entry.trace)
    for (_, title), queue in waiting.items():
        for entry in queue:
            if (entry.trace.frames or not listed) and not (title and summed_up):
                yield failure_of(entry.node or _rebuilt_id(entry), entry.trace)


def _take(queue: deque[_Entry], node: str) -> _Entry:
    """Tests in several files may share a title."""
    file = node.partition("::")[0]
    namesakes = (each for each in islice(queue, 20) if each.title == title_of(node))
    entry = next((each for each in namesakes if own_frame(each.trace, file, "")), queue[0])
    queue.remove(entry)
    return entry


def _rebuilt_id(entry: _Entry) -> str:
    names, bracket, parameters = entry.title.partition("[")
    at = own_frame(entry.trace, "", names.rpartition(".")[2])
    at = at or pick(entry.trace.frames, in_project)
    if not entry.title and at:
        return f"{at.file}::{entry.trace.error_type}"
    test = names.replace(".", "::") + bracket + parameters
    return f"{at.file}::{test}" if at and not at.file.endswith("conftest.py") else test


def _broken_conftests(text: str) -> Iterator[Failure]:
    for heading, body in sections(_CONFTEST, text):
        trace = read_entry(before(r"(?!E|\s|.*:\d+: in )", body))
        at = own_frame(trace, heading[1], "")
        file = at.file if at else slashed(heading[1])
        yield trace.failure(file, at, file, hides="")


def _read_versions(text: str) -> Iterator[tuple[str, str]]:
    for match in lines(r"platform \w+ -- Python (\d[\w.]*)(?:\S*), pytest-([\w.]+)", text):
        yield from (("python", match[1]), ("pytest", match[2]))


PYTEST = LogFormat(
    Category.TEST,
    ("= FAILURES =", "= ERRORS =", "= short test summary", "FAILED", " loading conftest"),
    _read,
    signature=rf"=+ test session starts|(?:=+ )?{_TOTALS}",
    directory=_ROOT,
    totals=r"(?:=+ )?\d+ (?:failed|passed|errors?)\b.{0,200} in (\d{1,9})\.\d+ ?s",
    read_case=read_case,
    read_versions=_read_versions,
)
