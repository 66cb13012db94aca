"""How large a patch may be."""

from collections.abc import Iterator, Sequence

from fixit.core.findings import Objection, Ruling
from fixit.core.trees import Change
from fixit.guard.lines import added_and_removed

MAX_FILES = 100
MAX_LINES = 1_500
MAX_NEW_TEXT = 200_000
_LAYOUT = b" \t\r\n\\'\"(),;"


def check(changes: Sequence[Change]) -> Iterator[Objection]:
    edits = [added_and_removed(change) for change in changes if not _only_reformats(change)]
    lines = sum(added.total() + removed.total() for added, removed in edits)
    written = sum(len(line) * count for added, _ in edits for line, count in added.items())
    growth = sum(len(after) - len(before) for before, after in (c.contents for c in changes))
    for amount, limit, unit in (
        (len(edits), MAX_FILES, "files"),
        (lines, MAX_LINES, "lines"),
        (max(written, growth), MAX_NEW_TEXT, "characters"),
    ):
        if amount > limit:
            reason = f"The patch changes {amount:,} {unit}, so cut it down to at most {limit:,}."
            yield Objection(Ruling.REJECT, "too-large", "", None, reason)
            return


def _only_reformats(change: Change) -> bool:
    """A formatter's fix can touch any number of lines. The inspectors still read all of it."""
    if change.before is None or change.after is None:
        return False
    return change.before.translate(None, _LAYOUT) == change.after.translate(None, _LAYOUT)
