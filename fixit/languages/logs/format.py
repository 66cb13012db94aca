"""How one tool's output is read. `text.py` has the helpers that formats share."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from fixit.core.checks import Category, Failure, Status

VersionReader = Callable[[str], Iterable[tuple[str, str]]]  # names, each with its version


class ReportedCase(NamedTuple):
    """A test case in a JUnit report. What the report leaves out is empty."""

    name: str
    classname: str
    suite: str = ""
    file: str = ""
    error_type: str = ""
    message: str = ""
    trace: str = ""
    output: str = ""
    status: Status = Status.FAILED
    retried: bool = False  # it passed only when the runner ran it again


class LogFormat(NamedTuple):
    """One tool's output. Its functions get text without colour, timestamps or line prefixes.

    Patterns are regular expressions that match from the start of a line.
    """

    category: Category
    # Literal text that stands in or near every failure. A format reads only output that holds a
    # cue, and a huge log is cut down to the stretches around cues. Each one costs a pass over
    # the whole log, so they are few, long and rare in green output. With none, a format
    # reads only the end of a step.
    cues: tuple[str, ...]
    # Failures may repeat. An installer yields one whose message says why it gave up.
    read: Callable[[str], Iterable[Failure]]
    signature: str | None = None  # a pattern that shows that the tool ran, green or red
    also: Category | None = None  # the category instead, when the step's command names it
    last_resort: bool = False  # green runs print this too, so any other explanation wins
    directory: str | None = None  # a pattern whose first group is where the tool was started
    totals: str | None = None  # one for its summary, with the seconds as its first group
    read_case: Callable[[ReportedCase], Failure | None] | None = None  # None if not this tool's
    read_versions: VersionReader | None = None
