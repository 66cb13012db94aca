"""Puts untrusted text into Markdown, where it can only be read."""

import re
from itertools import pairwise

from fixit.core.text import printable

_CODE_SPAN = re.compile(r"`([^`\n]+)`")
# What could start markup, a link, a mention or a reference to an issue.
_ACTIVE = re.compile(r"[\\`*<>\[\]|~&@#$!]|://|www\.|(?<!\w)_|GH-\d", re.IGNORECASE)


def code(text: object) -> str:
    plain = " ".join(printable(str(text)).split())
    ticks = "`" * (_longest_ticks(plain) + 1)
    return f"{ticks} {plain} {ticks}" if "`" in plain else f"`{plain}`" if plain else ""


def block(text: str, language: str = "") -> str:
    plain = printable(text).rstrip("\n")
    fence = "`" * max(3, _longest_ticks(plain) + 1)
    return f"{fence}{language}\n{plain}\n{fence}"


def prose(text: str) -> str:
    """One paragraph. Its code spans stay, and every word that could act becomes one."""
    pieces = _CODE_SPAN.split(" ".join(printable(text).split()))
    words = [
        (code(piece) or " ") if position % 2 else " ".join(map(_inert, piece.split(" ")))
        for position, piece in enumerate(pieces)
    ]
    # Two spans that touch would be read as one with a longer delimiter.
    joined = "".join(
        f" {word}" if word.startswith("`") and before.endswith("`") else word
        for before, word in pairwise(["", *filter(None, words)])
    )
    return re.sub(r"^(?=[-+=])|(?<=^\d)(?=[.)] )", r"\\", joined)


def _inert(word: str) -> str:
    return code(word) if _ACTIVE.search(word) else word


def _longest_ticks(text: str) -> int:
    return max(map(len, re.findall(r"`+", text)), default=0)
