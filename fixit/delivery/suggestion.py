"""A fix as one review suggestion. Several could be taken in part, and no part was proved."""

from collections.abc import Sequence
from dataclasses import dataclass

from fixit.core.text import printable
from fixit.core.trees import Change

_MOST_LINES = 40


@dataclass(frozen=True)
class Suggestion:
    path: str
    first: int
    last: int
    lines: Sequence[str]  # what replaces the lines from first to last

    @property
    def place(self) -> dict[str, object]:
        span = {"start_line": self.first, "start_side": "RIGHT"} if self.first < self.last else {}
        return {"path": self.path, "line": self.last, "side": "RIGHT", **span}


def as_suggestion(changes: Sequence[Change]) -> Suggestion | None:
    """None unless a click gives exactly the bytes that were proved."""
    if len(changes) != 1 or changes[0].mode:
        return None
    old, new = _lines(changes[0].before), _lines(changes[0].after)
    if not old or not new:
        return None
    # A suggestion replaces at least one line, so an insertion takes a neighbour along.
    start = min(_shared(old, new), len(old) - 1)
    end = _shared(old[start + 1 :][::-1], new[start:][::-1])
    last, lines = len(old) - end, new[start : len(new) - end]
    if max(last - start, len(lines)) > _MOST_LINES or (lines and not lines[-1]):
        return None
    return Suggestion(changes[0].path, start + 1, last, lines)


def _shared(one: Sequence[str], other: Sequence[str]) -> int:
    """How many lines both start with."""
    differing = (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def _lines(content: bytes | None) -> list[str]:
    text = (content or b"").decode(errors="surrogateescape")
    return text.split("\n")[:-1] if text.endswith("\n") and printable(text) == text else []
