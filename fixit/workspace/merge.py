"""Puts changes into a working tree that may have moved on: all of them, or none."""

import os
import stat
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from fixit.core.files import write_atomically
from fixit.core.trees import EXECUTABLE, Change
from fixit.workspace.commands import Git


@dataclass(frozen=True)
class Merge:
    pending: tuple[Change, ...]  # relative to the files as they are now
    conflicts: tuple[str, ...]


def plan(root: Path, changes: Sequence[Change]) -> Merge:
    pending, conflicts = [], []
    for change in changes:
        target = root / change.path
        is_plain = target.resolve() == target and not target.is_dir()
        current = target.read_bytes() if is_plain and target.exists() else None
        if not (is_plain and (moved := rebased(change, current))):
            conflicts.append(change.path)
        elif current == change.before or current != moved.after:  # or else it is already there
            pending.append(moved)
    return Merge(tuple(pending), tuple(conflicts))


def rebased(change: Change, current: bytes | None) -> Change | None:
    """The same edit, made to what the file holds now. None on a conflict."""
    if current in (change.before, change.after):
        return replace(change, before=current)
    merged = merge_three_ways(current, change.before, change.after)
    return None if merged is None else replace(change, before=current, after=merged)


def merge_three_ways(ours: bytes | None, base: bytes | None, theirs: bytes | None) -> bytes | None:
    """The merged text, or None on a conflict. Copies, because `git apply` refuses dirty files."""
    if ours is None or base is None or theirs is None:
        return None
    with tempfile.TemporaryDirectory() as scratch:
        sides = {"ours": ours, "base": base, "theirs": theirs}
        for name, content in sides.items():
            Path(scratch, name).write_bytes(content)
        status, merged, _ = Git(Path(scratch)).attempt("merge-file", "--stdout", *sides)
    return None if status else merged


def write(root: Path, changes: Sequence[Change]) -> None:
    with ExitStack() as undo:
        for change in changes:
            target = root / change.path
            mode = None if change.before is None else stat.S_IMODE(target.stat().st_mode)
            for folder in reversed([parent for parent in target.parents if not parent.exists()]):
                folder.mkdir()
                undo.callback(folder.rmdir)
            _put(target, change.after, _permissions(change, mode))
            undo.callback(_put, target, change.before, mode)
        undo.pop_all()


def _permissions(change: Change, current: int | None) -> int | None:
    if change.mode is None:
        return current
    plain = (current or 0o644) & ~0o111
    return plain | (plain & 0o444) >> 2 if change.mode == EXECUTABLE else plain


def _put(target: Path, content: bytes | None, mode: int | None) -> None:
    if content is None:
        target.unlink()
        return
    previous = target.stat() if target.exists() else None
    write_atomically(target, content, mode)
    if previous:  # under sudo, the file must not become root's
        with suppress(PermissionError):
            os.chown(target, previous.st_uid, previous.st_gid)
