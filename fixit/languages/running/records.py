"""What a test runner reported, as sessions, and the report that they add up to.

A recorder inside the runner writes a file in the exchange's `results` folder for each session, with
one of the records below on each line as JSON. Code under test could have written anything there.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import BinaryIO, TypeVar

from msgspec import Struct
from msgspec.json import Decoder
from msgspec.structs import replace

from fixit.core.checks import CheckId, Failure, Report, Status
from fixit.core.redaction import PLACEHOLDER
from fixit.core.text import printable
from fixit.languages.logs.text import Namesakes, json_lines
from fixit.languages.running.orders import Selection
from fixit.sandbox.base import Completed

_LONGEST_RECORD = 64 * 2**20
_MOST_MESSAGES, _OTHER_MESSAGE = 3, 800
_OUTPUT_KEPT = 32_000
_RUN_SUFFIX = re.compile(r"( @[\w.-]+)?( #\d+)?$")
T = TypeVar("T")


class _Record(Struct, tag=lambda name: name.strip("_").lower()):
    pass


class _Session(_Record):
    environment: str | None


class _Found(_Record):
    ids: list[str]
    files: list[str]


class _Started(_Record):
    id: str


class _Result(_Record):
    id: str
    status: Status


class _Skipped(_Record):
    prefix: str


class _Failed(_Record):
    failure: Failure


class _End(_Record):
    complete: bool
    intrusions: list[str]


_AnyRecord = _Session | _Found | _Started | _Result | _Skipped | _Failed | _End


@dataclass
class Session:
    """One run of a test runner. A wrapper may start several."""

    environment: str | None = None
    found: set[str] = field(default_factory=set)
    files: set[str] = field(default_factory=set)
    running: set[str] = field(default_factory=set)
    results: dict[str, Status] = field(default_factory=dict)
    failures: dict[str, Failure] = field(default_factory=dict)
    ended: bool = False  # the runner reached its end
    intrusions: list[str] = field(default_factory=list)

    @classmethod
    def of_build(cls, failures: Iterable[Failure]) -> "Session":
        """For errors that kept tests from running. The files that they name are not test files."""
        session = cls()
        for failure in failures:
            session.fail(failure)
        session.files.clear()
        return session

    def note(self, record: _AnyRecord) -> None:
        match record:
            case _Session():
                self.environment = record.environment
            case _Found():
                self.found.update(record.ids)
                self.files.update(record.files)
            case _Started():
                self.running.add(record.id)
            case _Result():
                self.settle(record.id, record.status)
            case _Skipped():
                for check in sorted(c for c in self.found if c.startswith(record.prefix)):
                    self.settle(check, Status.SKIPPED)
            case _Failed():
                self.fail(record.failure)
            case _End():
                self.ended, self.intrusions = record.complete, record.intrusions

    def fail(self, failure: Failure) -> None:
        message = printable(failure.message)  # a project may force colours on
        if first := self.failures.get(failure.name):  # another subtest, or its tear-down
            also = f"\n\nIt also fails with {failure.error_type}: {message[:_OTHER_MESSAGE]}"
            message = first.message + (also if first.parts < _MOST_MESSAGES else "")
            failure = replace(first, parts=first.parts + 1)
        self.failures[failure.name] = replace(
            failure, message=message, logged=printable(failure.logged)
        )
        self.files.update(filter(None, [failure.file]))
        self.settle(failure.name, Status.FAILED)

    def settle(self, check: str, status: Status) -> None:
        # A test whose subtest failed is still reported as passed afterwards: any failure wins.
        self.results[check] = Status.FAILED if check in self.failures else status
        self.running.discard(check)

    @property
    def complete(self) -> bool:
        hidden = tuple(f.hides for f in self.failures.values() if f.hides is not None)
        unreported = (check for check in self.found if check not in self.results)
        return self.ended and all(c.startswith(hidden) for c in unreported)


def read_sessions(files: Iterable[BinaryIO]) -> list[Session]:
    # An empty file holds the folder open, and is no session.
    return [session for file in files if (session := _read_session(file)) != Session()]


def report_of(sessions: Sequence[Session], completed: Completed) -> Report:
    results: dict[CheckId, Status] = {}
    failures: dict[CheckId, Failure] = {}
    namesakes = Namesakes()
    for session in sessions:
        _fail_unfinished(session, completed)
        for test, status in session.results.items():
            check = f"{test} @{session.environment}" if session.environment else test
            check = namesakes.unique(check)
            results[check] = status
            if test in session.failures:
                failures[check] = replace(session.failures[test], name=check)
    return Report(
        results=results,
        failures=failures,
        exit_status=completed.exit_status,
        complete=bool(sessions) and all(s.complete for s in sessions) and not completed.stopped_by,
        seconds=round(completed.seconds, 3),
        test_files=tuple(sorted({path for session in sessions for path in session.files})),
        intrusions=tuple(sorted({i for s in sessions for i in s.intrusions})),
        output=completed.output[-_OUTPUT_KEPT:],
        stopped_by=completed.stopped_by,
    )


def runner_id(check: CheckId) -> str:
    """The id as its runner knows it, without what tells two runs of it apart."""
    return _RUN_SUFFIX.sub("", check)


def runner_selection(selection: Selection) -> Selection:
    ids = tuple(map(runner_id, selection.ids))
    # A secret in an id was redacted, so that test is chosen with all its siblings.
    redacted = [check[: match.start()] for check in ids if (match := PLACEHOLDER.search(check))]
    return Selection(ids, (*selection.prefixes, *redacted))


def _read_session(file: BinaryIO) -> Session:
    session = Session()
    for record in decoded(file, Decoder(_AnyRecord)):
        session.note(record)
    return session


def _fail_unfinished(session: Session, completed: Completed) -> None:
    for test in sorted(session.running):
        message = (
            f"The sandbox's {completed.stopped_by} limit ended the run during this test."
            if completed.stopped_by
            else f"The process ended during this test, with status {completed.exit_status}."
        )
        path = test.partition("::")[0] if "::" in test else None
        session.fail(Failure(test, path, error_type="Crash", message=message))


def decoded(file: BinaryIO, decoder: "Decoder[T]") -> Iterator[T]:
    return json_lines(iter(lambda: file.readline(_LONGEST_RECORD), b""), decoder)
