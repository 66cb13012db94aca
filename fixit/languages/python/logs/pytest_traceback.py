"""One failure as pytest prints it, in any `--tb` style."""

import re

from fixit.core.checks import Frame
from fixit.languages.logs.text import NUMBER, PATH, Match, Trace, after, before, first, frame, lines
from fixit.languages.python.logs.traceback import CHAIN, EXCEPTION, FILE_LINE, START, read_traceback

CAPTURED = r"-+ Captured .* -+$"
_PLACE = (
    rf"(?!E |>)(?P<file>{PATH}):(?P<line>{NUMBER})"
    r"(?:: in (?P<function>\S+)|: (?P<type>[A-Za-z_][\w.]*)|:) *$"
)
_REQUESTER = rf"file (?P<file>.+), line (?P<line>{NUMBER})$"  # of a fixture that does not exist
_DEFINITION = r"[> ] +(?:async )?def (\w+)"


def read_entry(text: str) -> Trace:
    text = after(CHAIN, before(CAPTURED, text))
    places = list(lines(_PLACE, text))
    if not places and first(rf"{START}| +{FILE_LINE}", text):
        return read_traceback(text)
    marked = "\n".join(match[1] for match in lines(r"E(?: {1,3}|$)(.*)", text))
    frames = [
        *(frame(match) for match in lines(_REQUESTER, text)),
        *map(_frame, places, [0, *(place.end() for place in places)]),
        *_syntax_error(marked),
    ]
    error_type = (places and places[-1]["type"]) or error_type_of(marked)
    return Trace(error_type, marked or re.sub(r"\A\s*\[gw\d+\].*", "", text), frames)


def error_type_of(message: str) -> str | None:
    message = message.lstrip()
    if message.startswith("assert "):
        return "AssertionError"
    if message.startswith('File "'):
        return read_traceback(f"  {message}").error_type
    raised = re.match(EXCEPTION, message.partition("\n")[0])
    return raised["type"] if raised else None


def _frame(place: Match, start: int) -> Frame:
    """The long style shows a function's source above its place, instead of its name."""
    found = frame(place)
    defined = None if found.function else first(_DEFINITION, place.string[start : place.start()])
    return Frame(found.file, found.line, defined[1]) if defined else found


def _syntax_error(marked: str) -> list[Frame]:
    place = re.match(rf"\s*{FILE_LINE}", marked)
    return [frame(place)] if place else []
