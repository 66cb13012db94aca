"""Turns what the JVM's runners report into checks, with paths in the repository."""

import re
from dataclasses import dataclass, field

from msgspec.structs import replace

from fixit.core.checks import CheckId, Failure, Frame, Status
from fixit.languages.grammar import Files
from fixit.languages.java.logs.stack import own_frame, read_exception
from fixit.languages.logs.format import ReportedCase
from fixit.languages.logs.text import Namesakes, Trace
from fixit.languages.running.records import Session

_SUFFIXES = (".java", ".kt", ".groovy", ".scala")
# What runners call the failure of a whole class, such as one in its set-up.
_WHOLE_CLASS = ("", "initializationError", "classMethod", "executionError")
_NAME = re.compile(r"(?P<method>[^(\[{]+)(?:\([^()]*\)|\{[^{}]*\})?\s*(?P<case>\[.*\])?", re.S)
_CAUSE = re.compile(r"\n\s*Caused by: ")


@dataclass(frozen=True)
class Sources:
    """Finds a class's file. Of several, it takes the one in the module that is being tested."""

    files: Files
    module: str = ""

    def of_class(self, name: str) -> str | None:
        stem = name.partition("$")[0].replace(".", "/")
        return next(filter(None, (self._find(stem + suffix) for suffix in _SUFFIXES)), None)

    def placed(self, frame: Frame) -> Frame | None:
        """A stack names only the file, but its method's package gives the folder."""
        *package, owner, method = ["", *(frame.function or ".").split(".")]
        path = self._find("/".join([*package[1:], frame.file]))
        return Frame(path, frame.line, f"{owner}.{method}") if path else None

    def _find(self, tail: str) -> str | None:
        paths = self.files.ending_with(tail)
        return min(paths, key=lambda p: (not p.startswith(self.module), len(p)), default=None)


@dataclass
class Results:
    """One run of a test task, as a session."""

    sources: Sources
    session: Session = field(default_factory=Session)
    _namesakes: Namesakes = field(default_factory=lambda: Namesakes("[#{}]"))

    def add(self, case: ReportedCase) -> CheckId:
        check = check_id(case.classname, case.name)
        if "::" in check:  # overloaded methods, and cases with equal parameters, share a name
            check = self._namesakes.unique(check)
        self.session.files.update(filter(None, [self.sources.of_class(case.classname)]))
        if case.status is Status.FAILED:
            self.session.fail(self._failure(check, case))
        else:
            self.session.settle(check, case.status)
        return check

    def crash(self, check: CheckId, message: str) -> None:
        owner, _, name = check.partition("::")
        self.add(ReportedCase(name, owner, error_type="Crash", message=message, trace=message))

    def _failure(self, check: CheckId, case: ReportedCase) -> Failure:
        trace = read_exception(case.trace)
        # A wrapped exception's own stack leads on from where the wrapper was made.
        causes = map(read_exception, _CAUSE.split(case.trace)[1:6])
        stack = [*trace.frames, *(frame for cause in causes for frame in cause.frames)]
        frames = list(filter(None, map(self.sources.placed, stack)))
        message = trace.message.strip().removeprefix(f"{trace.error_type}:")
        trace = Trace(trace.error_type or case.error_type, message, frames)
        file = self.sources.of_class(case.classname)
        at = own_frame(trace, case.classname, case.name)
        at = at if at and at.file == (file or at.file) else None
        failure = trace.failure(check, at, file)
        return failure if "::" in check else replace(failure, hides=self._hidden(check, file))

    def _hidden(self, owner: str, file: str | None) -> str:
        has_nested = file and "@Nested" in self.sources.files.text(file)
        return owner if has_nested else f"{owner}::"


def check_id(owner: str, name: str) -> CheckId:
    """`sums(int, int)[2]` is `sums[2]`. A failure of the class itself has only the class's name."""
    if name in _WHOLE_CLASS or name == owner:
        return owner
    parts = _NAME.fullmatch(name)
    return f"{owner}::{parts['method'] + (parts['case'] or '') if parts else name}"


def target(check: CheckId) -> tuple[str, str]:
    """The class, and the method if the check's name is that of one."""
    owner, _, name = check.partition("::")
    method = name.partition("[")[0]
    return owner, method if method.isidentifier() else ""
