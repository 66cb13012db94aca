"""Edits that each take back one hunk of the change that broke the tests."""

from collections.abc import Iterator
from difflib import SequenceMatcher

from fixit.core.trees import Change
from fixit.languages.edits.table import Edit

_KIND = "reverting a hunk of the breaking change"
_ODDS = 0.5
_CONTEXT_LINES = 4  # one above a hunk and one below, in each version


def reversals(change: Change, source: bytes) -> Iterator[Edit]:
    """`source` is the file as it is now. A hunk that was rewritten since is left out."""
    old, new = (side.splitlines(keepends=True) for side in change.contents)
    for hunk in SequenceMatcher(None, old, new).get_grouped_opcodes(1) if old else ():
        (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = hunk[0], hunk[-1]
        was, now = old[old_start:old_end], new[new_start:new_end]
        written = b"".join(now)
        if source == change.after:
            start = sum(map(len, new[:new_start]))
        elif source.count(written) == 1:
            start = source.index(written)
        else:
            continue
        # The more of the author's work it throws away, the less it is the repair that they want.
        odds = _ODDS / max(len(was) + len(now) - _CONTEXT_LINES, 1)
        line = source.count(b"\n", 0, start) + 1
        edit = Edit(start, start + len(written), b"".join(was), odds, _KIND, line, line)
        yield edit.cut(source)
