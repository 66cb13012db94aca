"""Which of today's definitions a change touched."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from fixit.core.trees import Breakage, Change
from fixit.evidence.scene import Scene
from fixit.languages.grammar import Definition
from fixit.symbols.source import decode, grammar_of

_MOST_FILES = 10  # that are read only because they changed


def broken(scene: Scene, breakage: Breakage) -> dict[Definition, int]:
    """What the change touched and at which line, narrowed to the hunks that are known to matter."""
    changes = [change for change in breakage.changes if change.path in breakage.hunks]
    shown = {row[1:] for row in breakage.hunks.splitlines()} if changes else None
    return _definitions(scene, _relevant(scene, changes or breakage.changes), shown)


def recent(scene: Scene, nearby: Iterable[Definition]) -> list[Definition]:
    """What changed in the files of these definitions. A first commit changes nothing."""
    paths = {definition.path for definition in nearby}
    changes = scene.clues.recent
    if all(change.before is None for change in changes):
        return []
    return [*_definitions(scene, _relevant(scene, [c for c in changes if c.path in paths]))]


def _relevant(scene: Scene, changes: Sequence[Change]) -> list[Change]:
    present = [change for change in changes if change.path in scene.graph.files]
    present.sort(key=lambda c: (c.path not in scene.spectrum.ran, not grammar_of(c.path), c.path))
    return present[:_MOST_FILES]


def _definitions(
    scene: Scene, changes: Iterable[Change], among: set[str] | None = None
) -> dict[Definition, int]:
    found: dict[Definition, int] = {}
    for change in changes:
        now = scene.graph.module(change.path).lines
        last = 0
        for line in _touched(decode(change.path, change.before or b"").lines, now):
            if among is None or now[line - 1] in among:
                definition = scene.at(change.path, line)
                if line > last or scene.graph.module(change.path).at(line):
                    found.setdefault(definition, line)
                    last = definition.last_line
    return found


def _touched(before: Sequence[str], now: Sequence[str]) -> Iterator[int]:
    """The lines that are new, or next to a gap. Unlike a true diff, this takes linear time."""
    known = {"", *before}
    neighbours = set(pairwise(["", *before]))
    for number, (above, line) in enumerate(pairwise(["", *now]), 1):
        if line not in known or (above in known and (above, line) not in neighbours):
            if line.strip():
                yield number
            elif above.strip():
                yield number - 1
