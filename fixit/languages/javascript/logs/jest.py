"""Jest."""

import re
from collections.abc import Iterator

from fixit.core.checks import Category, Failure
from fixit.languages.javascript.logs.stack import own_frame, read_error
from fixit.languages.logs.format import LogFormat
from fixit.languages.logs.text import before, first, sections, slashed

_SUMMARY = r"Test Suites: .*total"
_FILE = r" ?(PASS|FAIL) +(?:[^\s>]+ +){0,3}?([^\s>]+\.\w+)(?: \([^()\n]*\))? *$"
_END = rf"{_SUMMARY}|Summary of all failing|Snapshot Summary|-+\|-+\||={{5}}"
_TITLE = r" {0,2}● (.+)"
_BARE_TITLE = r"(\S.*)(?=\n {4}\w*Error)"  # as jest-light-runner prints it
_NOT_A_TEST = r"Console$|Cannot log after|(?:Validation|Deprecation) Warning|process\.exit called"


def _read(text: str) -> Iterator[Failure]:
    for heading, report in sections(_FILE, text):
        if heading[1] == "FAIL":
            yield from _failures(slashed(heading[2]), before(_END, report))


def _failures(file: str, report: str) -> Iterator[Failure]:
    for heading, body in sections(_TITLE if first(_TITLE, report) else _BARE_TITLE, report):
        title, trace = heading[1].strip(), read_error(body)
        if not re.match(_NOT_A_TEST, title):
            hides = file if title == "Test suite failed to run" else None
            yield trace.failure(f"{file}::{title}", own_frame(trace, file), file, hides)


JEST = LogFormat(Category.TEST, ("FAIL",), _read, signature=_SUMMARY)
