"""Maven's Surefire and Failsafe."""

import re
from collections.abc import Iterator

from fixit.core.checks import Category, Failure, Frame
from fixit.languages.java.logs.stack import own_frame, read_case, read_exception
from fixit.languages.logs.format import LogFormat
from fixit.languages.logs.text import NUMBER, Trace, before, first, lines, sections

_LEVEL = r"(?:\[(?:INFO|WARNING|ERROR)\] )?"
_TOTALS = rf"{_LEVEL}Tests run: \d+, Failures: "
_HEADING = (
    rf"{_TOTALS}.*?(?: in (?P<owner>\S+))?$"
    rf"|{_LEVEL}(?P<test>\S.*?)(?: --)? +Time elapsed: [\d.,]+ \w+ +<<< (?:FAILURE|ERROR)!"
)
_END = r"\[(?:INFO|WARNING|ERROR)\]|Running \S+$|Results ?:"
_SUMMARY = rf"{_LEVEL}(Failed tests|Tests in error|Failures|Errors|Flakes|Flaked tests): *"
_LISTED = (
    rf"{_LEVEL} {{0,2}}(?:\S+ on instance )?"
    r"(?P<name>[\w$\[\]]+\([\w.$]+\)|(?P<owner>[\w.$]+)[.>][\w$.\[\]]+)"
    rf"(?:\([\w.$]*\))?(?::(?P<line>{NUMBER})\S*)?(?::? (?P<why>.*))?$"
)


def _read(text: str) -> list[Failure]:
    flaky = "".join(body for title, body in _summaries(text) if title.startswith("Flak"))
    failures = {each.name: each for each in _detailed(text) if each.name not in flaky.split()}
    return list(failures.values()) or list(_listed(text))


def _detailed(text: str) -> Iterator[Failure]:
    running = ""
    for heading, body in sections(_HEADING, text):
        if not heading["test"]:
            running = heading["owner"] or ""
            continue
        owner, test = _split(heading["test"], running)
        trace = read_exception(before(_END, body))
        name = f"{owner}.{test}" if owner and test == heading["test"] else heading["test"]
        yield trace.failure(name, own_frame(trace, owner, test))


def _split(name: str, running: str) -> tuple[str, str]:
    """The class and the method, from `method(Class)`, `Class.method` or a bare method."""
    if old := re.fullmatch(r"(.+)\(((?:\w+\.)+[\w$]+|[\w$]*Test[\w$]*)\)", name):
        return old[2], old[1]
    if new := re.fullmatch(r"((?:\w+\.)*[A-Z][\w$]*)(?:\.(.+))?", name):
        return new[1], new[2] or ""
    return running, name


def _summaries(text: str) -> Iterator[tuple[str, str]]:
    for title, body in sections(_SUMMARY, text if first(_TOTALS, text) else ""):
        yield title[1], before(_TOTALS, body)


def _listed(text: str) -> Iterator[Failure]:
    """With `-q`, and in old versions, the stacks go to files and only the summary is printed."""
    for title, body in _summaries(text):
        for match in lines(_LISTED, "" if title.startswith("Flak") else body):
            file = f"{(match['owner'] or '').rpartition('.')[2]}.java"
            at = Frame(file, int(match["line"])) if match["line"] and match["owner"] else None
            yield Trace(None, match["why"] or "").failure(match["name"], at)


SUREFIRE = LogFormat(
    Category.TEST, ("FAIL", "<<< ERROR!"), _read, signature=_TOTALS, read_case=read_case
)
