"""How many calls lie between a failure and each definition."""

from collections import defaultdict, deque
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from fixit.evidence.scene import Scene
from fixit.languages.grammar import Definition, Kind
from fixit.symbols.graph import Use
from fixit.symbols.index import is_test

_HOPS = 2  # where nothing is known to have run; calls that did run are followed further
_MOST_FOLLOWED = 100


class Step(NamedTuple):
    hops: int
    caller: Definition | None


def reach(scene: Scene) -> dict[Definition, Step]:
    executed = defaultdict(list)
    for definition in scene.executed:
        executed[definition.short_name].append(definition)
    starts = _starts(scene)
    steps = dict.fromkeys(starts, Step(0, None))
    pending = deque(steps)
    for _ in range(_MOST_FOLLOWED):
        if not pending:
            break
        caller = pending.popleft()
        for callee in _callees(scene, caller, starts.get(caller), executed):
            if callee not in steps:
                steps[callee] = Step(steps[caller].hops + (not is_test(callee.path)), caller)
                if is_test(callee.path):
                    pending.appendleft(callee)
                elif _worth_following(scene, callee, steps[callee].hops):
                    pending.append(callee)
    return steps


def _starts(scene: Scene) -> dict[Definition, Definition | None]:
    """The tests, their fixtures and the stacks, each with the class of its `self` if known."""
    starts = {}
    for test in scene.tests + scene.polluters:
        starts |= dict.fromkeys([test.definition, *scene.graph.fixtures(test)], test.suite)
    for failure in scene.examples:
        for frame in scene.frames(failure):
            starts.setdefault(scene.at(frame.file, frame.line), None)
    return starts


def _worth_following(scene: Scene, definition: Definition, hops: int) -> bool:
    if definition.kind is Kind.FUNCTION and scene.executed:
        return bool(scene.ran(definition))
    return definition.kind is not Kind.FILE and hops < _HOPS


def _callees(
    scene: Scene,
    caller: Definition,
    instance: Definition | None,
    executed: Mapping[str, list[Definition]],
) -> Iterator[Definition]:
    yield from scene.graph.data_files(caller)
    for use in scene.graph.uses(caller, instance):
        for definition in use.trail:
            yield definition
            if definition.kind is Kind.CLASS:
                members = scene.graph.implicit_members(definition)
                yield from (m for m in members if scene.ran(m) or not scene.executed)
        if not _arrived(use):
            yield from executed.get(use.name[-1], ()) if len(use.name) > 1 else ()
            yield from _alternatives(scene, use)


def _arrived(use: Use) -> bool:
    return bool(use.trail) and use.trail[-1].short_name == use.name[-1]


def _alternatives(scene: Scene, use: Use) -> list[Definition]:
    """Where a file lacks a name, what it has instead: one of them may have had that name."""
    if use.trail and use.trail[-1].kind is Kind.FILE and not scene.executed:
        return scene.graph.module(use.trail[-1].path).members("")
    return []
