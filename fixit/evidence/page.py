"""Lays out prose and code within a budget. Code is shown exactly as it is in its file."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise

from fixit.core.conversation import estimate_tokens
from fixit.evidence.excerpts import Excerpt, line_range
from fixit.languages.grammar import Definition, Kind
from fixit.symbols.graph import Graph
from fixit.symbols.index import Module

_LONGEST_LINE = 1000  # a longer one is left out whole: half a line could not be searched for
_GAP_FILLED = 60  # characters; a shorter stretch costs little more than a note that it is left out
_MOST_NAMED = 12
_MOST_TRIED = 300  # each try lays out a whole file's listing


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

    def show_some(self, excerpts: Iterable[Excerpt], tokens: int) -> None:
        """Add those that fit in so many more tokens."""
        limit = self.tokens + tokens
        for excerpt in islice(excerpts, _MOST_TRIED):
            self.show(excerpt, within=limit)

    def _listing_with(self, excerpt: Excerpt) -> str:
        excerpts = [*self._excerpts.get(excerpt.path, ()), excerpt]
        return _listing(self._graph.module(excerpt.path), excerpts)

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


def _listing(module: Module, excerpts: Sequence[Excerpt]) -> str:
    lines, wanted = module.lines, {number for excerpt in excerpts for number in excerpt.lines}
    shown = sorted(n for n in wanted if 0 < n <= len(lines) and len(lines[n - 1]) <= _LONGEST_LINE)
    captions: dict[Definition, str] = {}
    for definition, role in (excerpt.caption for excerpt in excerpts if excerpt.caption):
        place = line_range(definition.first_line, definition.last_line)
        captions.setdefault(definition, f"- {definition.label} ({place}), {role}")
    rows = _rows(module, shown, names_gaps=any(excerpt.is_central for excerpt in excerpts))
    return "\n".join([f"## {module.path}", *captions.values(), fenced("\n".join(rows))])


def _rows(module: Module, shown: Sequence[int], names_gaps: bool) -> Iterator[str]:
    lines = module.lines
    for above, number in pairwise([0, *shown, len(lines) + 1]):
        gap = lines[above : min(number - 1, above + _GAP_FILLED)]
        if sum(len(line) + 1 for line in gap) >= _GAP_FILLED:
            names = _defined_between(module, above, number) if names_gaps else ""
            yield f"[... L{line_range(above + 1, number - 1)} hidden{names}]"
        else:
            yield from gap
        yield from lines[number - 1 : number]


def _defined_between(module: Module, above: int, below: int) -> str:
    """The functions and classes in a gap, unless they are too many to tell anything."""
    inside = [d for d in module.outline.definitions if above < d.first_line <= d.last_line < below]
    owners = {definition.name for definition in inside}
    outer = (d for d in inside if d.kind is not Kind.VALUE and d.owner not in owners)
    names = list(dict.fromkeys(definition.short_name for definition in outer))
    return f": {', '.join(names)}" if 0 < len(names) <= _MOST_NAMED else ""
