"""How many calls lie between a failure and each definition."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from fixit.evidence.scene import Scene
from fixit.evidence.terms import terms
from fixit.languages.grammar import Definition, Kind
from fixit.symbols.index import is_test

_HOPS = 2  # where nothing is known to have run; calls that did run are followed further
_MOST_FOLLOWED, _MOST_FOLLOWED_IF_COVERED = 100, 25
_MOST_FILES = 8
_TEST_AFFIX = re.compile(
    r"([._]test|\.spec|Test)(?=\.\w+$)"
)  # a test file is named after its subject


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
    for _ in range(_MOST_FOLLOWED_IF_COVERED if executed else _MOST_FOLLOWED):
        if not pending:
            break
        caller = pending.popleft()
        for callee in _callees(scene, caller, starts.get(caller), executed):
            if callee not in steps:
                steps[callee] = Step(steps[caller].hops + (not is_test(callee)), caller)
                if is_test(callee):
                    pending.appendleft(callee)
                elif _worth_following(scene, callee, steps[callee].hops):
                    pending.append(callee)
    return steps


def neighbours(scene: Scene, steps: Mapping[Definition, Step]) -> list[Definition]:
    """The functions in the nearest files. Many calls cannot be followed without running them."""
    paths = [path for path in dict.fromkeys(d.path for d in steps) if not is_test(path)]
    subjects = (_TEST_AFFIX.sub("", d.path.rpartition("/")[2]) for d in steps if not paths)
    paths += [
        path for name in dict.fromkeys(subjects) for path in scene.graph.files.ending_with(name)
    ]
    outlines = (scene.graph.module(path).outline for path in paths[:_MOST_FILES])
    return [d for outline in outlines for d in outline.definitions if d.kind is Kind.FUNCTION]


def bystanders(scene: Scene, steps: Mapping[Definition, Step]) -> set[Definition]:
    """Code that ran only to print a failure. By coverage alone, nothing is more suspicious."""
    found = [d for d in scene.executed if d.describes and d not in steps]
    for definition in found:
        used = scene.used_by(definition)
        found += [d for d in used if scene.bands(d) and d not in steps and d not in found]
    return set(found)


def _is_exercised(scene: Scene, member: Definition) -> bool:
    if member.describes:
        tests = (scene.text(test.definition) for test in scene.tests)
        return any(terms(member.short_name) & terms(test) for test in tests)
    return bool(scene.ran(member)) or not scene.executed


def _starts(scene: Scene) -> dict[Definition, Definition | None]:
    """The tests, their fixtures and the stacks, each with the class of its `self` if known."""
    starts: dict[Definition, Definition | None] = {}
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
    for use in scene.uses(caller, instance):
        for definition in use.trail:
            yield definition
            if definition.kind is Kind.CLASS:
                members = scene.graph.implicit_members(definition)
                yield from (m for m in members if _is_exercised(scene, m))
        arrived = use.trail and use.trail[-1].short_name == use.name[-1]
        if use.name[1:] and not arrived:  # a member of something unknown: take those that ran
            yield from executed.get(use.name[-1], ())
