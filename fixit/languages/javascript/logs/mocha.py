"""Mocha."""

import re
from collections.abc import Iterator
from itertools import islice

from fixit.core.checks import Category, Failure
from fixit.languages.javascript.logs.stack import (
    SOURCE,
    in_project,
    looks_like_test,
    own_frame,
    read_error,
)
from fixit.languages.logs.format import LogFormat
from fixit.languages.logs.text import before, numbered, pick, sections

_SUMMARY = r" *\d+ passing \(\d+\w+\)"
_TITLE = r" {0,2}\d+\)(?: |$)((?:.*\n){0,20}?.*):$"


def _read(text: str) -> Iterator[Failure]:
    for count, report in sections(r" *(\d{1,9}) failing$", text):
        entries = sections(_TITLE, before(_SUMMARY, report))
        yield from numbered(
            _failure(" ".join(title[1].split()), body.partition("\n\n\n\n")[0])
            for title, body in islice(entries, int(count[1]))
        )


def _read_load_error(text: str) -> Iterator[Failure]:
    for _, body in sections(r" ?Exception during run: ", text):
        trace = read_error(body)
        at = pick(trace.frames, looks_like_test, in_project)
        yield trace.failure(at.file if at else "Exception during run", at, hides="")


def _failure(name: str, body: str) -> Failure:
    trace = read_error(body)
    # A timeout has no stack but names the file, and generated tests are often titled by theirs.
    in_message = re.search(rf"resolves\. \((.+{SOURCE})\)", trace.message)
    if named := in_message or re.search(rf"(?<!\S)((?:test|spec)s?/\S+{SOURCE}) ", name):
        return trace.failure(name, own_frame(trace, named[1]), named[1])
    return trace.failure(name, pick(trace.frames, looks_like_test, in_project))


MOCHA = LogFormat(Category.TEST, (" failing",), _read, signature=_SUMMARY)
MOCHA_LOADER = LogFormat(Category.TEST, (), _read_load_error)
