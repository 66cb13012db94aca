"""Edits that each take back one hunk of the change that broke the tests."""

from collections.abc import Iterator
from difflib import SequenceMatcher

from fixit.core.trees import Change
from fixit.languages.edits.table import Edit

REVERSAL = "reverting a hunk of the breaking change"
_ODDS = 0.5


def reversals(change: Change, source: bytes) -> Iterator[Edit]:
    """`source` is the file as it is now. A hunk that was rewritten since is left out."""
    old, new = ((data or b"").splitlines(keepends=True) for data in (change.before, change.after))
    for hunk in SequenceMatcher(None, old, new).get_grouped_opcodes(1) if old else ():
        was, now = old[hunk[0][1] : hunk[-1][2]], new[hunk[0][3] : hunk[-1][4]]
        written = b"".join(now)
        if source == change.after:
            start = sum(map(len, new[: hunk[0][3]]))
        elif source.count(written) == 1:
            start = source.index(written)
        else:
            continue
        # The more of the author's work it throws away, the less it is the repair that they want.
        odds = _ODDS / max(len(was) + len(now) - 4, 1)
        line = source.count(b"\n", 0, start) + 1
        yield Edit(start, start + len(written), b"".join(was), odds, REVERSAL, line, line).cut(
            source
        )
