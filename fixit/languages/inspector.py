"""What tampering looks like in a language.

The guard judges what is the same everywhere: paths, size, secrets, CI files and test data. It
leaves syntax to inspectors. Each one sees the whole patch and decides for itself what is a test,
so tests may live in files of their own or inside the source.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from fixit.core.checks import Failure
from fixit.core.findings import Objection
from fixit.core.redaction import Redactor
from fixit.core.trees import Breakage, Change, Tree, content_of

TEST_FOLDER = re.compile(
    r"(^|/)(_*((unit|e2e|integration|functional)[_-]?)?tests?_*)/|^testing/", re.I
)
_SERVES_TESTS = re.compile(
    r"(^|/)((_*(snapshots|fixtures)_*|golden)/|_?test(ing)?[-_]?(data|util|helper|support))"
    r"|\.(test-d|fixtures?)\.\w+$",
    re.I,
)
# In the path of a file that holds what a test expects.
EXPECTATION_WORDS = r"snap(shot)?s?|golden|expected|approved|baselines?|fixtures?|test_?data"
# How code in any language would notice fixit, or read what started it.
LOOKS_FOR_FIXIT = r"(?i:/fixit\b|fixit_|/proc/\w+/(cmdline|environ))"


@dataclass(frozen=True)
class Scene:
    """What a patch is judged against."""

    tree: Tree  # the run's base, before any patch
    failures: Sequence[Failure] = ()  # those being worked on come last
    test_files: Collection[str] = ()  # the files that the runner reported tests from
    command: Sequence[str] = ()
    protected: Sequence[str] = ()  # patterns as in .gitignore
    borrowed: Collection[str] = ()  # ignored files and folders that the sandbox shows
    breakage: Breakage | None = None
    recent: Sequence[Change] = ()  # the last commit, or uncommitted work
    redact: Redactor = field(default_factory=Redactor)

    @property
    def history(self) -> Sequence[Change]:
        """The change that broke the tests, or else the latest."""
        return self.breakage.changes if self.breakage else self.recent

    def read(self, path: str) -> bytes:
        """A file of the base, or nothing."""
        return content_of(self.tree, path) or b""

    def text(self, path: str) -> str:
        return self.read(path).decode(errors="replace")


class Inspector(Protocol):
    def reads(self, path: str) -> bool:
        """Whether `inspect` judges this file. A test file that no inspector reads needs review."""

    def scripts(self, words: Sequence[str]) -> Iterable[str]:
        """The paths that this command line may have the language's tools run as programs."""

    def inspect(self, changes: Sequence[Change], scene: Scene) -> Iterable[Objection]:
        """Object to what the patch introduces. A file that cannot be parsed is never accepted."""


def serves_tests(path: str) -> bool:
    """Whether its place makes a file part of the tests in any language. A grammar adds its own."""
    return bool(TEST_FOLDER.search(path) or _SERVES_TESTS.search(path))


def both_ends(failures: Sequence[Failure], count: int) -> list[Failure]:
    """Of too many failures to read: the first to be reported, and those being worked on."""
    return [*failures[:count], *failures[count:][-count:]]
