"""What `init.gradle` reports of each test task, and how to ask it for some tests."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import BinaryIO

import msgspec

from fixit.core.checks import CheckId, Status
from fixit.languages.java.running.cases import Results, Sources, check_id, target
from fixit.languages.log_format import ReportedCase
from fixit.languages.records import Session

_STATUSES = {"SUCCESS": Status.PASSED, "FAILURE": Status.FAILED, "SKIPPED": Status.SKIPPED}
_CRASH = "The JVM ended during this test, as after System.exit or a crash."


class _Event(msgspec.Struct):
    owner: str
    name: str
    suite: bool
    root: bool
    result: str | None  # None when it starts
    trace: str


def patterns(checks: Iterable[CheckId]) -> Iterator[str]:
    for owner, method in map(target, checks):
        yield f"{owner}.{method}" if method else f"{owner}*"


def sessions(files: Iterable[BinaryIO], sources: Sources) -> Iterator[Session]:
    for file in files:
        results = Results(sources)
        for event in _events(file):
            _note(results, event)
        yield results.session


def _note(results: Results, event: _Event) -> None:
    session = results.session
    if event.root:
        # Gradle reports the test in which a JVM exited as skipped, and fails only the task.
        session.ended = event.result is not None and not event.trace
    elif event.suite:
        return
    elif event.result is None:
        session.running.add(check_id(event.owner, event.name))
    else:
        status = _STATUSES.get(event.result, Status.FAILED)
        session.running.discard(check_id(event.owner, event.name))
        results.add(ReportedCase(event.name, event.owner, "", "", "", "", event.trace, "", status))


def _events(file: BinaryIO) -> Iterator[_Event]:
    for line in file:
        with suppress(msgspec.DecodeError):  # the last line of a killed process
            yield msgspec.json.decode(line, type=_Event)
