"""unittest, and the runners that are built on it, such as Django's."""

import re
from collections.abc import Iterator

from fixit.core.checks import Category, Failure, Frame
from fixit.languages.logs.format import LogFormat, ReportedCase
from fixit.languages.logs.text import Trace, before, first, frame, lines, once_each, pick, sections
from fixit.languages.python.logs.traceback import FILE_LINE, START, in_project, read_traceback

_HEADING = r"={70}\n+(?P<kind>FAIL|ERROR|UNEXPECTED SUCCESS)(?: \[[\d.]+s\])?: (?P<name>.+)"
_SUMMARY = r"Ran \d+ tests? in [\d.]+s"
_END = rf"(?:-{{70}}\n+)?{_SUMMARY}|Std(?:out|err):$|-+ >> begin captured"
_NOT_LOADED = (
    r"(\S+) \(unittest\.loader\.(?:_FailedTest|ModuleImportFailure)|setUp(?:Class|Module) \((.+)\)"
)


def _read(text: str) -> list[Failure]:
    return once_each(_failures(text))


def _failures(text: str) -> Iterator[Failure]:
    for heading, body in sections(_HEADING, text):
        name, body = heading["name"].strip(), before(_END, body)
        details = re.split(r"\n-{70}(?=\n)", body, maxsplit=1)[-1]
        trace = _trace(details) if details.strip() else Trace(None, heading["kind"].capitalize())
        yield _failure(name, trace)


def _trace(details: str) -> Trace:
    if "\nFailed example:" in details:
        places = [frame(match) for match in lines(FILE_LINE, details)]
        return Trace("AssertionError", details[details.find("\nFailed example:") :], places[:1])
    # The loader wraps the traceback that matters in an ImportError of its own.
    wrapped = first(rf"ImportError: Failed to import test module.*\n{START}", details)
    return read_traceback(details[wrapped.end() :] if wrapped else details)


def _failure(name: str, trace: Trace) -> Failure:
    hidden = re.match(_NOT_LOADED, name)
    words = re.findall(r"\w+", name.partition(")")[0])

    def in_test_module(place: Frame) -> bool:
        return place.file.rpartition("/")[2].removesuffix(".py") in words

    def in_test(place: Frame) -> bool:
        return place.function in words and (in_project(place) or in_test_module(place))

    at = pick(trace.frames, in_test, lambda f: in_test_module(f) and in_project(f), in_project)
    return trace.failure(name, at, hides=hidden and (hidden[1] or hidden[2]))


def _read_case(case: ReportedCase) -> Failure | None:
    if not first(START, case.trace):
        return None
    return _failure(f"{case.name} ({case.classname})", _trace(case.trace))


UNITTEST = LogFormat(
    Category.TEST,
    ("=" * 70,),
    _read,
    signature=_SUMMARY,
    totals=r"Ran \d+ tests? in (\d{1,9})\.\d+s\s+.*",
    read_case=_read_case,
)
