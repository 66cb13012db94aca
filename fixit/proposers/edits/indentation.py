"""Undoes in a hunk's new lines the mistake that a model made in indenting its old ones."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from fixit.proposers.edits.edit import ADD, Hunk, Step

_TAB = 4


def reindented(hunk: Hunk, found: Sequence[str]) -> Hunk:
    """`found` is the file's own version of the hunk's old lines."""
    pairs = [(_indent(a), _indent(b)) for a, b in zip(hunk.old, found, strict=True) if a.strip()]
    if all(said == real for said, real in pairs):
        return hunk
    if _only_the_search_is_off(hunk, *pairs[0]):
        pairs = [(real, real) for _, real in pairs]
    # One indentation may stand for two real ones, and then the latest old line decides.
    reals, upcoming = dict(reversed(pairs)), iter(pairs)
    steps = []
    for mark, text in hunk.steps:
        if text.strip() and mark == ADD:
            text = _corrected(_indent(text), reals) + text.lstrip(" \t")
        elif text.strip():
            reals.update([next(upcoming)])
        steps.append(Step(mark, text))
    return replace(hunk, steps=steps)


def _only_the_search_is_off(hunk: Hunk, said: str, real: str) -> bool:
    first = next((line for line in hunk.new if line.strip()), "")
    return _width(said) != _width(real) == _width(_indent(first))


def _corrected(indent: str, reals: Mapping[str, str]) -> str:
    if indent in reals:
        return reals[indent]
    # An odd distance comes from a diff's context line that lost its leading space.
    distances = {said: _width(indent) - _width(said) for said in reals}
    nearest = min(reals, key=lambda said: (distances[said] % 2, abs(distances[said])))
    width = max(_width(reals[nearest]) + round(distances[nearest] * _scale(reals)), 0)
    if any("\t" in real for real in reals.values()):
        return "\t" * (width // _TAB) + " " * (width % _TAB)
    return " " * width


def _scale(reals: Mapping[str, str]) -> float:
    """Two, for a model that writes two spaces wherever the file has four."""
    ratios = {_width(real) / _width(said) for said, real in reals.items() if said}
    proportional = len(reals) > 1 and len(ratios) == 1 and not reals.get("")
    return (ratios.pop() or 1) if proportional else 1


def _indent(line: str) -> str:
    return line.removesuffix(line.lstrip(" \t"))


def _width(indent: str) -> int:
    return len(indent.expandtabs(_TAB))
