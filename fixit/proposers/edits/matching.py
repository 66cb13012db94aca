"""Finds the one place where a hunk belongs, or says exactly why there is none."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import dropwhile

from rapidfuzz import fuzz, process

from fixit.proposers.edits.document import Document
from fixit.proposers.edits.edit import ADD, EditError, Hunk, Step
from fixit.proposers.edits.indentation import reindented

_STRICTEST_FIRST: tuple[Callable[[str], str], ...] = (str, str.rstrip, str.strip)
_PLACES_SHOWN = 3
_LINES_SHOWN = 20
_LINE_WIDTH = 200
_LEAST_SIMILARITY = 50


def place(hunk: Hunk, document: Document) -> tuple[Hunk, int]:
    """The hunk as it fits the file, and the line where it starts."""
    if not hunk.old:
        return hunk, _insertion_point(hunk, document)
    for attempt in (hunk, _without_blank_edges(hunk)):
        old = [document.shown(line) for line in attempt.old]
        if starts := find(old, document.lines):
            start = _the_one(starts, attempt, document)
            return reindented(attempt, document.lines[start : start + len(old)]), start
    if found := _within_a_line(hunk, document):
        return found
    raise EditError(_no_match(hunk.old, document))


def find(old: Sequence[str], lines: Sequence[str]) -> list[int]:
    """Where these lines start, by the strictest comparison that finds them at all."""
    for key in _STRICTEST_FIRST if old else ():
        wanted, keys = [key(line) for line in old], [key(line) for line in lines]
        firsts = (n for n, line in enumerate(keys) if line == wanted[0])
        if starts := [n for n in firsts if keys[n : n + len(wanted)] == wanted]:
            return starts
    return []


def _insertion_point(hunk: Hunk, document: Document) -> int:
    if not document.lines:
        return 0
    if hunk.start is None or not 0 <= hunk.start <= len(document.lines):
        raise EditError(
            f"{document.path} exists already, and the edit does not say where in it the text goes."
            "\nQuote the lines to replace, or a line beside the new ones."
        )
    return hunk.start


def _without_blank_edges(hunk: Hunk) -> Hunk:
    def is_blank(step: Step) -> bool:
        return step.mark != ADD and not step.text.strip()

    steps = [*dropwhile(is_blank, hunk.steps)]
    start = None if hunk.start is None else hunk.start + len(hunk.steps) - len(steps)
    return replace(hunk, steps=[*dropwhile(is_blank, reversed(steps))][::-1], start=start)


def _the_one(starts: Sequence[int], hunk: Hunk, document: Document) -> int:
    if len(starts) == 1:
        return starts[0]
    if hunk.start is not None and hunk.start in starts:
        return hunk.start
    places = (_quote(document, n - 2, n + len(hunk.old) + 2) for n in starts[:_PLACES_SHOWN])
    raise EditError(
        f"The lines to replace occur {len(starts)} times in {document.path}.\n"
        + "\n".join([*places, "Quote enough neighbouring lines to single out one place."])
    )


def _within_a_line(hunk: Hunk, document: Document) -> tuple[Hunk, int] | None:
    """A search for part of a line, which may not start or end inside a word."""
    written = document.shown(hunk.old[0]).rstrip()
    part = written.lstrip()
    if len(hunk.old) > 1 or len(hunk.new) != 1 or hunk.start is not None or not part:
        return None
    pattern = re.compile(rf"(?:(?<!\w)|(?!\w)){re.escape(part)}(?:(?!\w)|(?<!\w))")
    holders = ((n, line) for n, line in enumerate(document.lines) if written in line)
    starts = [n for n, line in holders for _ in pattern.finditer(line)]
    if not starts:
        return None
    start = _the_one(starts, hunk, document)
    before, after = pattern.split(document.lines[start])
    return Hunk.between([document.lines[start]], [before + hunk.new[0].strip() + after]), start


def _no_match(old: Sequence[str], document: Document) -> str:
    cause = f"The lines to replace are not in {document.path}."
    start = _closest(old, document.lines)
    if start is None:
        return f"{cause}\nNothing there is like them. Is it the right file?"
    present = {"", *map(str.strip, document.lines)}
    missing = [line for line in map(str.strip, old) if line not in present]
    if missing:
        cause += f"\nNo line reads `{missing[0][:_LINE_WIDTH]}`."
    closest = _quote(document, start - 1, start + len(old) + 1)
    return f"{cause}\nThe closest, to copy exactly, are {closest}"


def _closest(old: Sequence[str], lines: Sequence[str]) -> int | None:
    """Each wanted line votes for the starts that would put it beside a line like it."""
    stripped = [line.strip()[:_LINE_WIDTH] for line in lines]
    votes: Counter[int] = Counter()
    for offset, line in enumerate(old[:_LINES_SHOWN]):
        wanted = line.strip()[:_LINE_WIDTH]
        alike = process.extract(wanted, stripped, scorer=fuzz.ratio, score_cutoff=_LEAST_SIMILARITY)
        for _, score, number in alike if wanted else ():
            votes[number - offset] += round(score)
    return votes.most_common(1)[0][0] if votes else None


def _quote(document: Document, start: int, end: int) -> str:
    start = max(start, 0)
    lines = document.lines[start : min(end, start + _LINES_SHOWN)]
    text = "\n".join(line[:_LINE_WIDTH] for line in lines)
    return f"lines {start + 1}-{start + len(lines)}:\n```\n{text}\n```"
