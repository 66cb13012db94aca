"""Stands in for coverage where there is none: what the tests probably ran, by their calls."""

import heapq
import math
from collections import defaultdict
from collections.abc import Sequence

from fixit.evidence.scene import Scene
from fixit.languages.grammar import Definition, Kind
from fixit.symbols.calls import Calls
from fixit.symbols.graph import Test
from fixit.symbols.index import is_test

_PER_CALL = 0.85  # the odds that a call in source is made
_CHECKED, _UNREACHED = 0.6, 0.1  # those of a test's lines before the one that failed, and after
_LEAST = 0.05
_MOST_FOLLOWED = 200
_MOST_FAILING, _MOST_OTHERS = 20, 40
_POWER, _OTHERS = 2, 0.5


def estimated(scene: Scene) -> dict[Definition, float]:
    """Ochiai's coefficient, with odds for counts. The tests beside the failing ones passed."""
    failures = scene.clues.failures
    spread = [*scene.examples, *failures[:: 1 + len(failures) // _MOST_FAILING]]
    failing = {t: f for f in spread[::-1] if (t := scene.test_of(f)) and not f.hides}
    if scene.executed or not failing:
        return {}
    calls = Calls(scene.graph, next(reversed(failing)).definition.path)
    red, green = defaultdict[Definition, float](float), defaultdict[Definition, float](float)
    for test, failure in failing.items():
        stack = {scene.at(frame.file, frame.line): frame.line for frame in scene.frames(failure)}
        for definition, odds in _reached(scene, calls, test, stack).items():
            red[definition] += odds / len(failing)
    for test in _others(scene):
        for definition, odds in _reached(scene, calls, test, {}).items():
            green[definition] += odds / len(failures)
    return {d: odds**_POWER / (odds + green[d]) ** _OTHERS for d, odds in red.items() if not is_test(d)}


def _others(scene: Scene) -> Sequence[Test]:
    failing = {name.partition("[")[0].rpartition("::")[2] for name in (f.name for f in scene.clues.failures)}
    homes = dict.fromkeys((t.definition.path, t.definition.owner, t.suite) for t in scene.tests)
    others = [
        Test(d, suite)
        for path, owner, suite in homes
        for d in scene.graph.module(path).members(owner)
        if d.kind is Kind.FUNCTION and not d.implicit and d.short_name.strip('"') not in failing
    ]
    return others[:: 1 + len(others) // _MOST_OTHERS]


def _reached(
    scene: Scene, calls: Calls, test: Test, stack: dict[Definition, int]
) -> dict[Definition, float]:
    """The odds of the likeliest way to each definition."""
    pending = [(-_CHECKED, fixture) for fixture in scene.graph.fixtures(test)]
    pending = sorted([*pending, *((-1.0, d) for d in [test.definition, *stack])])
    found: dict[Definition, float] = {}
    while pending and len(found) < _MOST_FOLLOWED:
        odds, caller = heapq.heappop(pending)
        if caller in found:
            continue
        found[caller] = -odds
        failed = stack.get(caller)
        for callee, line, sure in calls.made_by(caller) if caller.kind is not Kind.FILE else ():
            place = _PER_CALL if not failed else 1 if line == failed else _CHECKED if line < failed else _UNREACHED
            if callee not in found and -odds * sure * place > _LEAST:
                heapq.heappush(pending, (odds * sure * place, callee))
    return found
