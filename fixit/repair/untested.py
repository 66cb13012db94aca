"""Finds the patch's new statements that no test runs. The proof says nothing about those."""

import difflib
from collections.abc import Iterator
from typing import NamedTuple

from fixit.core.coverage import Footprint, span
from fixit.core.trees import Change, Tree
from fixit.languages.grammar import Kind
from fixit.languages.runner import Selection
from fixit.repair.bench import Bench, selecting
from fixit.repair.state import State
from fixit.symbols.index import SymbolIndex, is_test

_EVERY_TEST = Selection(prefixes=("",))
_LONGEST_SUITE_SECONDS = 30


class _Statement(NamedTuple):
    path: str
    first: int
    last: int

    def ran_in(self, footprint: Footprint) -> bool:
        return bool(footprint.get(self.path, 0) & span(self.first, self.last))


def untested(bench: Bench, index: SymbolIndex, best: State) -> list[str]:
    """The repaired tests usually run all of it, and only if they do not is the suite traced."""
    left = [s for change in best.changes_with() for s in _new_statements(index, best.tree, change)]
    stages = {"no repaired test": selecting(best.repaired)}
    if best.report.seconds <= _LONGEST_SUITE_SECONDS:
        stages["no test"] = _EVERY_TEST
    for chosen in stages.values():
        if not left or not (ran := bench.trace(best.tree, chosen).ran):
            return []
        left = [statement for statement in left if not statement.ran_in(ran)]
    places = ", ".join(f"{statement.path}:{statement.first}" for statement in left[:10])
    return [f"new lines that {[*stages][-1]} runs in its own process: {places}"] if left else []


def _new_statements(index: SymbolIndex, tree: Tree, change: Change) -> Iterator[_Statement]:
    """Those in functions. What runs on import belongs to no test."""
    if change.after is None or is_test(change.path):
        return
    old, new = (
        [line.strip() for line in (side or b"").splitlines()]
        for side in (change.before, change.after)
    )
    edits = difflib.SequenceMatcher(None, old, new).get_opcodes()
    added = sum(span(start + 1, end) for tag, _, _, start, end in edits if tag != "equal")
    module = index.module(tree, change.path)
    for definition in module.outline.definitions:
        if definition.kind is Kind.FUNCTION and added & span(
            definition.first_line, definition.last_line
        ):
            statements = module.usage(definition).statements
            yield from (
                _Statement(change.path, *lines) for lines in statements if added & span(*lines)
            )
