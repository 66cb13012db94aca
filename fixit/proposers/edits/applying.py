"""Turns edits into changes: all of them, or none. Nothing here touches the disk."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from rapidfuzz import fuzz, process

from fixit.core.redaction import Redactor
from fixit.core.trees import REGULAR, SYMLINK, Change, Tree, compose
from fixit.proposers.edits.document import Document
from fixit.proposers.edits.edit import Block, Edit, EditError, FileDiff, Hunk
from fixit.proposers.edits.matching import find, place

_SUBMODULE = 0o160000


def apply(edits: Iterable[Edit], tree: Tree, redact: Redactor) -> tuple[Change, ...]:
    """Each edit sees the result of those before it. Raises EditError."""
    draft = _Draft(tree, redact)
    for edit in edits:
        if isinstance(edit, Block):
            draft.replace(edit)
        else:
            draft.patch(edit)
    if changes := draft.changes():
        return changes
    raise EditError("The edit changes nothing.")


def no_such_file(path: str, tree: Tree) -> str:
    alike = process.extract(path, [*tree.entries], scorer=fuzz.WRatio, limit=3, score_cutoff=70)
    hint = f" Did you mean {' or '.join(name for name, _, _ in alike)}?" if alike else ""
    return f"There is no file {path}.{hint}"


class _Draft:
    def __init__(self, tree: Tree, redact: Redactor) -> None:
        self._tree = tree
        self._redact = redact
        self._files: dict[str, Document | bytes | None] = {}
        self._modes: dict[str, int] = {}

    def changes(self) -> tuple[Change, ...]:
        return compose(
            Change(path, self._original(path), self._content(path), self._new_mode(path))
            for path in self._files
        )

    def replace(self, block: Block) -> None:
        first = block.dividers[0]
        if self._is_off_limits(block.path):
            self._leave_to_the_guard(block.path, block.lines[first + 1 :])
            return
        document = self._open(block.path, create=_is_blank(block.lines[:first]))
        document.apply(*place(_hunk_of(block, document), document))

    def patch(self, diff: FileDiff) -> None:
        for path in (diff.source, diff.target):
            if path is not None and self._is_off_limits(path):
                self._leave_to_the_guard(path, [line for hunk in diff.hunks for line in hunk.new])
                return
        path = diff.source or diff.target or ""
        if diff.target and diff.target != diff.source and self._exists(diff.target):
            raise EditError(f"{diff.target} exists already.\nEdit it instead of creating it.")
        if diff.hunks or diff.source is None:
            creates = diff.target is not None and not any(hunk.old for hunk in diff.hunks)
            _apply_in_order(diff.hunks, self._open(path, creates))
        self._move(path, diff.target, diff.mode)

    def _move(self, source: str, target: str | None, mode: int | None) -> None:
        content = self._content(source)
        if content is None:
            raise EditError(no_such_file(source, self._tree))
        self._files[source] = None
        if target is not None:
            self._check_there_is_room(target)
            self._files[target] = content
            self._modes[target] = mode or self._modes.get(source) or self._old_mode(source)

    def _open(self, path: str, create: bool) -> Document:
        document = self._files.get(path)
        if not isinstance(document, Document):
            content = self._content(path)
            if content is None and not create:
                raise EditError(no_such_file(path, self._tree))
            if content is None:
                self._check_there_is_room(path)
            document = self._files[path] = Document(path, content or b"", self._redact)
        return document

    def _check_there_is_room(self, path: str) -> None:
        """git would make room for a new file by dropping whatever is in its way."""
        if path in self._tree.entries:
            return
        if not path.isprintable():
            raise EditError(f"{path!a} is not a usable name for a file.")
        for name in (*self._tree.entries, *self._files):
            if (name.startswith(f"{path}/") or path.startswith(f"{name}/")) and self._exists(name):
                raise EditError(f"{path} cannot be created: one name would be a file and a folder.")

    def _exists(self, path: str) -> bool:
        return self._files[path] is not None if path in self._files else path in self._tree.entries

    def _is_off_limits(self, path: str) -> bool:
        if any(part in ("", ".", "..", ".git") for part in path.lower().split("/")):
            return True
        places = (path, *map(str, PurePosixPath(path).parents))
        return any(self._old_mode(place) in (SYMLINK, _SUBMODULE) for place in places)

    def _leave_to_the_guard(self, path: str, lines: Sequence[str]) -> None:
        """The attempt is kept as a change, so that it is rejected and recorded like any other."""
        self._files[path] = "".join(f"{line}\n" for line in lines).encode(errors="replace")

    def _original(self, path: str) -> bytes | None:
        is_file = path in self._tree.entries and self._old_mode(path) != _SUBMODULE
        return self._tree.read(path) if is_file else None

    def _content(self, path: str) -> bytes | None:
        file = self._files[path] if path in self._files else self._original(path)
        return file.save() if isinstance(file, Document) else file

    def _old_mode(self, path: str) -> int:
        return entry.mode if (entry := self._tree.entries.get(path)) else REGULAR

    def _new_mode(self, path: str) -> int | None:
        mode = self._modes.get(path)
        return None if mode == self._old_mode(path) else mode


def _hunk_of(block: Block, document: Document) -> Hunk:
    """A divider is part of the search for as long as the file has one there too."""
    shown = [document.shown(line) for line in block.lines]
    real = (n for n in block.dividers[:-1] if not find(shown[: n + 1], document.lines))
    divider = next(real, block.dividers[-1])
    old, new = block.lines[:divider], block.lines[divider + 1 :]
    return Hunk.between([] if _is_blank(old) else old, new)


def _is_blank(lines: Sequence[str]) -> bool:
    return not "".join(lines).strip()


def _apply_in_order(hunks: Sequence[Hunk], document: Document) -> None:
    """A diff numbers the lines of the file as it was before any of its hunks."""
    growth: list[tuple[int, int]] = []
    for hunk in hunks:
        if (start := hunk.start) is not None:
            hunk = replace(hunk, start=start + sum(lines for at, lines in growth if at <= start))
        document.apply(*place(hunk, document))
        growth.append((start or 0, len(hunk.new) - len(hunk.old)))
