"""Gradle's test task."""

import re
from collections.abc import Iterator

from fixit.core.checks import Category, Failure
from fixit.languages.java.logs.stack import own_frame, read_exception
from fixit.languages.logs.format import LogFormat
from fixit.languages.logs.text import NUMBER, first, frame, sections

_HEADING = r"(?P<name>[^\s>][^>\n]* > .+|(?:\w+\.)+[A-Z][\w$]*\.\S+) FAILED *$"
_SHORT = rf" {{4}}\S+ at (?P<file>[^\s:]+):(?P<line>{NUMBER})$"


def _read(text: str) -> Iterator[Failure]:
    for heading, body in sections(_HEADING, text):
        # Lines of stderr can cut in before the exception, which is indented.
        indented = re.match(r"(?:\n.*){0,4}?((?:\n {4}.*)(?:\n(?: {4}|\t).*|\n(?=\n {4}))*)", body)
        details = indented[1] if indented else ""
        trace, short = read_exception(details), first(_SHORT, details)
        name = heading["name"]
        path = name.split(" > ") if " > " in name else name.rsplit(".", 1)
        at = frame(short) if short else own_frame(trace, path[0], path[-1].rpartition(".")[2])
        yield trace.failure(name, at)


GRADLE = LogFormat(Category.TEST, ("FAIL",), _read)
