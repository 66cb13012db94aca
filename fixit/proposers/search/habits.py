"""How much an edit reads like the code around it. A slip tends to be the odd one out."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from fixit.languages.edits.table import Edit

_TOKEN = re.compile(rb"\w+|[-+*/%<>=!&|^]+|[^\s\w]|\n")
_LENGTHS = (2, 3, 4, 5)
_REACH = 120  # bytes on each side of an edit
_MOST_READ = 500_000  # bytes
_WEIGHT = 4

Phrase = tuple[bytes, ...]


class Habits:
    """How often each short run of tokens is written in some files."""

    def __init__(self, sources: Iterable[bytes]) -> None:
        self._written = Counter(_phrases(b"\n".join(sources)[:_MOST_READ]))

    def odds(self, edit: Edit, source: bytes) -> float:
        """Above 1 if what it writes is found elsewhere more often than what it replaces."""
        left = source[max(edit.start - _REACH, 0) : edit.start]
        right = source[edit.end : edit.end + _REACH]
        old = Counter(_phrases(left + source[edit.start : edit.end] + right))
        new = Counter(_phrases(left + edit.text + right))
        gained = [self._written[phrase] for phrase in new - old]
        lost = [max(self._written[phrase] - 1, 0) for phrase in old - new]  # less itself
        return math.exp(_WEIGHT * (_support(gained) - _support(lost)))


def _phrases(code: bytes) -> Iterable[Phrase]:
    tokens = _TOKEN.findall(code)
    for length in _LENGTHS:
        yield from zip(*(tokens[n:] for n in range(length)), strict=False)


def _support(counts: Sequence[int]) -> float:
    """From 0, for phrases never seen, to 1. The first sighting of each says the most."""
    return math.fsum(count / (count + 1) for count in counts) / max(len(counts), 1)
