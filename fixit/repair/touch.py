"""Which lines a change touches."""

from difflib import SequenceMatcher

from fixit.core.coverage import Lines, span
from fixit.core.trees import Change


def changed_lines(change: Change) -> Lines:
    """In the file as it was: what is replaced, and the line on either side."""
    old, new = ((side or b"").splitlines() for side in (change.before, change.after))
    touched = 0
    for tag, start, end, _, _ in SequenceMatcher(None, old, new).get_opcodes():
        touched |= 0 if tag == "equal" else span(start, end + 1)
    return touched
