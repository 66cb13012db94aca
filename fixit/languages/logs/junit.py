"""JUnit XML, in the dialects that test runners write."""

import re
from collections.abc import Iterable, Iterator
from typing import BinaryIO
from xml.parsers import expat

from fixit.core.checks import Status
from fixit.core.errors import UsageError
from fixit.languages.logs.format import ReportedCase

LONGEST_TAG = 16 << 20
LONGEST_TRACE = 1 << 18
DEEPEST = 200
SNIFFED = 8000  # the characters that `is_report` looks at

_BLOCK = 1 << 20
_RETRIED = ("flakyFailure", "flakyError")
_NOT_RUN = ("notrun", "disabled", "skipped")
_START = r"(?:[^<\n]*\n){0,5}\s*+(?:<[?!][^>]*>[\s\]>]*+)*+<(?:testsuites?|testrun)[\s>/]"
# Prologues, and the control characters that runners let through although XML forbids them.
_UNWANTED = (
    r"<\?xml[^<>]*>|<!DOCTYPE[^<>\[]*>|[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
    r"|(?:&#27;|&?#x1[bB];?)(?:\[[\d;]*m)?|&#(?:[0-8]|x0*[0-8]);"
)


def is_report(start: str) -> bool:
    return re.match(_START, start[:SNIFFED]) is not None


def read_file(file: BinaryIO) -> Iterator[ReportedCase]:
    # Blocks end with a line, so that none cuts through what `_UNWANTED` takes out.
    blocks = iter(lambda: b"".join(file.readlines(_BLOCK)), b"")
    return read_cases(block.decode("utf-8-sig", "replace") for block in blocks)


def read_cases(blocks: Iterable[str], passing: bool = True) -> Iterator[ReportedCase]:
    """Without `passing`, only those that failed. Raises UsageError for broken XML."""
    reader = _Reader(passing)
    # Inside a root of our own, several reports can follow each other, and declaring an entity
    # is a syntax error, so none can ever be expanded.
    reader.feed("<reports>")
    for block in blocks:
        yield from reader.feed(re.sub(_UNWANTED, "", block))
    yield from reader.feed("</reports>", final=True)


def _unreadable(why: str) -> UsageError:
    return UsageError(
        f"The JUnit report cannot be read: {why}.",
        "Pass the whole report as the runner wrote it, or the job's log.",
    )


class _Reader:
    """Holds only the open elements and one trace, however large the report."""

    def __init__(self, passing: bool) -> None:
        self._passing = passing
        self._parser = expat.ParserCreate("utf-8")
        self._parser.buffer_text = True
        self._parser.StartElementHandler = self._open
        self._parser.EndElementHandler = self._close
        self._parser.CharacterDataHandler = self._text
        self._fed = 0
        self._path: list[dict[str, str]] = []
        self._problem: dict[str, str] = {}  # the open case's first <failure> or <error>
        self._status = Status.PASSED
        self._trace = ""
        self._output = ""
        self._inside = ""
        self._cases: list[ReportedCase] = []

    def feed(self, text: str, final: bool = False) -> list[ReportedCase]:
        data = text.encode(errors="replace")
        self._fed += len(data)
        try:
            self._parser.Parse(data, final)
        except expat.ExpatError as error:
            raise _unreadable("it is cut off" if final else str(error)) from error
        if self._fed - self._parser.CurrentByteIndex > LONGEST_TAG:
            raise _unreadable(f"one tag is longer than {LONGEST_TAG >> 20} MB")
        cases, self._cases = self._cases, []
        return cases

    def _open(self, tag: str, attributes: dict[str, str]) -> None:
        if len(self._path) > DEEPEST:
            raise _unreadable(f"it nests deeper than {DEEPEST} elements")
        self._path.append({key: value[:LONGEST_TRACE] for key, value in attributes.items()})
        if tag == "testcase":
            self._problem, self._trace, self._output = {}, "", ""
            self._status = Status.SKIPPED if attributes.get("status") in _NOT_RUN else Status.PASSED
        elif tag == "skipped" and self._status is Status.PASSED:
            self._status = Status.SKIPPED
        elif tag in ("failure", "error", *_RETRIED) and not self._problem:
            self._problem, self._inside = {"type": "", "message": "", **self._path[-1]}, "problem"
        elif tag == "system-err" or (tag == "system-out" and self._passing):
            self._inside = "output"
        if tag in ("failure", "error"):
            self._status = Status.FAILED

    def _text(self, text: str) -> None:
        if self._inside == "problem" and len(self._trace) < LONGEST_TRACE:
            self._trace += text
        elif self._inside == "output" and len(self._output) < LONGEST_TRACE:
            self._output += text

    def _close(self, tag: str) -> None:
        case, self._inside = self._path.pop(), ""
        if tag == "testcase" and (self._passing or self._status is Status.FAILED):
            self._cases.append(self._reported(case, self._path[-1]))

    def _reported(self, case: dict[str, str], suite: dict[str, str]) -> ReportedCase:
        message = self._problem.get("message", "")
        return ReportedCase(
            name=case.get("name", ""),
            classname=case.get("classname", ""),
            suite=suite.get("name", ""),
            file=case.get("file") or suite.get("file", ""),
            error_type=self._problem.get("type", ""),
            message=message,
            trace=self._trace if self._trace.strip() else message or self._output,
            output=self._output,
            status=self._status,
            retried=self._status is Status.PASSED and bool(self._problem),
        )
