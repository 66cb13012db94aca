"""The constants, class attributes and files that a function's result depends on.

They are set on import, so coverage says nothing of them.
"""

from collections.abc import Iterator

from fixit.evidence.scene import Scene
from fixit.languages.grammar import Definition, Kind, Root
from fixit.symbols.index import is_test

_MOST = 30


def data_of(scene: Scene, function: Definition) -> dict[Definition, Definition]:
    """Each with what uses it. A constant may be built from others, or loaded from a file."""
    users = dict.fromkeys([*_named_by(scene, function), *_attributes(scene, function)], function)
    pending = list(users)
    while pending and len(users) < _MOST:
        user = pending.pop(0)
        new = [data for data in _sources(scene, user) if data not in users]
        users |= dict.fromkeys(new, user)
        pending += new
    return users


def _named_by(scene: Scene, definition: Definition) -> list[Definition]:
    return [used for used in scene.used_by(definition) if used.kind in (Kind.VALUE, Kind.FILE)]


def _sources(scene: Scene, data: Definition) -> Iterator[Definition]:
    if data.kind is Kind.VALUE:
        yield from _named_by(scene, data)
        for loader in (used for used in scene.used_by(data) if used.kind is Kind.FUNCTION):
            yield from scene.graph.data_files(loader)


def _attributes(scene: Scene, method: Definition) -> Iterator[Definition]:
    """What it reads from its instance may be set by the subclass that the test uses."""
    read = {use.name[1] for use in scene.uses(method) if use.name[0] == Root.SELF and use.name[1:]}
    owner, graph = scene.graph.owner(method), scene.graph
    code = (d for test in scene.tests[:1] for d in (test.definition, *graph.fixtures(test)))
    classes = (used for d in code for used in scene.used_by(d) if used.kind is Kind.CLASS)
    for lineage in (lineage for lineage in map(graph.lineage, classes) if owner in lineage):
        members = (m for cls in lineage for m in graph.module(cls.path).members(cls.name))
        yield from (
            m for m in members if m.kind is Kind.VALUE and m.short_name in read and not is_test(m)
        )
