"""Reads what a test program printed.

A test can print anything, also in the middle of another's result line. So results come from the
program's own list of its tests, and from its closing summary, whose counts must agree with it.
"""

import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from fixit.core.checks import PROGRAM, Failure, Frame, Status
from fixit.core.trees import Tree
from fixit.languages.logs.text import before, clipped, last, pick
from fixit.languages.running.launches import Attempt, Launch, crash, definitions, rooted
from fixit.languages.running.records import Session
from fixit.languages.rust.logs.cargo_test import read_failures

_SUMMARY = (
    r"(?:failures:(?P<names>(?:\n {4}.+)+)\n+)?test result: \w+\. (?P<passed>\d+) passed;"
    r" (?P<failed>\d+) failed; (?P<ignored>\d+) ignored; (?P<measured>\d+) measured"
)


def _outcomes(listed: list[str], ignored: list[str], output: str) -> dict[str, Status] | None:
    """None unless the summary accounts for exactly the tests that were listed."""
    if not (summary := last(_SUMMARY, output)):
        return None
    failed = [name.strip() for name in (summary["names"] or "").splitlines()[1:]]
    passes = int(summary["passed"]) + int(summary["measured"])
    skipped = set(ignored if passes or failed else listed) if int(summary["ignored"]) else set()
    found = dict.fromkeys(listed, Status.PASSED) | dict.fromkeys(skipped, Status.SKIPPED)
    found |= dict.fromkeys(failed, Status.FAILED)
    counts = [list(found.values()).count(status) for status in (Status.PASSED, Status.FAILED)]
    agrees = len(found) == len(listed) and counts == [passes, int(summary["failed"])]
    return found if agrees else None


@dataclass(frozen=True)
class Program:
    tree: Tree
    root: Path
    launch: Launch

    def session(self) -> Session:
        session, attempts = Session(), self.launch.attempts
        if "listed" in self.launch.notes:
            self._note_tests(session)
        elif attempts and attempts[0].status == "0":
            session.settle(self._id(self.launch["name"] or PROGRAM), Status.PASSED)
        if attempts and attempts[0].status not in ("0", "") and not session.failures:
            session.fail(self._outside_tests(attempts[0]))
        session.ended = bool(attempts) and all(attempt.status for attempt in attempts)
        self._place(session)
        return session

    def _note_tests(self, session: Session) -> None:
        listed, ignored = (self.launch[note].splitlines() for note in ("listed", "ignored"))
        session.found.update(map(self._id, listed))
        for attempt in self.launch.attempts:
            tests = [attempt.test] if attempt.test else listed
            if (outcomes := _outcomes(tests, ignored, attempt.output)) is not None:
                self._settle(session, outcomes, attempt.output)
            elif len(tests) == 1 and attempt.status:
                session.fail(self._death(tests[0], attempt))
            elif len(self.launch.attempts) == 1 and attempt.status == "0":
                self._note_early_exit(session, listed, attempt)

    def _note_early_exit(self, session: Session, listed: list[str], attempt: Attempt) -> None:
        if listed:  # something else printed the summary
            session.fail(self._outside_tests(attempt))
        else:
            session.settle(self._id(PROGRAM), Status.SKIPPED)

    def _settle(self, session: Session, outcomes: dict[str, Status], output: str) -> None:
        for test, status in outcomes.items():
            session.settle(self._id(test), status)
        failed = [test for test, status in outcomes.items() if status is Status.FAILED]
        for failure in read_failures(failed, output):
            # Without capture, what a test prints stands under no heading.
            said = failure.message or clipped(before("failures:$", output))
            session.fail(self._in_repository(replace(failure, message=said)))

    def _death(self, test: str, attempt: Attempt) -> Failure:
        said = re.sub(r"(?m)^(running 1 test|stack backtrace:(\n .*)*)\n", "", attempt.output)
        return crash(self._id(test), attempt, said)

    def _outside_tests(self, attempt: Attempt) -> Failure:
        failure = self._death(self.launch["name"] or PROGRAM, attempt)
        hides = self._id("") if "listed" in self.launch.notes else None
        return replace(failure, file=self.launch["target"], hides=hides)

    def _id(self, test: str) -> str:
        return f"{rooted(self.root, '.', self.launch['target'])}::{test}"

    def _stack(self, printed: Iterable[Frame]) -> list[Frame]:
        """A backtrace names files from the package's folder, and a panic from the workspace's."""
        frames: list[Frame] = []
        for frame in (f for f in printed if not re.match(r"/rustc/|.*/rustlib/", f.file)):
            folder = self.launch["folder" if frame.function else "workspace"]
            frame = replace(frame, file=rooted(self.root, folder, frame.file))
            if not frames or (frames[-1].file, frames[-1].line) != (frame.file, frame.line):
                frames.append(frame)
        return frames

    def _in_repository(self, failure: Failure) -> Failure:
        frames = self._stack(failure.frames)
        own = re.compile(rf"::{re.escape(failure.name.rpartition('::')[2])}(::\{{\{{closure|$)")
        inside = [f for f in frames if own.search(f.function or "") and f.file in self.tree.entries]
        # The harness calls a test from a closure, which is placed at its first line.
        called = next((n for n, f in enumerate(inside) if "{{" not in (f.function or "")), 0)
        at = inside[called] if inside else None
        is_assertion = failure.message.startswith("assertion")
        return replace(
            failure,
            name=self._id(failure.name),
            file=at and at.file,
            line=at and at.line,
            error_type="assertion" if is_assertion else failure.error_type,
            frames=tuple(frames[frames.index(at) :] if at else frames),
        )

    def _place(self, session: Session) -> None:
        """A failure that names no line of its test is placed at the test's first."""
        target = rooted(self.root, ".", self.launch["target"])
        lost = {f.name: f.name.split("::") for f in session.failures.values() if not f.file}
        glob = posixpath.join(posixpath.dirname(target), "*.rs")
        found = definitions(self.tree, "fn", (parts[-1] for parts in lost.values()), glob)
        for name, parts in lost.items():
            namesakes = [place for place in found if place.function == parts[-1]]
            in_module = (f for f in namesakes if {*re.split(r"[/.]", f.file)} & {*parts[1:-1]})
            at = next(in_module, None) or pick(namesakes, lambda f: f.file == target, bool)
            failure, at = session.failures[name], at or Frame(target, 1)
            frames = failure.frames or (at,)
            session.failures[name] = replace(failure, file=at.file, line=at.line, frames=frames)
        session.files.update([target] if session.results else [])
