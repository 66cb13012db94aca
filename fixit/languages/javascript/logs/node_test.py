"""node:test's spec reporter, and TAP as it and other runners write it."""

import re
from collections.abc import Iterator

from fixit.core.checks import Category, Failure, Frame
from fixit.languages.javascript.logs.stack import in_project, looks_like_test, own_frame, read_error
from fixit.languages.logs.format import LogFormat
from fixit.languages.logs.text import (
    NUMBER,
    Trace,
    before,
    first,
    numbered,
    pick,
    sections,
    slashed,
)

_RESULT = r"(?P<indent> {0,40})not ok \d+ (?:- )?(?P<title>.+)"
_SPEC = rf"(?:test at (?P<place>.+:{NUMBER}:\d+)\n)?✖ (?P<title>.+?)(?: \([\d.]+ms\))?$"
_PARENT = r"\d+ subtests? failed|test did not finish before its parent"


def _read(text: str) -> Iterator[Failure]:
    # Titles are printed without their suites, so only the place tells a namesake from a rerun.
    failures = list(_read_tap(text)) or _read_spec(text)
    return numbered({(each.name, each.file, each.line): each for each in failures}.values())


def _read_tap(text: str) -> Iterator[Failure]:
    for result, body in sections(_RESULT, text):
        details = before(rf"{result['indent']}  \.\.\.$|(?!{result['indent']}  |$)", body)
        if not re.search(r" # (?i:todo|skip)", result["title"]):
            yield from _failure(result["title"], _field("location", details), _tap_error(details))


def _read_spec(text: str) -> Iterator[Failure]:
    for _, report in sections("✖ failing tests:$", text):
        for result, body in sections(_SPEC, before(r"(?!test at |✖)\S", report)):
            yield from _failure(result["title"], result["place"], read_error(before(r"\S", body)))


def _field(key: str, details: str) -> str:
    """A scalar of the YAML under a result, on its key's line or in a block below it."""
    found = first(rf"( +){key}: (?:[|>]-?((?:\n\1 .*|\n *$)*)|(.*))", details)
    return (found[2] or found[3] or "").strip("'\"") if found else ""


def _tap_error(details: str) -> Trace:
    stack = re.sub(r"\n *(?:at )?", "\nat ", _field("stack", details))
    message = _field("error", details) or details
    return Trace(_field("name", details) or None, message, read_error(stack).frames)


def _failure(title: str, declared: str | None, trace: Trace) -> Iterator[Failure]:
    if re.match(rf"\s*'?(?:{_PARENT})", trace.message):
        return
    place = re.fullmatch(rf"(?:file://)?(.+):({NUMBER}):\d+", declared or "")
    if not place:
        yield trace.failure(title, pick(trace.frames, looks_like_test, in_project))
        return
    file = slashed(place[1])
    at = own_frame(trace, file) or Frame(file, int(place[2]))
    whole_file = file.endswith(slashed(title))
    yield trace.failure(title, at, hides="" if whole_file else None)


NODE_TEST = LogFormat(
    Category.TEST, ("not ok ", " failing"), _read, signature=r"(?:#|\u2139) (?:tests|pass) +\d+$"
)
