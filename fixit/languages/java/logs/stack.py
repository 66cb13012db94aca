"""JVM exceptions and their stacks."""

import re

from fixit.core.checks import Failure, Frame
from fixit.languages.logs.format import ReportedCase
from fixit.languages.logs.text import NUMBER, Trace, before, first, frame, lines, pick

_CALL = r"[ \t]+at (?:\S*/)?(?P<function>[^(\n]+)\("
_FRAME = rf"{_CALL}(?P<file>[^():\n]+):(?P<line>{NUMBER})\)"
_EXCEPTION = r"[ \t]*((?:[a-z]\w*+\.)++[A-Z][\w$]*+)(?::| at |$)"


def read_exception(text: str) -> Trace:
    raised = first(_EXCEPTION, text)
    text = text[raised.start() :] if raised else text
    message = before(_CALL, text)
    stack = before(r"(?![ \t]+at )", text[len(message) :].lstrip("\n"))
    causes = [match[0] for match in lines(r"[ \t]*Caused by: .*", text[len(message) :])]
    frames = [frame(match) for match in lines(_FRAME, stack)]
    return Trace(raised[1] if raised else None, message + "".join(causes[:5]), frames[::-1])


def own_frame(trace: Trace, owner: str, test: str) -> Frame | None:
    """The frame of the test's method, or else the outermost one in its class."""
    method, file = re.split(r"[\[({]", test)[0], owner.rpartition(".")[2].partition("$")[0]
    return pick(
        trace.frames,
        lambda place: (place.function or "").endswith(f".{method}"),
        lambda place: place.file.partition(".")[0] == file,
    )


def read_case(case: ReportedCase) -> Failure | None:
    if not first(_FRAME, case.trace) and not re.match(_EXCEPTION, case.error_type):
        return None
    trace = read_exception(case.trace)
    trace = trace._replace(error_type=trace.error_type or case.error_type)
    name = ".".join(filter(None, (case.classname, case.name)))
    return trace.failure(name, own_frame(trace, case.classname, case.name))
