"""The interpreter's own tracebacks."""

import re
from collections.abc import Iterator

from fixit.core.checks import Category, Failure, Frame
from fixit.languages.logs.format import LogFormat
from fixit.languages.logs.text import NUMBER, Trace, after, before, first, frame, lines, pick

CHAIN = r"(?:During handling of the above exception|The above exception was the direct cause).*"
START = r"(?: *\+ Exception Group )?Traceback \(most recent call last\):"
FILE_LINE = rf'File "(?P<file>[^"\n]+)", line (?P<line>{NUMBER})(?:, in (?P<function>.+))?'
EXCEPTION = r"(?P<type>(?:[\w<>]+\.)*+[A-Za-z_]\w*+)(?::(?: |$)|$)"
_LIBRARY = r"(?:site|dist)-packages/|/lib(?:64)?/(?:python|pypy)[\d.]*/|/Lib/(?!test/)|^<|venv/bin/"


def in_project(place: Frame) -> bool:
    return not re.search(_LIBRARY, place.file)


def read_traceback(text: str) -> Trace:
    """The exception that ended a chain, or a group with its members in the message."""
    text = after(CHAIN, text)
    if group := first(r" *\+ Exception Group Traceback.*", text):
        text = re.sub(r"\n  \| ?", "\n", group.string[group.end() :])
    top = first(rf" +{FILE_LINE}", text)
    stack = text[top.start() :] if top else text
    raised = first(EXCEPTION, stack)
    frames = [frame(match) for match in lines(rf" +{FILE_LINE}", before(EXCEPTION, stack))]
    if not raised:
        return Trace(None, text, frames)
    return Trace(raised["type"], stack[raised.start() :], frames)


def _read(text: str) -> Iterator[Failure]:
    # A script with a syntax error gets no heading, because no frame has started.
    text = after(START, text.replace("\nINTERNALERROR> ", "\n"))
    trace = read_traceback(text)
    if trace.frames and trace.error_type:
        inwards = trace.frames[::-1]
        at = pick(inwards, in_project) or inwards[0]
        trace = trace._replace(message=trace.message.partition("\n\n")[0])
        yield trace.failure(f"{at.file}::{trace.error_type}", at, hides="")


CRASH = LogFormat(Category.BUILD, ('  File "',), _read, last_resort=True)
