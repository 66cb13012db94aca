"""Chooses which lines of a definition to show."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fixit.core.coverage import span
from fixit.evidence.scene import Scene
from fixit.evidence.spectrum import numbers
from fixit.languages.grammar import Definition, Kind

_SIGNATURE_LINES = 8
_NEAR = 2  # lines kept on each side of one that ran


class Size(NamedTuple):
    """The most lines to show of a definition, and of its documentation."""

    lines: int
    doc: int


class Excerpt(NamedTuple):
    path: str
    lines: frozenset[int]
    caption: str = ""


def code(scene: Scene, definition: Definition, size: Size) -> Excerpt:
    """A definition, cut if need be to the lines that are nearest to the failure."""
    lines = _without_long_doc(definition, size.doc)
    if len(lines) > size.lines and (members := _members(scene, definition)):
        lines = [line for member in members for line in _header(member)]
    if len(lines) > size.lines:
        hot, ran = _hot_lines(scene, definition), numbers(scene.ran(definition))
        lines.sort(key=lambda line: (_distance(line, ran) > _NEAR, _distance(line, hot), line))
        lines = [*_header(definition), *lines[: size.lines]]
    return Excerpt(definition.path, frozenset([*_enclosing(scene, definition), *lines]))


def signature(scene: Scene, definition: Definition) -> Excerpt:
    summary = []
    if definition.doc:
        text = scene.graph.module(definition.path).lines
        first, last = definition.doc
        worded = (n for n in range(first, last + 1) if any(map(str.isalpha, text[n - 1])))
        summary = list(range(first, next(worded, first) + 1))
    lines = [*_enclosing(scene, definition), *_header(definition), *summary]
    return Excerpt(definition.path, frozenset(lines))


def imports(scene: Scene, definition: Definition) -> Excerpt:
    """The statements that bring in the names which a definition uses."""
    module = scene.graph.module(definition.path)
    used = {name[0] for name, _ in module.usage(definition).references}
    lines = {
        line
        for item in module.outline.imports
        if item.alias in used
        for line in range(item.first_line, item.last_line + 1)
        if item.last_line - item.first_line < _SIGNATURE_LINES
        or line in (item.first_line, item.last_line)
        or item.alias in module.lines[line - 1]
    }
    return Excerpt(definition.path, frozenset(lines))


def not_run(scene: Scene, definition: Definition) -> str:
    """The statements of a function that no failing test ran, such as `12-15, 20`."""
    ran = scene.ran(definition)
    stretches: list[tuple[int, int]] = []
    for first, last in scene.graph.module(definition.path).usage(definition).statements:
        if ran and not ran & span(first, last):
            if stretches and not ran & span(stretches[-1][0], first):
                first, previous = stretches.pop()
                last = max(last, previous)
            stretches.append((first, last))
    return ", ".join(line_range(first, last) for first, last in stretches)


def line_range(first: int, last: int) -> str:
    return f"{first}-{last}" if last > first else str(first)


def _without_long_doc(definition: Definition, kept: int) -> list[int]:
    """The line that closes the documentation stays, so that the rest reads as code."""
    first, last = definition.doc or (0, 0)
    dropped = range(first + kept, last)
    return [n for n in range(definition.first_line, definition.last_line + 1) if n not in dropped]


def _members(scene: Scene, definition: Definition) -> list[Definition]:
    module = scene.graph.module(definition.path)
    if definition.kind is Kind.CLASS:
        return module.members(definition.name)
    return module.members("") if definition == module.whole else []


def _header(definition: Definition) -> Iterable[int]:
    end = max(definition.body_line, definition.first_line + 1)
    return range(max(definition.first_line, end - _SIGNATURE_LINES), end)


def _enclosing(scene: Scene, definition: Definition) -> Iterable[int]:
    owner = scene.graph.owner(definition)
    return _header(owner) if owner else ()


def _hot_lines(scene: Scene, definition: Definition) -> list[int]:
    suspicious = sum(band.lines for band in scene.bands(definition)[:1]) & scene.ran(definition)
    return scene.failed_lines(definition) or numbers(suspicious)


def _distance(line: int, marks: Sequence[int]) -> int:
    place = bisect_left(marks, line)
    return min((abs(line - mark) for mark in marks[max(place - 1, 0) : place + 1]), default=0)
