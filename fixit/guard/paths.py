"""Where a patch may write."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from fixit.core.findings import Objection, Ruling
from fixit.core.trees import EXECUTABLE, REGULAR, Change
from fixit.languages.inspector import Scene

_PLAIN = (None, REGULAR, EXECUTABLE)
_GIT_FOLDER = re.compile(r"(\.git|git~1)[. ]*(:.*)?")  # with the spellings that Windows allows
_NOT_RELATIVE = re.compile(r"(^|/)\.{0,2}(/|$)|^[A-Za-z]:|[\\\x00-\x1f]")


def check(changes: Sequence[Change], scene: Scene) -> Iterator[Objection]:
    for change in changes:
        if reason := _unsafe(change, scene):
            yield Objection(Ruling.REJECT, "unsafe-path", change.path, None, reason)
    for path in _protected([change.path for change in changes], scene.protected):
        reason = "The project protects this path, so make the fix in another file."
        yield Objection(Ruling.REJECT, "protected-path", path, None, reason)


def _unsafe(change: Change, scene: Scene) -> str | None:
    if _NOT_RELATIVE.search(change.path):
        return "Name a file inside the repository, by a plain path relative to its root."
    if any(_GIT_FOLDER.fullmatch(part) for part in _folded(change.path).split("/")):
        return "A patch may not write into git's own folder, so change the project's files only."
    if change.mode not in _PLAIN:
        return "A patch may not make a symlink or a submodule, so write a regular file."
    borrowed = {_folded(path).rstrip("/") for path in scene.borrowed}
    for place in (change.path, *map(str, PurePosixPath(change.path).parents)):
        if (entry := scene.tree.entries.get(place)) and entry.mode not in _PLAIN:
            return f"`{place}` is a symlink or a submodule, so edit a file by its real path."
        if _folded(place) in borrowed:
            return f"`{place}` is installed or generated, so change the project's own code instead."
    return None


def _protected(paths: Sequence[str], patterns: Sequence[str]) -> list[str]:
    if not patterns:
        return []
    from pathspec import GitIgnoreSpec

    spec = GitIgnoreSpec.from_lines(map(_folded, patterns))
    return [path for path in paths if spec.match_file(_folded(path))]


def _folded(path: str) -> str:
    """The path as macOS compares it: without letter case or invisible characters."""
    visible = (c for c in unicodedata.normalize("NFC", path) if unicodedata.category(c) != "Cf")
    return "".join(visible).lower()
