"""Reads a well-formed diff of one file, with unidiff."""

import codecs
import os
import re
from collections.abc import Container, Sequence
from itertools import pairwise

from unidiff import patch
from unidiff.errors import UnidiffParseError
from unidiff.patch import PatchedFile, PatchSet

from fixit.core.trees import EXECUTABLE, REGULAR, SYMLINK
from fixit.proposers.edits.edit import DROP, EditError, FileDiff, Hunk, Step

NO_LINE_NUMBER = "unnumbered"  # as a hunk's title, since unidiff insists on numbers

_MODES = {f"{mode:o}": mode for mode in (REGULAR, EXECUTABLE, SYMLINK)}


def read(header: Sequence[str], body: Sequence[str], paths: Container[str]) -> FileDiff:
    """`header` is git's own and `body` starts at `---`. Either may be empty."""
    if any(line.startswith(("copy ", "Binary ", "GIT ")) for line in header):
        raise EditError("A diff copies a file or is binary.\nWrite out each change as text.")
    # They are read apart because unidiff refuses a header that spells a name another way.
    described, patched = _parse(header or body), _parse(body or header)
    source, target = _names(patched, paths)
    if source and target and source != target and not header and not _is_git_style(patched):
        source = target = target if target in paths else source  # as in `diff x.py.orig x.py`
    if source is None and target is None:
        raise EditError("A diff names no file.")
    return FileDiff(source, target, [_hunk(hunk) for hunk in patched], _new_mode(described))


def _parse(lines: Sequence[str]) -> PatchedFile:
    try:
        return PatchSet(f"{line}\n" for line in lines)[0]
    except (UnidiffParseError, IndexError):
        raise EditError(f"The diff that starts `{lines[0][:200]}` is malformed.") from None


def _is_git_style(patched: PatchedFile) -> bool:
    source, target = _unquoted(patched.source_file), _unquoted(patched.target_file)
    return source.startswith(("a/", "/dev/null")) and target.startswith(("b/", "/dev/null"))


def _names(patched: PatchedFile, paths: Container[str]) -> tuple[str | None, str | None]:
    def path(written: str) -> str | None:
        name = _unquoted(written)
        if name == "/dev/null":
            return None
        prefixed = _is_git_style(patched) or (re.match(r"[abiw]/", name) and name not in paths)
        return (name[2:] if prefixed else name).removeprefix("./")

    return path(patched.source_file), path(patched.target_file)


def _unquoted(name: str) -> str:
    """git quotes an unusual name as C would, byte by byte."""
    name = name.strip()
    if not re.fullmatch(r'"([^"\\]|\\[abfnrtv"\\]|\\[0-3][0-7]{2})*"', name):
        return name
    unescaped = codecs.decode(name[1:-1].encode(errors="replace"), "unicode_escape")
    return os.fsdecode(unescaped.encode("latin-1"))


def _new_mode(described: PatchedFile) -> int | None:
    mode = described.target_mode
    if mode is None or mode == (described.source_mode or f"{REGULAR:o}"):
        return None
    if mode not in _MODES:
        raise EditError(f"A diff sets the mode {mode[:10]}, which no file can have.")
    return _MODES[mode]


def _hunk(hunk: patch.Hunk) -> Hunk:
    steps = [
        Step(line.line_type, line.value.removesuffix("\n").removeprefix("\ufeff"))
        for line in hunk
        if line.line_type != "\\"
    ]
    unended = {line.line_type for line, after in pairwise(hunk) if after.line_type == "\\"}
    # A hunk with no old lines gives the line that it follows, not the one that it starts at.
    start = hunk.source_start - 1 if hunk.source_length else hunk.source_start
    numbered = hunk.section_header != NO_LINE_NUMBER
    return Hunk(steps, start if numbered else None, unended == {DROP} if unended else None)
