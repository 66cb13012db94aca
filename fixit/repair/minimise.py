"""Drops whole rounds that the fix turned out not to need.

Never part of a round: tests do not cover all that is right, and a round is one thought.
"""

from collections.abc import Sequence
from dataclasses import replace

from fixit.core.trees import Change, Tree, content_of
from fixit.proposers.base import Candidate
from fixit.repair.gate import Gate
from fixit.repair.state import State, Steps
from fixit.workspace.merge import merge_three_ways


def minimise(gate: Gate, base: State, best: State) -> State:
    # The last round is what made the last gain, so it is needed.
    for unwanted, _ in reversed(best.steps[:-1]):
        steps = _replayed([step for step in best.steps if step[0] != unwanted], base.tree)
        if steps and (smaller := gate.as_good_as(best, steps, base)):
            best = smaller
    return best


def _replayed(steps: Sequence[tuple[int, Candidate]], tree: Tree) -> Steps | None:
    """The same steps from this tree, or None if one of them leans on a step that is gone."""
    replayed = []
    for round_, candidate in steps:
        changes = [_rebased(change, tree) for change in candidate.changes]
        if not all(changes):
            return None
        candidate = replace(candidate, parent=tree, changes=tuple(filter(None, changes)))
        replayed.append((round_, candidate))
        tree = tree.changed(candidate.changes)
    return tuple(replayed)


def _rebased(change: Change, tree: Tree) -> Change | None:
    current = content_of(tree, change.path)
    if current == change.before:
        return change
    merged = merge_three_ways(current, change.before, change.after)
    return None if merged is None else replace(change, before=current, after=merged)
