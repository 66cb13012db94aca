"""Finds the patch's new statements that no test runs. The proof says nothing about those."""

from collections.abc import Iterator
from typing import NamedTuple

from fixit.core.coverage import Footprint, span
from fixit.core.trees import Change, Tree
from fixit.languages.grammar import Kind
from fixit.repair.bench import Bench, selecting
from fixit.repair.state import State
from fixit.repair.tracks import differences
from fixit.symbols.index import SymbolIndex, is_test


class _Statement(NamedTuple):
    path: str
    first: int
    last: int

    def ran_in(self, footprint: Footprint) -> bool:
        return bool(footprint.get(self.path, 0) & span(self.first, self.last))


def untested(bench: Bench, index: SymbolIndex, best: State) -> list[str]:
    """It is known only for the repaired tests and those that ran the changed lines before."""
    new = [s for change in best.changes_with() for s in _new_statements(index, best.tree, change)]
    if not (new and (ran := bench.lines_run(best.tree, selecting(best.repaired)))):
        return []
    places = [f"{s.path}:{s.first}" for s in new if not s.ran_in(ran)]
    return [f"new lines that no related test runs: {', '.join(places[:10])}"] if places else []


def _new_statements(index: SymbolIndex, tree: Tree, change: Change) -> Iterator[_Statement]:
    """Those in functions. What runs on import belongs to no test."""
    if change.after is None or is_test(change.path):
        return
    old, new = ([line.strip() for line in side.splitlines()] for side in change.contents)
    added = sum(span(start + 1, end) for _, _, start, end in differences(old, new))
    module = index.module(tree, change.path)
    for definition in module.outline.definitions:
        lines = span(definition.first_line, definition.last_line)
        if definition.kind is Kind.FUNCTION and added & lines:
            statements = module.usage(definition).statements
            yield from (_Statement(change.path, *s) for s in statements if added & span(*s))
