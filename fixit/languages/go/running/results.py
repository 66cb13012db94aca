"""Reads what a package's test program printed."""

import posixpath
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from fixit.core.checks import Failure, Frame, Status
from fixit.core.trees import Tree
from fixit.languages.go.logs.go_test import innermost, read_failure
from fixit.languages.go.logs.panic import read_panic
from fixit.languages.go.modules import tests_in
from fixit.languages.logs.text import Trace, first, pick, sections
from fixit.languages.running.launches import Attempt, Launch, crash, definitions, rooted
from fixit.languages.running.records import Session

PACKAGE = "(tests)"  # a package's as a whole, for what fails outside any one of them
_MARK = "\x16"
_EVENT = r" *(?:===|---) (?P<event>RUN|CONT|NAME|PAUSE|PASS|FAIL|SKIP):? +(?P<test>\S*).*"
_STATUSES = {"PASS": Status.PASSED, "FAIL": Status.FAILED, "SKIP": Status.SKIPPED}
_DEATH = r"panic: |fatal error: |SIG[A-Z]+: "


class _Transcript:
    """What one process said of each test."""

    def __init__(self, output: str) -> None:
        mark = _MARK if _MARK in output else ""
        start = mark or r"--- (?:PASS|FAIL|SKIP): \S+ \([\d.]+s\)\n"
        last_words = r"." if mark else r"\S"
        # A test's last words may lack a line break. Go 1.25 brackets errors with ^O and ^N.
        self.text = re.sub(r"[\x0e\x0f]", "", re.sub(f"(?<={last_words})(?={start})", "\n", output))
        self.printed: defaultdict[str, str] = defaultdict(str)
        self.results: dict[str, Status] = {}
        self._running: dict[str, None] = {}  # in the order that they began, or went on
        self.ended = False
        for heading, body in sections(f"{mark}(?:{_EVENT}|(?:PASS|FAIL)$)", self.text):
            self._note(heading["event"], heading["test"], body)

    def _note(self, event: str | None, test: str, body: str) -> None:
        self.ended |= event is None
        if test:
            self.printed[test] += body
        if event in ("RUN", "CONT"):
            self._running[test] = None
        elif event != "NAME":
            self._running.pop(test, None)
        if event in _STATUSES and self.results.get(test) is not Status.FAILED:
            self.results[test] = _STATUSES[event]

    @property
    def failed(self) -> list[str]:
        return [test for test, status in self.results.items() if status is Status.FAILED]

    @property
    def culprit(self) -> str:
        """The test that ended the process. Only a panic in its own goroutine marks it failed."""
        if self.ended:
            return ""
        if first(r"panic: .*\[recovered", self.text) and self.failed:
            return innermost(self.failed)[-1]
        return next(reversed(self._running), "")


@dataclass(frozen=True)
class Package:
    tree: Tree
    root: Path
    folder: str

    def session(self, launch: Launch) -> Session:
        session, ended = Session(), False
        for attempt in launch.attempts:
            transcript = _Transcript(attempt.output)
            self._note(session, attempt, transcript)
            ended = transcript.ended
        statuses = {attempt.status for attempt in launch.attempts}
        if statuses - {"0", ""} and not session.failures:
            session.fail(self._outside_tests(launch.attempts[0]))
        elif statuses == {"0"} and not (ended or session.results):  # it left before any test
            session.settle(self._id(PACKAGE), Status.SKIPPED)
            ended = True
        # After a crash, the launcher notes what is left.
        went_on = "left" in launch.notes and not launch["left"]
        session.ended = ended or went_on
        self._place(session)
        return session

    def _note(self, session: Session, attempt: Attempt, transcript: _Transcript) -> None:
        culprit = transcript.culprit
        failed = innermost(dict.fromkeys(filter(None, [*transcript.failed, culprit])))
        for test, status in transcript.results.items():
            if status is not Status.FAILED:
                session.settle(self._id(test), status)
        for test in failed:
            if test != culprit:
                session.fail(self._failure(test, transcript.printed[test]))
            elif attempt.status:
                session.fail(self._death(test, attempt, transcript))
            else:
                session.running.add(self._id(test))

    def _id(self, test: str) -> str:
        return f"{self.folder}::{test}"

    def _failure(self, test: str, printed: str) -> Failure:
        failure = read_failure(self.folder, test, printed.replace(f"{self.root}/", ""))
        # Go prints no folder, and a helper may be in another package.
        if failure.file not in self.tree.entries:
            return replace(failure, file=None, line=None)
        # With its own place in front, it would read as a checker's finding.
        place = re.escape(posixpath.basename(failure.file or ""))
        return replace(failure, message=re.sub(rf"^{place}:(?=\d)", "line ", failure.message))

    def _death(self, test: str, attempt: Attempt, transcript: _Transcript) -> Failure:
        function = test.partition("/")[0]
        failure = crash(self._id(test), attempt, transcript.printed[test])
        if not (trace := self._stack(transcript.text, function)):
            return failure
        if attempt.hung or "test timed out" in trace.message:
            message = failure.message if attempt.hung else trace.message
            trace = Trace("Timeout", message, trace.frames)
        own = [f for f in trace.frames[::-1] if re.search(rf"\.{function}\b", f.function or "")]
        return trace.failure(failure.name, own[0] if own else None)

    def _stack(self, text: str, function: str) -> Trace | None:
        """Of the goroutine that panicked or, where time ran out, of the one that runs the test."""
        if not (death := first(_DEATH, text)):
            return None
        heading, *stacks = re.split(r"\n+(?=goroutine \d+ .*\]:\n)", text[death.start() :])
        if "SIGQUIT" in heading or "test timed out" in heading:
            inside = [stack for stack in stacks if f"\t{self.root}/" in stack]
            waiting = ("testing.(*T).Run(", "testing.(*T).Parallel(")
            stacks = sorted(
                inside, key=lambda s: (f".{function}" not in s, any(w in s for w in waiting))
            )
        said = re.sub(r"^(?=SIG)", "fatal error: ", heading)
        if not (trace := read_panic("\n\n".join([said, *stacks[:1]]))):
            return None
        frames = [replace(f, file=rooted(self.root, ".", f.file)) for f in trace.frames]
        own = [frame for frame in frames if not _is_runtime(frame)]
        return Trace(trace.error_type, trace.message.removeprefix("panic: "), own)

    def _outside_tests(self, attempt: Attempt) -> Failure:
        text = attempt.output.replace(_MARK, "")
        said = f"The test program ended with status {attempt.status}.\n{text[-2000:]}"
        trace = self._stack(text, "init") or Trace("Crash", said)
        at = pick(trace.frames[::-1], lambda frame: frame.file in self.tree.entries)
        return trace.failure(self._id(PACKAGE), at, hides=self._id(""))

    def _place(self, session: Session) -> None:
        tests = {name: name.partition("::")[2].partition("/")[0] for name in session.failures}
        glob = rooted(self.root, self.folder, "*_test.go")
        session.files = set(tests_in(self.tree, self.folder))
        found = definitions(self.tree, "func", tests.values(), glob)
        starts = {start.function: start for start in found if start.file in session.files}
        for name, function in tests.items():
            if start := starts.get(function):
                session.failures[name] = _in_its_test(session.failures[name], start)


def _in_its_test(failure: Failure, start: Frame) -> Failure:
    """One that names no line, or a helper's, is placed at the start of its test."""
    if failure.file == start.file and (failure.line or 0) >= start.line:
        return failure
    helper = (start, Frame(failure.file, failure.line)) if failure.file and failure.line else ()
    return replace(failure, file=start.file, line=start.line, frames=failure.frames or helper)


def _is_runtime(frame: Frame) -> bool:
    return (frame.function or "").startswith(("testing.", "runtime.")) or frame.function == "panic"
