"""Immutable file trees, and changes between them. Paths are relative to the repository's root."""

import difflib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

REGULAR = 0o100644
EXECUTABLE = 0o100755
SYMLINK = 0o120000


class Entry(NamedTuple):
    mode: int
    blob: str


class Match(NamedTuple):
    path: str
    line: int
    text: str


@dataclass(frozen=True)
class Change:
    """One file, before and after. None stands for no file."""

    path: str
    before: bytes | None
    after: bytes | None
    mode: int | None = None  # None keeps the file's mode, and makes a new file regular

    @property
    def contents(self) -> tuple[bytes, bytes]:
        """Before and after, with no file as an empty one."""
        return self.before or b"", self.after or b""

    @property
    def texts(self) -> tuple[str, str]:
        """The same to read, and never to write back."""
        before, after = self.contents
        return before.decode(errors="replace"), after.decode(errors="replace")


class Tree(Protocol):
    """The exact bytes of a working tree. Safe to share between threads."""

    @property
    def id(self) -> str: ...

    @property
    def entries(self) -> Mapping[str, Entry]: ...

    def read(self, path: str) -> bytes:
        """A file's content, or a symlink's target. Raises KeyError for a path not in `entries`."""

    def files_with(self, words: Iterable[str], globs: Sequence[str] = ()) -> list[str]:
        """The text files that hold any of these whole words. In a glob, `*` matches `/` too."""

    def grep(self, pattern: str, globs: Sequence[str] = (), limit: int = 200) -> list[Match]:
        """The first lines that match a regular expression. Raises ValueError for a bad one."""

    def changed(self, changes: Iterable[Change]) -> "Tree": ...

    def other(self, tree_id: str) -> "Tree":
        """A tree that was made from this one earlier, perhaps by another process."""


@dataclass(frozen=True)
class Breakage:
    """The author's change that turned the failing tests red, shown by running them before it."""

    commit: str | None  # None for uncommitted work
    message: str
    changes: tuple[Change, ...]
    hunks: str = ""  # a unified diff of the fewest hunks found whose reversal passes the tests


def content_of(tree: Tree, path: str) -> bytes | None:
    return tree.read(path) if path in tree.entries else None


def compose(*steps: Iterable[Change]) -> tuple[Change, ...]:
    """The net effect of several sets of changes, made one after another."""
    net: dict[str, Change] = {}
    for step in steps:
        for change in step:
            first = net.get(change.path, change)
            net[change.path] = replace(change, before=first.before, mode=change.mode or first.mode)
    return tuple(c for _, c in sorted(net.items()) if c.before != c.after or (c.mode and c.after))


def as_diff(changes: Iterable[Change], limit: int = 40_000) -> str:
    """A diff for people to read, cut at a whole line. It is not exact enough to apply."""
    text = "".join(f"{line}\n" for change in changes for line in _diff_lines(change))
    return text if len(text) <= limit else text[: text.rfind("\n", 0, limit) + 1] + "[...]\n"


def _diff_lines(change: Change) -> Iterator[str]:
    sides = (("a", change.before), ("b", change.after))
    old, new = (text.splitlines() for text in change.texts)
    names = ["/dev/null" if data is None else f"{side}/{change.path}" for side, data in sides]
    return difflib.unified_diff(old, new, names[0], names[1], lineterm="")
