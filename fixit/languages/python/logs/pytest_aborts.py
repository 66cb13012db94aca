"""pytest runs that end without a report."""

from collections.abc import Iterator

from fixit.core.checks import Category, Failure
from fixit.languages.logs.format import LogFormat
from fixit.languages.logs.text import NUMBER, Trace, before, frame, last, lines, pick

_FRAME = rf'  File "(?P<file>[^"\n]+)", line (?P<line>{NUMBER}),? in (?P<function>.+)'
# faulthandler dumps the stack innermost first, and pytest-timeout outermost first.
_DUMP = (
    r".*(?P<fatal>Fatal Python error: .*|Windows fatal exception: .*)"
    r"(?:\n(?!Current thread ).*){0,2000}+\nCurrent thread .*|~+ Stack of MainThread .*"
)
_USAGE = r"ERROR: (?:file or directory not found|not found): .+|\S*py\.?test\S*: error: .+"


def _read_dump(text: str) -> Iterator[Failure]:
    if dump := last(_DUMP, text):
        stack = before(r"\S", dump.string[dump.end() :])
        frames = [frame(match) for match in lines(_FRAME, stack)][:: -1 if dump["fatal"] else 1]
        if at := pick(frames, lambda each: (each.function or "").startswith("test")):
            trace = Trace(None, dump["fatal"] or "Timeout", frames)
            yield trace.failure(f"{at.file}::{at.function}", at, hides="")


def _read_usage(text: str) -> Iterator[Failure]:
    if error := last(_USAGE, text):
        yield Trace("UsageError", error[0]).failure("pytest", None, hides="")


KILLED = LogFormat(Category.TEST, (), _read_dump, last_resort=True)
USAGE = LogFormat(Category.BUILD, (), _read_usage, last_resort=True)
