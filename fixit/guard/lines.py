"""What a change adds and removes, as lines. A line that only moved is neither."""

import re
from collections import Counter

from fixit.core.trees import Change

DOCUMENT = re.compile(r"\.(md|rst|adoc)$|(^|/)(docs?/|change|news|history)[^.]*(\.txt)?$", re.I)
_BLOCK_OR_COMMENT = re.compile(
    rb"""(?P<prose>^[ \t]*r?(\"{3}|'{3})(?s:.*?)\2|(?:^|[ \t])\#[ :].*|^[ \t]*(?://|/\*).*)"""
    rb"""|(\"{3}|'{3})(?s:.*?)\3""",
    re.M,
)


def split_prose(content: bytes) -> tuple[bytes, bytes]:
    """The code of a file, and its comments and docstrings, as far as their look tells."""
    prose = (found["prose"] or b"" for found in _BLOCK_OR_COMMENT.finditer(content))
    code = _BLOCK_OR_COMMENT.sub(lambda found: b"" if found["prose"] else found[0], content)
    return code, b"\n".join(prose)


def code_only(change: Change) -> Change:
    before, after = (split_prose(side)[0] for side in change.contents)
    return Change(change.path, before, after)


def added_and_removed(change: Change) -> tuple[Counter[str], Counter[str]]:
    before, after = (Counter(filter(None, map(str.strip, t.splitlines()))) for t in change.texts)
    return after - before, before - after
