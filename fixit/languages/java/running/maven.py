"""Maven's options, and what Surefire and Failsafe report. `mavenrc.sh` is the other half."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from fixit.core.checks import CheckId, Status
from fixit.core.errors import UsageError
from fixit.core.text import printable
from fixit.languages.java.running.cases import Results, Sources, target
from fixit.languages.logs import junit
from fixit.languages.logs.format import ReportedCase
from fixit.languages.running.records import Session
from fixit.sandbox.base import Completed, Sandbox

_ARGUMENTS = (
    *("--offline", "--batch-mode", "--fail-at-end", "-Dstyle.color=never"),
    *("-Dmaven.test.failure.ignore=true", "-DtrimStackTrace=false"),
    *("-Dsurefire.skipAfterFailureCount=0", "-Dfailsafe.skipAfterFailureCount=0"),
    *("-Dmaven.build.cache.enabled=false", "-DdisableXmlReport=false"),
    # Maven refuses an artifact that came from a mirror which it no longer knows of.
    "-Daether.enhancedLocalRepository.trackingFilename=untracked",
)
_MAY_MATCH_NOTHING = (
    *("-DfailIfNoTests=false", "-Dsurefire.failIfNoSpecifiedTests=false"),
    *("-Dit.failIfNoSpecifiedTests=false", "-Dfailsafe.failIfNoSpecifiedTests=false"),
    "-Djacoco.haltOnFailure=false",  # a few tests cover too little
)
_PROGRESS = re.compile(r"(?:\[\w+\] )?(?:Running (?P<began>\S+)|Tests run: .* in (?P<ended>\S+))$")
_QUALIFIED = re.compile(r"([\w$]+\.)+[\w$]+")
_CRASHED = re.compile(r"(\[ERROR\] +)?The forked VM terminated|\[ERROR\] +There was a timeout")
_LAST_LINES = 30
_CRASH = "The JVM ended during this class's tests, as after System.exit or a crash."


class Filter(NamedTuple):
    """How to ask for one test."""

    option: str  # `test` for Surefire, `it.test` for Failsafe
    pattern: str


def arguments(chosen: Iterable[Filter] | None) -> list[str]:
    if chosen is None:
        return list(_ARGUMENTS)
    patterns: dict[str, list[str]] = {"test": [], "it.test": []}
    for option, pattern in dict.fromkeys(chosen):
        patterns[option].append(pattern)
    options = (f"-D{name}={','.join(each) or 'NoTestIsChosen'}" for name, each in patterns.items())
    return [*_ARGUMENTS, *_MAY_MATCH_NOTHING, *options]


class Reader:
    def __init__(self, sandbox: Sandbox, sources: Sources, strict: bool) -> None:
        """If `strict`, a test that passed only when Surefire ran it again has failed."""
        self._sandbox, self._sources, self._strict = sandbox, sources, strict
        self.filters: dict[CheckId, Filter | None] = {}

    def sessions(self, completed: Completed) -> Iterator[Session]:
        """One for each folder of reports, in each run of Maven."""
        for log in self._sandbox.collect("java/maven"):
            yield from self._reported(self._sandbox.collect(_folder_of(log)))
            yield from self._unfinished(log, completed)

    @property
    def failed_runs(self) -> list[str]:
        """What Maven printed, each time that it failed for another reason than a test."""
        logs = (log for log in self._sandbox.collect("java/maven") if self._has_failed(log))
        return [b"".join(deque(log, _LAST_LINES)).decode(errors="replace") for log in logs]

    def _has_failed(self, log: BinaryIO) -> bool:
        kept = self._sandbox.collect(_folder_of(log))
        return any(file.name.endswith("/status") and file.read(2) != b"0\n" for file in kept)

    def _reported(self, files: Iterable[BinaryIO]) -> list[Session]:
        folders: dict[str, Results] = {}
        for file in (file for file in files if file.name.endswith(".xml")):
            path = file.readline().decode(errors="replace").removeprefix(f"{self._sandbox.root}/")
            folder = path.rpartition("/")[0]
            sources = Sources(self._sources.files, module=folder.rpartition("target/")[0])
            results = folders.setdefault(folder, Results(sources, Session(ended=True)))
            try:
                for case in junit.read_file(file):
                    self._add(results, case, "it.test" if "failsafe" in folder else "test")
            except UsageError:
                results.session.ended = False
        return [folders[name].session for name in sorted(folders)]

    def _add(self, results: Results, case: ReportedCase, option: str) -> None:
        if case.retried and self._strict:
            case = case._replace(status=Status.FAILED)
        check = results.add(case)
        pattern = self._pattern(check, case.suite)
        self.filters[check] = Filter(option, pattern) if pattern else None

    def _pattern(self, check: CheckId, suite: str) -> str | None:
        """A class that is run by another, such as a suite, may not work by itself."""
        owner, method = target(check)
        # Either may be a display name instead.
        suite = next(filter(self._is_class, (suite, owner)), "")
        if suite != owner or "$" in owner or not method:
            top = suite.partition("$")[0]
            return top and f"{top},{top}$*"
        return f"{owner}#{method}+{method}[*"

    def _is_class(self, name: str) -> bool:
        return bool(_QUALIFIED.fullmatch(name) or self._sources.of_class(name))

    def _unfinished(self, log: BinaryIO, completed: Completed) -> Iterator[Session]:
        """A JVM that ends early writes no report for the class that it was in."""
        running, crashed = _progress(log)
        if crashed or (completed.stopped_by and running):
            results = Results(self._sources)
            limit = f"The sandbox's {completed.stopped_by} limit ended the run during this class."
            for owner in running:
                results.crash(owner, _CRASH if crashed else limit)
            yield results.session


def _folder_of(log: BinaryIO) -> str:
    return f"java/maven/{Path(log.name).stem}"


def _progress(log: BinaryIO) -> tuple[list[str], bool]:
    """The classes that began and did not end, and whether a JVM crashed."""
    running: dict[str, None] = {}
    crashed = False
    for line in (printable(line.decode(errors="replace")).strip() for line in log):
        crashed = crashed or bool(_CRASHED.match(line))
        if found := _PROGRESS.match(line):
            running.pop(found["ended"], None)
            if found["began"]:
                running[found["began"]] = None
    return list(running), crashed
