"""Finds where one file's unified diff ends, and repairs its counts so that unidiff can read it."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass, field

from fixit.proposers.edits import patches
from fixit.proposers.edits.edit import ADD, DROP, KEEP, EditError, FileDiff

_GIT_HEADER = re.compile(
    r"(old|new|new file|deleted file) mode |(dis)?similarity index |(rename|copy) (from|to) |index "
    r"|Binary files |GIT binary patch"
)
_RANGES = re.compile(r"@@ ?-(\d{1,9})(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))?")
_MARKS = (KEEP, DROP, ADD, "\\")
_LONGEST_CONTEXT = 50
_LIST_ITEM = re.compile(r" {,3}[-+*] \S")
_NO_NEWLINE = "\\ No newline at end of file"


@dataclass
class _Hunk:
    """A hunk as it is being read, with the lines that its header still promises."""

    start: int | None
    owed_old: int
    owed_new: int
    lines: list[str] = field(default_factory=list)

    @classmethod
    def opened_by(cls, header: str) -> "_Hunk":
        ranges = _RANGES.match(header)
        if ranges is None:
            return cls(None, -1, -1)
        return cls(int(ranges[1]), int(ranges[2] or 1), int(ranges[3] or 1))

    @property
    def is_full(self) -> bool:
        return self.owed_old == self.owed_new == 0

    def add(self, line: str) -> None:
        self.lines.append(line)
        self.owed_old -= not line.startswith((ADD, "\\"))
        self.owed_new -= not line.startswith((DROP, "\\"))

    def recounted(self) -> list[str]:
        """unidiff silently drops the lines past a count that is too small."""
        text = "\n".join(self.lines).rstrip("\n")
        if not text:
            return []
        body = [_marked(line) for line in text.split("\n")]
        old = sum(line[0] in (KEEP, DROP) for line in body)
        new = sum(line[0] in (KEEP, ADD) for line in body)
        title = patches.NO_LINE_NUMBER if self.start is None else ""
        return [f"@@ -{self.start or 0},{old} +0,{new} @@ {title}", *body]


class _Cursor:
    """Reads lines without the margin that a Markdown list gives to a whole diff."""

    def __init__(self, lines: Sequence[str], at: int) -> None:
        self._lines = lines
        self._margin = lines[at].removesuffix(lines[at].lstrip())
        self.at = at

    @property
    def done(self) -> bool:
        return self.at >= len(self._lines)

    def peek(self, ahead: int = 0) -> str:
        at = self.at + ahead
        return self._lines[at].removeprefix(self._margin) if at < len(self._lines) else ""

    def take(self) -> str:
        self.at += 1
        return self.peek(-1)

    def at_names(self) -> bool:
        return self.peek().startswith("--- ") and self.peek(1).startswith("+++ ")

    def at_file(self) -> bool:
        has_hunk = self.at_names() and self.peek(2).startswith("@@")
        return has_hunk or self.peek().startswith("diff --git ")

    def paragraph_changes_lines(self) -> bool:
        for line in map(self.peek, range(_LONGEST_CONTEXT)):
            if not line or line.startswith(("@@", "--- ", "```")):
                return False
            if line.startswith((ADD, DROP)):
                return True
        return False


def starts(lines: Sequence[str], at: int) -> bool:
    return _Cursor(lines, at).at_file()


def read(
    lines: Sequence[str], at: int, fence: str | None, paths: Container[str]
) -> tuple[FileDiff, int]:
    """The diff that starts at this line, and the line after it."""
    cursor = _Cursor(lines, at)
    header = [] if cursor.at_names() else [cursor.take()]
    while _GIT_HEADER.match(cursor.peek()):
        header.append(cursor.take())
    body = [cursor.take(), cursor.take()] if cursor.at_names() else []
    while body and cursor.peek().startswith("@@"):
        body += _read_hunk(cursor, fence).recounted()
    return patches.read(header, body, paths), cursor.at


def _read_hunk(cursor: _Cursor, fence: str | None) -> _Hunk:
    hunk = _Hunk.opened_by(cursor.take())
    while not (cursor.done or _ends(hunk, cursor, fence)):
        hunk.add(cursor.take())
    if fence and cursor.done and not hunk.is_full:
        raise EditError("A diff stops in the middle of a hunk, and its code fence is not closed.")
    while not cursor.done and not cursor.peek():
        cursor.take()
    return hunk


def _ends(hunk: _Hunk, cursor: _Cursor, fence: str | None) -> bool:
    """Counts are often wrong, so they decide only what the look of a line leaves open."""
    line = cursor.peek()
    if line.startswith("@@") or cursor.at_file():
        return True
    if hunk.is_full and (line == "-- " or line.startswith("diff -")):  # from git mail, or diff -r
        return True
    if fence:
        return line.startswith(fence)
    if not line:  # a list may follow a bare diff, and it looks like more of it
        after = cursor.peek(1) or cursor.peek(2)
        return hunk.is_full and (not after.startswith(_MARKS) or bool(_LIST_ITEM.match(after)))
    return not line.startswith(_MARKS) and (hunk.is_full or not cursor.paragraph_changes_lines())


def _marked(line: str) -> str:
    """A line with no mark is context that lost its leading space."""
    if line.startswith("\\ "):
        return _NO_NEWLINE
    return line if line.startswith((KEEP, DROP, ADD)) else KEEP + line
