"""A folder that is brought back to a planned state by touching only what differs."""

import os
import shutil
import stat
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from fixit.core.trees import SYMLINK, Entry, Tree
from fixit.sandbox.folders import clock, remove


@dataclass(frozen=True)
class Folder:
    mode: int = 0o755


@dataclass(frozen=True)
class Link:
    target: str


@dataclass(frozen=True)
class Copy:
    """A host file, with its mode and its modification time."""

    original: str


@dataclass(frozen=True)
class Dated:
    """A file of the tree, with a modification time in nanoseconds."""

    entry: Entry
    time: int


Source = Folder | Link | Copy | Entry | Dated | bytes
# What each folder holds, by name. The top folder is "", and the others are like "/var/tmp".
Plan = dict[str, dict[str, Source]]


def place(plan: Plan, path: Path | str, source: Source) -> None:
    """Add an absolute path to a plan, with the folders that lead to it."""
    folder, _, name = str(path).rpartition("/")
    above, _, folder_name = folder.rpartition("/")
    if folder and not isinstance(plan.get(above, {}).get(folder_name), Folder):
        place(plan, folder, Folder())
    plan.setdefault(folder, {})[name] = source


class Mirror:
    def __init__(self, top: Path) -> None:
        top.mkdir()
        self._top = str(top)
        self._made: dict[str, tuple[Source, tuple[int, ...]]] = {}

    def sync(self, plan: Plan, tree: Tree | None = None, tree_at: str = "") -> set[str]:
        """Hold exactly the plan, whose entries are the tree's. Returns the paths it had to make."""
        made = set()
        pending = [""]
        while pending:
            folder = pending.pop()
            wanted = plan.get(folder, {})
            for name in sorted(wanted.keys() - self._prune(folder, wanted)):
                path = f"{folder}/{name}"
                self._make(path, wanted[name], tree, path.removeprefix(f"{tree_at}/"))
                made.add(path)
            pending += [f"{folder}/{n}" for n, source in wanted.items() if type(source) is Folder]
        if made:
            self._await_tick()
        return made

    def untouched(self, path: str) -> Dated | None:
        """The file of the tree that was made here, unless a command has changed it."""
        source, stamp = self._made.get(self._top + path, (None, ()))
        entry = source.entry if isinstance(source, Dated) else source
        with suppress(OSError):
            if isinstance(entry, Entry) and _stamp(status := os.lstat(self._top + path)) == stamp:
                return Dated(entry, status.st_mtime_ns)
        return None

    def is_intact(self, entry: os.DirEntry[str]) -> bool:
        made = self._made.get(entry.path)
        return made is not None and made[1] == _stamp(entry.stat(follow_symlinks=False))

    def _prune(self, folder: str, wanted: dict[str, Source]) -> set[str]:
        """Delete from one folder all that is not as it was made. Returns the names that stay."""
        intact = set()
        for entry in list(os.scandir(self._top + folder)):
            source = wanted.get(entry.name)
            status = entry.stat(follow_symlinks=False)
            if self._made.get(entry.path) != (source, _stamp(status)):
                remove(Path(entry.path))
                continue
            intact.add(entry.name)
            if type(source) is Folder and stat.S_IMODE(status.st_mode) != source.mode:
                Path(entry.path).chmod(source.mode)
        return intact

    def _make(self, path: str, source: Source, tree: Tree | None, path_in_tree: str) -> None:
        target = Path(self._top + path)
        match source:
            case Folder(mode):
                target.mkdir()
                target.chmod(mode)
            case Link(destination):
                target.symlink_to(destination)
            case Copy(original):
                shutil.copy2(original, target)
            case Entry(mode):
                assert tree
                _write(target, tree.read(path_in_tree), mode)
            case Dated(entry, modified):
                self._make(path, entry, tree, path_in_tree)
                os.utime(target, ns=(modified, modified), follow_symlinks=False)
            case bytes():
                _write(target, source, 0o644)
        self._made[self._top + path] = source, _stamp(target.lstat())

    def _await_tick(self) -> None:
        """File clocks are coarse, and a write in the same tick as ours would go unnoticed."""
        top = Path(self._top)
        last_write = clock(top)
        while clock(top) == last_write:
            time.sleep(0.001)


def _stamp(status: os.stat_result) -> tuple[int, ...]:
    """No process can set a ctime, so it betrays every change to a file."""
    if stat.S_ISDIR(status.st_mode):
        return (status.st_ino,)
    return status.st_ino, status.st_ctime_ns, status.st_size, status.st_mode


def _write(target: Path, content: bytes, mode: int) -> None:
    if mode == SYMLINK:
        target.symlink_to(os.fsdecode(content))
    else:
        target.write_bytes(content)
        target.chmod(stat.S_IMODE(mode))
