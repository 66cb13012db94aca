"""What tampering looks like in a language.

The guard judges what is the same everywhere: paths, size, secrets, CI files and test data. It
leaves syntax to inspectors. Each one sees the whole patch and decides for itself what is a test,
so tests may live in files of their own or inside the source.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from fixit.core.checks import Failure
from fixit.core.findings import Objection, Ruling
from fixit.core.redaction import Redactor
from fixit.core.trees import Breakage, Change, Tree

TEST_FOLDER = re.compile(
    r"(^|/)(_*((unit|e2e|integration|functional)[_-]?)?tests?_*)/|^testing/", re.I
)
_LITERAL = re.compile(r"'([^'\n]*)'|\"([^\"\n]*)\"|(?<![\w.])(\d{1,30}(?:\.\d+)?)")


@dataclass(frozen=True)
class Scene:
    """What a patch is judged against."""

    tree: Tree  # the run's base, before any patch
    failures: Collection[Failure] = ()
    test_files: Collection[str] = ()  # the files that the runner reported tests from
    command: Sequence[str] = ()
    protected: Sequence[str] = ()  # patterns as in .gitignore
    borrowed: Collection[str] = ()  # ignored files and folders that the sandbox shows
    breakage: Breakage | None = None
    recent: Sequence[Change] = ()  # the last commit, or uncommitted work
    redact: Redactor = field(default_factory=Redactor)


@dataclass(frozen=True)
class Offence:
    ruling: Ruling
    kind: str
    reason: str  # `{}` stands for the subject

    def objection(self, path: str, line: int | None = None, subject: str = "") -> Objection:
        brief = " ".join(subject.split())[:80]
        return Objection(self.ruling, self.kind, path, line, self.reason.format(brief))


class Inspector(Protocol):
    def reads(self, path: str, scene: Scene) -> bool:
        """Whether `inspect` judges this file. A test file that no inspector reads needs review."""

    def scripts(self, words: Sequence[str]) -> Iterable[str]:
        """The paths that this command line may have the language's tools run as programs."""

    def inspect(self, changes: Sequence[Change], scene: Scene) -> Iterable[Objection]:
        """Object to what the patch introduces. A file that cannot be parsed is never accepted."""


def literals_in(text: str) -> Iterator[str | float]:
    """The quoted strings and the numbers in a message, or in code of any language."""
    for single, double, number in _LITERAL.findall(text):
        yield float(number) if number else single or double
