"""Stands in for coverage where there is none: what the failing tests probably ran."""

import heapq
from collections import defaultdict
from pathlib import PurePosixPath

from fixit.evidence.scene import Scene
from fixit.languages.grammar import Definition, Kind
from fixit.symbols.calls import Calls
from fixit.symbols.graph import Test
from fixit.symbols.index import is_test

_MADE = 0.95  # the odds that a call in the source is made
_CHECKED, _UNREACHED = 0.6, 0.1  # those of a call before a line that failed, and after it
_LEAST = 0.03
_NAMESAKE = 1.5  # times the odds, in the file that a test's file is named after
_MOST_FOLLOWED, _MOST_TESTS = 200, 20


def rooms(scene: Scene) -> dict[Definition, float]:
    """Each function's room for a fault: its size, by how surely all the failing tests run it."""
    failures = [] if scene.executed else scene.clues.failures
    spread = [*failures[:: 1 + len(failures) // _MOST_TESTS], *scene.examples[: len(failures)]]
    tests = {t: f for f in spread if f.hides is None and (t := scene.test_of(f))}
    if not tests:
        return {}
    calls = Calls(scene.graph, next(iter(tests)).definition.path)
    homes = " ".join(_stem(test.suite or test.definition) for test in tests)
    odds = defaultdict(list)
    for test, failure in tests.items():
        stack = {scene.at(frame.file, frame.line): frame.line for frame in scene.frames(failure)}
        for definition, sure in _reached(scene, calls, test, stack).items():
            odds[definition].append(sure * (_NAMESAKE if _stem(definition) in homes else 1))
    return {
        d: (sum(each) / len(tests)) ** 3 * (len(each) / len(tests)) ** 4 * size**1.5
        for d, each in odds.items()
        if d.kind is Kind.FUNCTION and not is_test(d)
        if (size := len(scene.graph.module(d.path).usage(d).statements))
    }


def _reached(
    scene: Scene, calls: Calls, test: Test, stack: dict[Definition, int]
) -> dict[Definition, float]:
    """The odds of the likeliest way to each definition."""
    pending = sorted((-1.0, definition) for definition in [test.definition, *stack])
    pending += sorted((-_CHECKED, fixture) for fixture in scene.graph.fixtures(test))
    found: dict[Definition, float] = {}
    while pending and len(found) < _MOST_FOLLOWED:
        odds, caller = heapq.heappop(pending)
        if caller not in found and caller.kind is not Kind.FILE:
            found[caller] = -odds
            for callee, line, sure in calls.made_by(caller):
                onward = odds * sure * _made(line, stack.get(caller))
                if -onward > _LEAST:
                    heapq.heappush(pending, (onward, callee))
    return found


def _made(line: int, failed: int | None) -> float:
    if failed is None or line == failed:
        return _MADE
    return _CHECKED if line < failed else _UNREACHED


def _stem(definition: Definition) -> str:
    return PurePosixPath(definition.path).stem
