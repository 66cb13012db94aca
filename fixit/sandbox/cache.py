"""Build caches: what one command left in some folders, restored by every later reset.

Build tools judge their caches by modification times. So a file that the cache was built from keeps
the time that it had then, and any other is newer than all of the cache, whenever it is written.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from fixit.core.trees import Entry
from fixit.sandbox.mirror import Dated, Plan


@dataclass(frozen=True)
class Kept:
    folder: Path  # on the host, out of every command's reach
    plan: Plan
    sources: Mapping[str, Dated]  # the tree's files, less those that the command changed
    later: int  # a time after every file in it

    def dated(self, path: str, entry: Entry, cold: bool) -> Dated:
        source = self.sources.get(path)
        return source if source and source.entry == entry and not cold else Dated(entry, self.later)


class Cache:
    """Shared by the sandboxes of one spec, for as long as the one that filled it is open."""

    def __init__(self) -> None:
        self._kept: Kept | None = None

    @property
    def kept(self) -> Kept | None:
        return self._kept if self._kept and self._kept.folder.exists() else None

    def fill(self, kept: Kept) -> None:
        self._kept = self.kept or kept
