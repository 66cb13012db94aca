"""What both edit formats become."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import NamedTuple

KEEP, DROP, ADD = " ", "-", "+"


class EditError(Exception):
    """An edit that cannot be used. The first line says why, and the rest helps the model fix it."""


class Step(NamedTuple):
    mark: str
    text: str  # with no line ending


@dataclass(frozen=True)
class Hunk:
    steps: Sequence[Step]
    start: int | None = None  # where a diff says that the old lines begin, counted from 0
    final_newline: bool | None = None  # None leaves the end of the file as it is

    @classmethod
    def between(cls, old: Sequence[str], new: Sequence[str]) -> "Hunk":
        steps: list[Step] = []
        opcodes = SequenceMatcher(None, old, new).get_opcodes()
        for tag, old_start, old_end, new_start, new_end in opcodes:
            if tag == "equal":
                steps += (Step(KEEP, line) for line in old[old_start:old_end])
            else:
                steps += (Step(DROP, line) for line in old[old_start:old_end])
                steps += (Step(ADD, line) for line in new[new_start:new_end])
        return cls(steps)

    @property
    def old(self) -> list[str]:
        return [text for mark, text in self.steps if mark != ADD]

    @property
    def new(self) -> list[str]:
        return [text for mark, text in self.steps if mark != DROP]


@dataclass(frozen=True)
class Block:
    """Search and replace. Only the file can tell which `=======` line divides the two."""

    path: str
    lines: Sequence[str]
    dividers: Sequence[int]


@dataclass(frozen=True)
class FileDiff:
    source: str | None  # None for a new file
    target: str | None  # None for a deleted one
    hunks: Sequence[Hunk]
    mode: int | None = None


Edit = Block | FileDiff
