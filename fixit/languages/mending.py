"""Repairs that follow from an error's own words. A language knows what those words mean."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from fixit.core.checks import Failure
from fixit.core.trees import Change, Tree

Edit = tuple[int, int, bytes]  # the first byte that it replaces, the one after, and the new text

_SHORTEST_MISSPELT = 3
_PART = re.compile(r"^_+|[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


@dataclass(frozen=True)
class Mend:
    reason: str
    edits: Mapping[str, Collection[Edit]]  # by path
    is_sure: bool = True

    def changes(self, tree: Tree) -> tuple[Change, ...]:
        def change(path: str) -> Change:
            before = after = tree.read(path)
            for start, end, text in sorted(set(self.edits[path]), reverse=True):
                after = after[:start] + text + after[end:]
            return Change(path, before, after)

        return tuple(c for c in map(change, sorted(self.edits)) if c.before != c.after)


@dataclass(frozen=True)
class Site:
    """What a mender may consult. Each callable costs time, so it is for an error that fits."""

    tree: Tree
    history: Callable[[], Sequence[Change]]  # the author's changes that may have caused the error
    probe: Callable[[str], str]  # what a script prints
    run: Callable[[Sequence[str]], str]  # what a program prints, where the command runs

    @cached_property
    def authored(self) -> Sequence[Change]:
        return self.history()

    def renames(self, old: str) -> list[str]:
        """The words that the author put in the place of this one, in lines left otherwise alone."""
        word, found = re.compile(rf"\b{re.escape(old)}\b"), set()
        removed, added = self._lines_changed(old)
        for head, *tails in (map(re.escape, word.split(s)) for s in removed if word.search(s)):
            pattern = re.compile(head + r"(\w+)" + rf"(?:\1|{re.escape(old)})".join(tails))
            found |= {match[1] for match in map(pattern.fullmatch, added) if match}
        return sorted(found - {old})

    def count(self, word: str) -> int:
        """How many lines have it."""
        return len(self.tree.grep(rf"\b{re.escape(word)}\b"))

    def is_slip(self, wrong: str, right: str) -> bool:
        """Whether nothing suggests that the wrong name was meant, for something that is missing."""
        if not near_misses(wrong, [right]) or are_siblings(wrong, right):
            return False
        if any(wrong in re.findall(r"\w+", line) for line in self._lines_changed(wrong)[0]):
            return False  # it was a good name until the author took its definition away
        # The project's own text is the dictionary: `unit_cast` is no slip where `cast` is a word.
        parts = set(_PART.findall(wrong)) - set(_PART.findall(right))
        words = (self.tree.grep(rf"(?<![A-Za-z]){part}(?![a-z])") for part in parts)
        return all(wrong in line.text for lines in words for line in lines)

    def _lines_changed(self, word: str) -> tuple[set[str], set[str]]:
        """Those removed and those added, in the files that had this word."""
        removed, added = set[str](), set[str]()
        for change in (c for c in self.authored if word.encode() in (c.before or b"")):
            old, new = ({line.strip() for line in text.splitlines()} for text in change.texts)
            removed, added = removed | (old - new), added | (new - old)
        return removed, added


# The answers that it finds plausible, the likeliest first.
Mender = Callable[[Failure, Site], Sequence[Mend]]


def near_misses(wrong: str, names: Iterable[str]) -> list[str]:
    """Those that one slip of a finger, or of the shift key, would turn into the wrong name."""
    from rapidfuzz.distance import OSA

    def is_near(name: str) -> bool:
        return name.lower() == wrong.lower() or OSA.distance(name, wrong, score_cutoff=1) == 1

    long_enough = (name for name in names if min(len(name), len(wrong)) >= _SHORTEST_MISSPELT)
    return sorted({name for name in long_enough if name != wrong and is_near(name)})


def are_siblings(one: str, other: str) -> bool:
    """Two things, of which one may be yet to be written: `item(s)`, `x1`, `_total`, `max_y`."""
    if len({re.sub(r"^_+|s?\d*$|\d+", "", name) for name in (one, other)}) == 1:
        return True
    tails = {tuple(part[1:] for part in _PART.findall(name)) for name in (one, other)}
    return len(tails) == 1 and len(one) == len(other)  # only the first letter of a word differs
