"""Chooses which lines of a definition to show."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fixit.core.coverage import span
from fixit.evidence.scene import Scene
from fixit.evidence.spectrum import numbers
from fixit.languages.grammar import Definition, Kind
from fixit.symbols.index import is_test

_SIGNATURE_LINES = 8
_STATEMENT_LINES = 8
_IMPORT_LINES = 15
_BRIEF_DOC = 1
_SCRAP = 2  # lines; so little of a long comment above a definition says nothing
_AHEAD = 4  # lines of a test shown after its failure, for each one before it
_NEAR = 2  # lines kept on each side of one that ran


class Size(NamedTuple):
    """The most lines to show of a definition, and of its documentation."""

    lines: int
    doc: int


class Excerpt(NamedTuple):
    path: str
    lines: frozenset[int]
    caption: tuple[Definition, str] | None = None  # what it is, and why it is shown
    is_central: bool = False  # what else its file defines is worth naming


def code(scene: Scene, definition: Definition, size: Size) -> Excerpt:
    """A definition, cut if need be to the statements that are nearest to the failure."""
    lines = _without_long_doc(definition, size.doc)
    if len(lines) > size.lines and (members := _members(scene, definition)):
        lines = [line for member in members for line in _header(scene, member)]
    if len(lines) > size.lines:
        lines = [*_header(scene, definition), *_nearest(scene, definition, lines, size.lines)]
    return Excerpt(definition.path, frozenset([*_enclosing(scene, definition), *lines]))


def whole(scene: Scene, definition: Definition, most: int) -> Excerpt:
    """All of a definition but its long documentation, or nothing."""
    if len(_without_long_doc(definition, _BRIEF_DOC)) > most:
        return Excerpt(definition.path, frozenset())
    return code(scene, definition, Size(most, _BRIEF_DOC))


def brief(scene: Scene, definition: Definition, most: int) -> Excerpt:
    """All of a short definition, or the signature of a long one."""
    short = whole(scene, definition, most)
    return short if short.lines else signature(scene, definition)


def signature(scene: Scene, definition: Definition) -> Excerpt:
    lines = [*_enclosing(scene, definition), *_header(scene, definition)]
    return Excerpt(definition.path, frozenset(lines))


def statement(scene: Scene, path: str, line: int) -> Excerpt:
    """The statement at a line, under the heading of the definition that it is in."""
    if not (definition := scene.graph.module(path).at(line)):
        return Excerpt(path, frozenset([line]))
    lines = _completed(scene, definition, [line])
    return Excerpt(path, signature(scene, definition).lines.union(lines))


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


def all_imports(scene: Scene, path: str) -> Excerpt:
    """Those above a file's first definition, if they are few: an edit may need any of them."""
    outline = scene.graph.module(path).outline
    code = (d.first_line for d in outline.definitions if d.kind is not Kind.VALUE)
    end = min(code, default=0)
    spans = (range(i.first_line, i.last_line + 1) for i in outline.imports if i.last_line < end)
    lines = frozenset(line for each in spans for line in each)
    return Excerpt(path, lines if len(lines) <= _IMPORT_LINES else frozenset())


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
    if dropped and first == definition.first_line and kept <= _SCRAP:
        dropped = range(first, last + 1)
    return [n for n in range(definition.first_line, definition.last_line + 1) if n not in dropped]


def _members(scene: Scene, definition: Definition) -> list[Definition]:
    module = scene.graph.module(definition.path)
    if definition.kind is Kind.CLASS:
        return module.members(definition.name)
    return module.members("") if definition == module.whole else []


def _header(scene: Scene, definition: Definition) -> Iterable[int]:
    """The whole signature, with its decorators unless they are long."""
    lines = range(definition.first_line, max(definition.body_line, definition.first_line + 1))
    if definition.doc and definition.doc[0] == definition.first_line:
        lines = range(definition.doc[1] + 1, max(lines.stop, definition.doc[1] + 2))
    if len(lines) <= _SIGNATURE_LINES:
        return lines
    text = scene.graph.module(definition.path).lines
    named = re.compile(rf"\s{re.escape(definition.short_name)}\s*[(\[:]")
    return range(next((n for n in lines if named.search(text[n - 1])), lines.start), lines.stop)


def _enclosing(scene: Scene, definition: Definition) -> Iterable[int]:
    owner = scene.graph.owner(definition)
    return _header(scene, owner) if owner else ()


def _nearest(scene: Scene, definition: Definition, lines: Sequence[int], most: int) -> set[int]:
    hot, ran = _hot_lines(scene, definition), numbers(scene.ran(definition))

    def remoteness(line: int) -> tuple[bool, float]:
        if not is_test(definition):
            return _distance(line, ran) > _NEAR, _distance(line, hot)
        # What a test checks after the line that failed has to pass too.
        return False, _distance(line, hot) / (_AHEAD if hot and line > hot[-1] else 1)

    body = [line for line in lines if line >= definition.body_line]
    return _completed(scene, definition, sorted(body, key=remoteness)[:most])


def _completed(scene: Scene, definition: Definition, lines: Iterable[int]) -> set[int]:
    """These lines, and the rest of each short statement that they are part of."""
    chosen = set(lines)
    for first, last in scene.graph.module(definition.path).usage(definition).statements:
        if last - first < _STATEMENT_LINES and not chosen.isdisjoint(range(first, last + 1)):
            chosen.update(range(first, last + 1))
    return chosen


def _hot_lines(scene: Scene, definition: Definition) -> list[int]:
    suspicious = sum(band.lines for band in scene.bands(definition)[:1]) & scene.ran(definition)
    return scene.failed_lines(definition) or numbers(suspicious)


def _distance(line: int, marks: Sequence[int]) -> int:
    place = bisect_left(marks, line)
    return min((abs(line - mark) for mark in marks[max(place - 1, 0) : place + 1]), default=0)
