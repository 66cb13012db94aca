"""Fuses the signals into one list of suspects.

Each signal puts the candidates in order, and a candidate's odds are the product of
1 / place ** weight, times the square root of the room that it has for a fault. A signal counts only
by place, so its scale does not have to be matched to another's.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from fixit.evidence import changes, estimate, signals
from fixit.evidence.clues import raised
from fixit.evidence.data import data_of
from fixit.evidence.reach import bystanders, neighbours, reach
from fixit.evidence.scene import Scene
from fixit.evidence.signals import Mark, Signal
from fixit.languages.grammar import Definition, Kind
from fixit.symbols.index import is_test

_LEADERS = 3
_UNGUESSED = 1e-5  # of its room is left to code that no call from a failing test leads to
_LONGEST_WHY = 76  # indented, it fits a terminal of 80 columns
_FAVOURED_ODDS = 2  # of breaking hunks and polluting code, against all the rest
_PASSED_ON = 0.02  # of a leader's odds, to the constants and data files that it uses
_PASSED_ON_IF_CHANGED = 0.5
_TEST_ODDS = 0.05  # of test code that raised an error, against the first suspect's


class Ranked(NamedTuple):
    definition: Definition
    odds: float
    why: str
    linked: bool = True  # by more than having run


def rank(scene: Scene) -> list[Ranked]:
    """Likeliest first, with odds that add up to 1."""
    breakage = scene.clues.breakage
    broken = changes.broken(scene, breakage) if breakage else {}
    ranked = _fuse(*_weigh(scene, broken))
    shown_to_matter = {*(broken if breakage and breakage.hunks else ()), *_polluting(scene)}
    ranked = _favoured(ranked, shown_to_matter)
    data = _data_of(scene, ranked[:_LEADERS], broken)
    ranked = ordered([*ranked, *data, *_tests(scene, ranked)])
    total = sum(suspect.odds for suspect in ranked)
    return [suspect._replace(odds=suspect.odds / total) for suspect in ranked]


def _weigh(
    scene: Scene, broken: Mapping[Definition, int]
) -> tuple[dict[Definition, float], list[tuple[float, Signal]]]:
    """Each candidate with its room for a fault, and each signal with its weight."""
    steps = reach(scene)
    miscalled = signals.miscalled(scene, [*steps, *scene.executed])
    found = {*scene.executed, *steps} - bystanders(scene, steps) | {*broken, *miscalled}
    guessed = estimate.rooms(scene)
    found.update(() if scene.executed else neighbours(scene, steps), guessed)
    pool = sorted(definition for definition in found if not is_test(definition))
    rooms = {d: signals.room(scene, d) * (_UNGUESSED if guessed else 1) for d in pool} | guessed
    # A call that failed on its arguments got as far as any line that ran.
    unrun = dict.fromkeys(miscalled, Mark((float("inf"),)))
    rooms |= dict.fromkeys(rooms.keys() & miscalled.keys(), max(rooms.values(), default=1))
    return rooms, [
        (1, {d: Mark((), f"line {n} changed when the tests broke") for d, n in broken.items()}),
        (1, signals.crashes(scene) | signals.unfinished(scene) | miscalled),
        (0.25, signals.stack(scene)),
        (0.5, signals.coverage(scene, pool) | unrun),
        (1, signals.breadth(scene, pool) | unrun),
        (1.25, signals.lateness(scene, pool) | unrun),
        (0 if scene.executed or guessed else 0.25, signals.nearness(steps)),
        (0.5, signals.names(scene, pool)),
        (0.5, signals.wording(scene, pool)),
        (0.25, signals.flagged(changes.recent(scene, pool), "changed recently")),
        (0, signals.flagged(guessed, "within reach of the failing tests")),
    ]


def _fuse(
    rooms: Mapping[Definition, float], weighted: Sequence[tuple[float, Signal]]
) -> list[Ranked]:
    pool, odds = list(rooms), {definition: math.sqrt(room) for definition, room in rooms.items()}
    for weight, signal in weighted:
        for definition, place in zip(pool, _places(signal, pool), strict=True):
            odds[definition] /= place**weight

    def judged(definition: Definition) -> Ranked:
        marks = (signal[definition] for _, signal in weighted if definition in signal)
        reasons = [mark for mark in marks if mark.why]
        why = _in_brief([mark.why for mark in reasons] or ["near the failing code"])
        return Ranked(definition, odds[definition], why, any(mark.links for mark in reasons))

    return ordered([judged(definition) for definition in pool])


def _in_brief(reasons: Sequence[str]) -> str:
    """The strongest reason, and the next one that fits on a line with it."""
    pairs = (f"{reasons[0]}; {other}" for other in reasons[1:])
    return next((pair for pair in pairs if len(pair) <= _LONGEST_WHY), reasons[0])


def _places(signal: Signal, pool: Sequence[Definition]) -> list[float]:
    """Each definition's place, from 1. Equals share the middle one, and the unmarked come last."""
    scores = [(d in signal, signal[d].score if d in signal else ()) for d in pool]
    rising = sorted(scores)
    return [len(pool) - (bisect_left(rising, s) + bisect_right(rising, s) - 1) / 2 for s in scores]


def _polluting(scene: Scene) -> list[Definition]:
    used = (d for test in scene.polluters for d in scene.used_by(test.definition))
    return [definition for definition in used if definition.kind is Kind.FUNCTION]


def _favoured(ranked: Sequence[Ranked], chosen: set[Definition]) -> list[Ranked]:
    """The chosen lead, but not by far: the fix may be in code that a change left behind."""
    own = sum(suspect.odds for suspect in ranked if suspect.definition in chosen)
    others = sum(suspect.odds for suspect in ranked) - own
    boost = max(_FAVOURED_ODDS * others / own, 1) if own else 1
    boosted = [s._replace(odds=s.odds * boost) if s.definition in chosen else s for s in ranked]
    return ordered(boosted)


def _data_of(
    scene: Scene, leaders: Sequence[Ranked], broken: Mapping[Definition, int]
) -> Iterator[Ranked]:
    """A wrong constant shows only in the coverage of the functions that read it."""
    for definition, odds, *_ in leaders:
        users = data_of(scene, definition)
        changed = {*broken, *changes.recent(scene, users)}
        for data, user in users.items():
            why = f"used by {user.label}" + ("; changed recently" if data in changed else "")
            share = _PASSED_ON_IF_CHANGED if data in changed else _PASSED_ON / len(users)
            yield Ranked(data, odds * share, why)


def _tests(scene: Scene, ranked: Sequence[Ranked]) -> Iterator[Ranked]:
    """Test code is a suspect if it raised an error by itself, or if nothing else is."""
    leading = ranked[0].odds if ranked else 1
    for failure in scene.examples:
        for frame in scene.frames(failure)[-1:]:
            test = scene.at(frame.file, frame.line)
            if is_test(test) and (raised(failure) or not ranked):
                untraced = failure.hides is None and not scene.spectrum.failing
                odds = _TEST_ODDS if untraced or _involves_source(scene, test, frame.line) else 2
                yield Ranked(test, leading * odds, f"fails at line {frame.line}")


def _involves_source(scene: Scene, test: Definition, line: int) -> bool:
    used = (d for use in scene.uses(test) if use.line == line for d in use.trail)
    return bool(scene.executed) or any(not is_test(definition) for definition in used)


def ordered(suspects: Sequence[Ranked]) -> list[Ranked]:
    """Likeliest first, and each definition once."""
    best: dict[Definition, Ranked] = {}
    for suspect in sorted(suspects, key=lambda suspect: (-suspect.odds, suspect.definition)):
        best.setdefault(suspect.definition, suspect)
    return list(best.values())
