"""Results from the JUnit reports that a command wrote, wherever in the tree it put them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from fixit.core.checks import CheckId, Failure, Status
from fixit.core.errors import UsageError
from fixit.core.trees import Tree
from fixit.languages.grammar import Files
from fixit.languages.inspector import TEST_FOLDER
from fixit.languages.logs import junit
from fixit.languages.logs.format import ReportedCase
from fixit.languages.logs.text import Namesakes, Trace
from fixit.languages.other.mentions import mentions, placed
from fixit.languages.running.records import Session
from fixit.sandbox.base import Sandbox

_REPORT = re.compile(r"(?i)\.(xml|[jx]unit)$")
_TEST_FILE = re.compile(
    r"(^|/)(spec|t)/|(^|/)(test|check)[_-][^/]*$|(^|[/_.-])(tests?|spec|unittest)\.\w+$"
    r"|[a-z](Tests?|Spec)\.\w+$|\.bats$"
)


def written_sessions(sandbox: Sandbox, tree: Tree, directory: str) -> Iterator[Session]:
    """A file that the command did not write, or only copied, is never read."""
    reader = _Reader(Files(tree), directory, f"{sandbox.root}/")
    for path, file in sorted(sandbox.written(tree)):
        if file and _REPORT.search(path) and _is_report(file) and not _is_copy(path, file, tree):
            yield reader.session(file)


def _is_report(file: Path) -> bool:
    with file.open(encoding="utf-8-sig", errors="replace") as text:
        return junit.is_report(text.read(junit.SNIFFED))


def _is_copy(path: str, file: Path, tree: Tree) -> bool:
    """Of another report in the tree, such as test data that a build copies."""
    others = (other for other in tree.entries if other != path and _REPORT.search(other))
    content = file.read_bytes()
    return any(tree.read(other) == content for other in others)


@dataclass(frozen=True)
class _Reader:
    files: Files
    directory: str
    root: str

    def session(self, report: Path) -> Session:
        session, namesakes = Session(), Namesakes("[#{}]")
        try:
            with report.open("rb") as file:
                for case in junit.read_file(file):
                    self._add(session, namesakes.unique(self._id(case)), case)
        except UsageError:  # cut off, as when the runner crashed
            return session
        session.ended = True
        # Few reports name files, and a patch to a test must not pass for a fix.
        session.files.update(filter(_is_test, self.files.tree.entries) if session.results else ())
        return session

    def _add(self, session: Session, check: CheckId, case: ReportedCase) -> None:
        session.files.update(filter(None, [self._file(case)]))
        if case.status is Status.FAILED:
            session.fail(self._failure(check, case))
        else:
            session.settle(check, case.status)

    def _id(self, case: ReportedCase) -> CheckId:
        """The `file` attribute is left out: some runners give it only for a failure."""
        owner = (case.classname or case.suite).replace(self.root, "")
        return "::".join(dict.fromkeys(filter(None, (owner, case.name)))) or "(unnamed)"

    def _file(self, case: ReportedCase) -> str | None:
        names = (name.replace(self.root, "") for name in (case.file, case.classname) if name)
        paths = (placed(name, self.files, self.directory) for name in names)
        return next(filter(None, paths), None)

    def _failure(self, check: CheckId, case: ReportedCase) -> Failure:
        said: list[str] = []
        for part in (case.trace.strip(), case.message.strip(), case.output.strip()):
            said += [part] if part and not any(part in earlier for earlier in said) else []
        text = "\n".join(said).replace(self.root, "")
        frames = mentions(text, self.files, self.directory)
        file = self._file(case)
        at = next((f for f in frames if (f.file == file if file else _is_test(f.file))), None)
        error_type = case.error_type if re.fullmatch(r"[\w.:$]+", case.error_type) else None
        return Trace(error_type, text, frames).failure(check, at, file)


def _is_test(path: str) -> bool:
    return bool(TEST_FOLDER.search(path) or _TEST_FILE.search(path))
