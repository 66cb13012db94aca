"""Splits a reply into its prose and its edits."""

import re
from collections.abc import Container
from dataclasses import dataclass

from fixit.proposers.edits import blocks, diffs
from fixit.proposers.edits.edit import Block, Edit, EditError

_FENCE = re.compile(r"\s*(`{3,}+|~{3,}+)[^`]*")
_EMPTY_FENCES = re.compile(r"^[ \t]*(`{3,}+|~{3,}+)[^`\n]*\n\s*\1[ \t]*$", re.MULTILINE)
_STRAY = re.compile(r"\s*(@@( -\d.*| \.\.\. @@)?|>{5,9} ?REPLACE)\s*")


@dataclass(frozen=True)
class Parsed:
    prose: str
    edits: tuple[Edit, ...]


def parse(reply: str, paths: Container[str]) -> Parsed:
    """Raises EditError for an edit that is malformed. `paths` are the files that exist."""
    lines = re.split(r"\r?\n", reply.removeprefix("\ufeff"))
    prose: list[str] = []
    edits: list[Edit] = []
    fence, at, since_edit = None, 0, 0
    while at < len(lines):
        if blocks.starts(lines[at]):
            previous = edits[-1].path if edits and isinstance(edits[-1], Block) else None
            above = prose[since_edit:]
            block, at = blocks.read(lines, at, blocks.take_path(above, paths) or previous)
            prose[since_edit:] = above
            edits.append(block)
            since_edit = len(prose)
        elif diffs.starts(lines, at):
            diff, at = diffs.read(lines, at, fence, paths)
            edits.append(diff)
            since_edit = len(prose)
        else:
            _refuse_stray(lines[at])
            fence = _fence_after(lines[at], fence)
            prose.append(lines[at])
            at += 1
    text = _EMPTY_FENCES.sub("", "\n".join(prose))
    return Parsed(re.sub(r"\n{3,}", "\n\n", text).strip(), tuple(edits))


def _fence_after(line: str, fence: str | None) -> str | None:
    if fence:
        return None if line.strip().startswith(fence) else fence
    opening = _FENCE.fullmatch(line)
    return opening[1] if opening else None


def _refuse_stray(line: str) -> None:
    """Part of an edit outside any edit: applying the rest would apply half of what was meant."""
    if _STRAY.fullmatch(line):
        raise EditError(
            f"The line `{line.strip()[:80]}` belongs to no edit.\n"
            "A hunk needs `--- a/path` and `+++ b/path` above it, and each of its lines starts "
            "with a space, `-` or `+`. A block starts with `<<<<<<< SEARCH` on a line of its own."
        )
