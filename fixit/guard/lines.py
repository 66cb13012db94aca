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


def text(content: bytes | None) -> str:
    return (content or b"").decode(errors="replace")


def split_prose(content: bytes | None) -> tuple[bytes, bytes]:
    """The code of a file, and its comments and docstrings, as far as their look tells."""
    prose = (found["prose"] or b"" for found in _BLOCK_OR_COMMENT.finditer(content or b""))
    code = _BLOCK_OR_COMMENT.sub(lambda found: b"" if found["prose"] else found[0], content or b"")
    return code, b"\n".join(prose)


def added_and_removed(change: Change) -> tuple[Counter[str], Counter[str]]:
    before, after = (
        Counter(filter(None, map(str.strip, text(content).splitlines())))
        for content in (change.before, change.after)
    )
    return after - before, before - after
