"""Lays out prose and code within a budget. Code is shown exactly as it is in its file."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from fixit.core.conversation import estimate_tokens
from fixit.evidence.excerpts import Excerpt, line_range
from fixit.symbols.graph import Graph

_LONGEST_LINE = 1000  # a longer one is left out whole: half a line could not be searched for
_GAP_FILLED = (
    60  # characters; a shorter stretch costs little more than the note that it is left out
)


class Page:
    """Things are added in order of worth. What does not fit is left out whole."""

    def __init__(self, graph: Graph, budget: int) -> None:
        self.budget = budget
        self.tokens = 0
        self._graph = graph
        self._prose: list[str] = []
        self._excerpts: dict[str, list[Excerpt]] = {}
        self._listings: dict[str, str] = {}

    def __str__(self) -> str:
        text = "\n\n".join([*self._prose, *self._listings.values()])
        return text.encode(errors="replace").decode()  # bytes that were not text become `?`

    def say(self, text: str) -> bool:
        if fits := self._spend(_tokens(text), self.budget):
            self._prose.append(text)
        return fits

    def cost(self, excerpt: Excerpt) -> int:
        """The tokens that showing this would add."""
        return _tokens(self._listing_with(excerpt)) - _tokens(self._listings.get(excerpt.path, ""))

    def show(self, excerpt: Excerpt, within: int | None = None) -> bool:
        """Add code, if the whole page then stays `within` so many tokens."""
        limit = self.budget if within is None else min(within, self.budget)
        if fits := bool(excerpt.lines) and self._spend(self.cost(excerpt), limit):
            self._listings[excerpt.path] = self._listing_with(excerpt)
            self._excerpts.setdefault(excerpt.path, []).append(excerpt)
        return fits

    def _listing_with(self, excerpt: Excerpt) -> str:
        path = excerpt.path
        excerpts = [*self._excerpts.get(path, ()), excerpt]
        return _listing(path, self._graph.module(path).lines, excerpts)

    def _spend(self, cost: int, limit: int) -> bool:
        if fits := self.tokens + cost <= limit:
            self.tokens += cost
        return fits


def fenced(text: str, kind: str = "") -> str:
    """In a fence longer than any that the text could close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{kind}\n{text}\n{fence}"


def _tokens(text: str) -> int:
    return estimate_tokens(f"{text}\n\n") if text else 0


def _listing(path: str, lines: Sequence[str], excerpts: Sequence[Excerpt]) -> str:
    wanted = {number for excerpt in excerpts for number in excerpt.lines}
    shown = sorted(n for n in wanted if 0 < n <= len(lines) and len(lines[n - 1]) <= _LONGEST_LINE)
    captions = dict.fromkeys(f"- {excerpt.caption}" for excerpt in excerpts if excerpt.caption)
    return "\n".join([f"## {path}", *captions, fenced("\n".join(_rows(lines, shown)))])


def _rows(lines: Sequence[str], shown: Sequence[int]) -> Iterator[str]:
    for above, number in pairwise([0, *shown, len(lines) + 1]):
        gap = lines[above : min(number - 1, above + _GAP_FILLED)]
        if sum(len(line) + 1 for line in gap) >= _GAP_FILLED:
            yield f"[... L{line_range(above + 1, number - 1)} not shown ...]"
        else:
            yield from gap
        yield from lines[number - 1 : number]
