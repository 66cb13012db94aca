"""`cargo test` and nextest."""

import re
from collections.abc import Iterable, Iterator

from fixit.core.checks import Category, Failure, Frame
from fixit.languages.logs.format import LogFormat, ReportedCase
from fixit.languages.logs.text import NUMBER, Trace, before, first, frame, lines, pick, sections

_RESULT = r" *test result: "
_NEXTEST_SUMMARY = r" *Summary \[ *[\d.]+s\] .*"
_NEXTEST_FAILED = (
    r" *(?:TRY \d+ )?(?:FAIL|SIG[A-Z]+|ABORT|TIMEOUT|TMT) \[ *[\d.]+s\] (?:\(.*?\) )?\S+ (.+)"
)
_FAILED = r"test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. FAILED$"
_PANIC = (
    r" *thread '(?P<thread>[^'\n]*)'(?: \(\d+\))? panicked at (?:'(?P<said>(?s:.{0,4000}?))', )?"
    rf"(?P<file>\S+?):(?P<line>{NUMBER}):\d+:?"
)
_FRAME = rf" *\d+: (?P<function>.+)\n +at (?P<file>.+?):(?P<line>{NUMBER})(?::\d+)?$"
_END = rf" *(?:failures:$|---- |test .* \.\.\. |────|note: Some details)|{_RESULT}"


def _read(text: str) -> Iterator[Failure]:
    return read_failures(_failed(text), text)


def read_failures(names: Iterable[str], text: str) -> Iterator[Failure]:
    """What the output says of these failed tests, whether or not theirs was captured."""
    panics = {match["thread"]: match[0] + body for match, body in sections(_PANIC, text)}
    printed = captured(text)
    for name in names:
        yield _failure(name, printed.get(name) or panics.get(name, ""))


def captured(text: str) -> dict[str, str]:
    """What each failed test printed, by its name."""
    return {match[1]: body for match, body in sections(r"---- (.+) stdout ----$", text)}


def _failed(text: str) -> dict[str, None]:
    # nextest's summary leaves out the tests that passed on a retry.
    summaries = [before(r"\S", rest) for _, rest in sections(_NEXTEST_SUMMARY, text)]
    nextest = [match[1] for match in lines(_NEXTEST_FAILED, "".join(summaries) or text)]
    if nextest or summaries:
        return dict.fromkeys(nextest)
    # With `-q` the names are only in the closing list, and after a crash only on their own lines.
    listed = (match[1] for match in lines(r"failures:((?:\n {4}.+)+)\n+test result: FAILED", text))
    names = (name.strip() for each in listed for name in each.strip().split("\n"))
    return dict.fromkeys([*(match[1] for match in lines(_FAILED, text)), *names])


def _in_project(place: Frame) -> bool:
    return not re.search(r"^/rustc/|/\.cargo/|/rustlib/", place.file)


def _failure(name: str, printed: str) -> Failure:
    trace = _trace(printed)
    function = name.rpartition("::")[2]
    at = pick(
        trace.frames,
        lambda place: _in_project(place) and (place.function or "").endswith(f"::{function}"),
        lambda place: _in_project(place) and not place.function,
    )
    if doctest := re.fullmatch(rf"(\S+) - .*\(line ({NUMBER})\)", name):
        at = Frame(doctest[1], int(doctest[2]))
    return trace.failure(name, at)


def _trace(printed: str) -> Trace:
    panic = first(_PANIC, printed)
    if not panic:
        return Trace(None, before(_END, printed))
    rest = before(_END, panic.string[panic.end() :])
    message = panic["said"] or before(r" *(?:note: run with|stack backtrace:)", rest)
    stack = [frame(match) for match in lines(_FRAME, rest)]
    return Trace("panic", message, [*stack[::-1], frame(panic)])


def _read_case(case: ReportedCase) -> Failure | None:
    return _failure(case.name, case.trace) if first(_PANIC, case.trace) else None


CARGO_TEST = LogFormat(
    Category.TEST,
    ("FAIL", " panicked at ", " Summary ["),
    _read,
    signature=f"{_RESULT}|{_NEXTEST_SUMMARY}",
    read_case=_read_case,
)
