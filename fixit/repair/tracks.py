"""Which tests run the lines that a patch changes."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher

from fixit.core.checks import CheckId
from fixit.core.coverage import Coverage, Lines, span
from fixit.core.trees import Change, Tree
from fixit.workspace.store import changes_between

_MOST_NEIGHBOURS = 300


@dataclass(frozen=True)
class Tracks:
    tree: Tree
    coverage: Coverage

    def covering(self, patched: Tree, most: int) -> tuple[CheckId, ...]:
        """Passing tests that are known to, spread evenly over the suite if there are too many."""
        touched = {c.path: _touched(c) for c in changes_between(self.tree, patched)}
        found = [
            check
            for check, footprint in self.coverage.passing.items()
            if any(footprint.get(path, 0) & lines for path, lines in touched.items())
        ]
        return tuple(found[:: len(found) // (most + 1) + 1])


def neighbours(tests: Iterable[CheckId], others: Iterable[CheckId]) -> list[CheckId]:
    """Some of the others that are in the same files."""
    homes = tuple({re.sub(r"(::|\.\w+\.\w+$).*", "", test) for test in tests})
    return [check for check in others if check.startswith(homes)][:_MOST_NEIGHBOURS]


def _touched(change: Change) -> Lines:
    """In the file as it was: what is replaced, and the line on either side."""
    old, new = (side.splitlines() for side in change.contents)
    lines = 0
    for start, end, _, _ in differences(old, new):
        lines |= span(start, end + 1)
    return lines


def differences(old: list[bytes], new: list[bytes]) -> list[tuple[int, ...]]:
    """The start and end of each, in the old lines and in the new. The common ends are skipped."""
    head = next((n for n, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]), 0)
    ends = enumerate(zip(reversed(old[head:]), reversed(new[head:]), strict=False))
    tail = next((n for n, pair in ends if pair[0] != pair[1]), 0)
    matcher = SequenceMatcher(None, old[head : len(old) - tail], new[head : len(new) - tail])
    edits = (opcode[1:] for opcode in matcher.get_opcodes() if opcode[0] != "equal")
    return [tuple(head + n for n in at) for at in edits]
