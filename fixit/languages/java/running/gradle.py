"""What `init.gradle` reports of each test task, and how to ask it for some tests."""

from collections.abc import Iterable, Iterator
from typing import BinaryIO

import msgspec

from fixit.core.checks import CheckId, Status
from fixit.languages.java.running.cases import Results, Sources, check_id, target
from fixit.languages.logs.format import ReportedCase
from fixit.languages.logs.text import json_lines
from fixit.languages.running.records import Session

_STATUSES = {"SUCCESS": Status.PASSED, "FAILURE": Status.FAILED, "SKIPPED": Status.SKIPPED}
_CRASH = "The JVM ended during this test, through System.exit, a crash or a limit."


class _Event(msgspec.Struct):
    kind: str  # a test, a suite, a JVM or the task
    status: str = ""
    owner: str = ""
    name: str = ""
    trace: str = ""


def patterns(checks: Iterable[CheckId]) -> Iterator[str]:
    for owner, method in map(target, checks):
        yield f"{owner}.{method}" if method else f"{owner}*"


def sessions(files: Iterable[BinaryIO], sources: Sources) -> Iterator[Session]:
    for file in files:
        events = list(json_lines(file, msgspec.json.Decoder(_Event)))
        tests = [event for event in events if event.kind == "test"]
        # When a JVM exits, Gradle calls it skipped, along with the test that it was in.
        is_cut = any((event.kind, event.status) == ("jvm", "SKIPPED") for event in events)
        ended = any(event.kind == "task" for event in events) and not is_cut
        if not ended and tests and tests[-1].status == "SKIPPED":
            tests.pop()
        results = Results(sources, Session(ended=ended))
        for test in tests:
            _note(results, test)
        for check in sorted(results.session.running):
            results.crash(check, _CRASH)
        yield results.session


def _note(results: Results, test: _Event) -> None:
    running, check = results.session.running, check_id(test.owner, test.name)
    if status := _STATUSES.get(test.status):
        running.discard(check)
        results.add(ReportedCase(test.name, test.owner, trace=test.trace, status=status))
    else:
        running.add(check)
