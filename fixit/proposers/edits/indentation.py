"""Carries a model's mistake in indenting the old lines over to the new ones, and undoes it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from fixit.proposers.edits.edit import ADD, Hunk, Step

_SPACES_PER_TAB = 4


def reindented(hunk: Hunk, found: Sequence[str]) -> Hunk:
    """`found` is the file's own version of the hunk's old lines."""
    pairs = [(_indent(a), _indent(b)) for a, b in zip(hunk.old, found, strict=True) if a.strip()]
    if all(said == real for said, real in pairs) or _new_lines_are_right(hunk, *pairs[0]):
        return hunk
    # The same indentation may stand for two real ones, and then the latest line decides.
    reals, upcoming, (nearest, _) = dict(reversed(pairs)), iter(pairs), pairs[0]
    scale, blank = _scale(reals), "\t" if any("\t" in real for _, real in pairs) else " "
    steps = []
    for mark, text in hunk.steps:
        if mark != ADD and text.strip():
            nearest, real = next(upcoming)
            reals[nearest] = real
        elif text.strip():
            width = len(reals[nearest]) + round((len(_indent(text)) - len(nearest)) * scale)
            text = reals.get(_indent(text), blank * width) + text.lstrip(" \t")
        steps.append(Step(mark, text))
    return replace(hunk, steps=steps)


def _indent(line: str) -> str:
    return line.removesuffix(line.lstrip(" \t"))


def _new_lines_are_right(hunk: Hunk, said: str, real: str) -> bool:
    """Only the search was careless, as when it starts at the first word of a line."""
    first = next((line for line in hunk.new if line.strip()), "")
    return said != real == _indent(first)


def _scale(reals: Mapping[str, str]) -> float:
    """How many of the file's characters one of the model's is worth."""
    said_tabs, real_tabs = "\t" in "".join(reals), "\t" in "".join(reals.values())
    ratios = {len(real) / len(said) for said, real in reals.items() if said}
    proportional = len(ratios) == 1 and 0 not in ratios and not reals.get("")
    if proportional and len(reals) > 1:
        return ratios.pop()
    if said_tabs == real_tabs:
        return 1
    return _SPACES_PER_TAB if said_tabs else 1 / _SPACES_PER_TAB
