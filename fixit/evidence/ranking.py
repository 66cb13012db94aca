"""Fuses the signals by rank into one list of suspects."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from fixit.evidence import changes, signals
from fixit.evidence.reach import reach
from fixit.evidence.scene import Scene
from fixit.evidence.signals import Mark, Signal
from fixit.languages.grammar import Definition, Kind
from fixit.symbols.index import is_test


class Ranked(NamedTuple):
    definition: Definition
    share: float  # of the suspicion; all shares add up to 1
    why: str


def weighted_signals(scene):
    steps = reach(scene)
    breakage = scene.clues.breakage
    broken = changes.broken(scene, breakage) if breakage else []
    found = list(dict.fromkeys([*scene.executed, *steps, *broken]))
    pool = [d for d in found if not is_test(d.path)] or found
    return pool, [
        (3, dict.fromkeys(broken, Mark(1, "changed when the tests broke"))),
        (1, signals.stack(scene)),
        (2, signals.coverage(scene, pool)),
        (1, signals.nearness(steps)),
        (0.5, signals.names(scene, pool)),
        (0.5, signals.wording(scene, pool)),
        (0.25, dict.fromkeys(changes.recent(scene, pool), Mark(1, "changed recently"))),
    ]


def rank(scene: Scene) -> list[Ranked]:
    pool, weighted = weighted_signals(scene)
    odds = dict.fromkeys(pool, 1.0)
    for weight, signal in weighted:
        for definition, place in zip(pool, _places(signal, pool), strict=True):
            odds[definition] /= place**weight
    total = sum(odds.values())
    order = sorted(pool, key=lambda d: (-odds[d], d))
    return [
        Ranked(
            d, odds[d] / total, "; ".join(filter(None, (s[d].why for _, s in weighted if d in s)))
        )
        for d in order
    ]


def _places(signal: Signal, pool: Sequence[Definition]) -> list[float]:
    """Each definition's place, from 1. Equals share the middle one, and the unmarked come last."""
    keys = [-signal[d].score if d in signal else math.inf for d in pool]
    ordered = sorted(keys)
    return [(bisect_left(ordered, key) + 1 + bisect_right(ordered, key)) / 2 for key in keys]
