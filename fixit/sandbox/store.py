"""A sandbox's files, handled from the host's side while no command runs."""

import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import BinaryIO

from fixit.core.errors import SandboxError
from fixit.core.trees import Tree
from fixit.sandbox.base import Spec
from fixit.sandbox.cache import Kept
from fixit.sandbox.folders import clock, is_direct, walk
from fixit.sandbox.layout import Layout, Mount, needed, place_copy
from fixit.sandbox.mirror import Mirror, Plan, place
from fixit.sandbox.system import EXCHANGE, SIDE

_MILLISECOND = 10**6  # some build tools see no finer


class Store:
    def __init__(self, folder: Path, spec: Spec, layout: Layout) -> None:
        self.layout = layout
        self.top = folder / "fs"
        self.side = folder / "side"
        self.side.mkdir()
        self.mounts = needed(layout.mounts)
        self._named = {path.parent.resolve() / path.name for path in spec.borrowed}
        self._cache = spec.cache
        self._tracked: Iterable[str] = ()
        self._mirror = Mirror(self.top)
        self._mirror.sync(layout.plan)

    def on_host(self, path: Path) -> Path:
        return self.top / path.relative_to("/")

    def source(self, mount: Mount) -> Path:
        if mount.target == SIDE:
            return self.side
        return mount.target.resolve() if mount.borrowed else self.on_host(mount.target)

    def reset(self, tree: Tree, cold: bool = False) -> bool:
        """Returns whether mounts that were made before still hold."""
        checkout, before = str(self.layout.checkout), self.mounts
        kept, self._tracked = self._cache.kept, tree.entries
        tracked: Plan = {}
        for path, entry in tree.entries.items():
            place(tracked, f"/{path}", kept.dated(path, entry, cold) if kept else entry)
        plan = dict(self.layout.plan)
        for folder, held in kept.plan.items() if kept else ():
            plan[folder] = plan.get(folder, {}) | held
        for folder, held in tracked.items():
            plan[checkout + folder] = plan.get(checkout + folder, {}) | held
        self.mounts = needed(m for m in self.layout.mounts if not self._hides(m, tree, tracked))
        made = self._mirror.sync(plan, tree, checkout)
        return self.mounts == before and made.isdisjoint(str(m.target) for m in self.mounts)

    def keep(self) -> None:
        """The folders are moved, and the next reset copies them back."""
        sources = {p: self._mirror.untouched(f"{self.layout.checkout}/{p}") for p in self._tracked}
        folder = Path(tempfile.mkdtemp(dir=self.top.parent))
        plan: Plan = {}
        for number, path in enumerate(self.layout.cached):
            # A tracked file that a patch deletes must not come back.
            is_tracked = any(f"{self.layout.checkout}/{p}".startswith(f"{path}/") for p in sources)
            if is_direct(filled := self.on_host(path)) and filled.is_dir() and not is_tracked:
                place_copy(plan, path, filled.rename(folder / str(number)))
        times = (entry.stat(follow_symlinks=False).st_mtime_ns for entry in walk(folder))
        later = max([clock(folder), *times]) + _MILLISECOND
        self._cache.fill(Kept(folder, plan, {p: s for p, s in sources.items() if s}, later))

    def _hides(self, mount: Mount, tree: Tree, tracked: Plan) -> bool:
        """Whether a mount would put the checkout's unpatched files in the place of the tree's."""
        if not (mount.borrowed and mount.target.is_relative_to(self.layout.checkout)):
            return False
        path = mount.target.relative_to(self.layout.checkout)
        if any(str(part) in tree.entries for part in (path, *path.parents)):
            return True
        # A folder of dependencies may hold a tracked placeholder, and is still wanted.
        return f"/{path}" in tracked and mount.target not in self._named

    def check_mount_points(self) -> None:
        """A link in the place of a mount point could lead a mount out of the sandbox."""
        for mount in self.mounts:
            point = self.on_host(mount.target)
            if not (is_direct(point) and os.access(point, os.F_OK)):
                raise SandboxError(
                    f"A command moved {mount.target} in the sandbox.",
                    "Change the command so that it leaves that path in place.",
                )

    def put(self, files: Mapping[str, bytes]) -> None:
        for name, content in files.items():
            path = self._exchanged(name)
            if not path:
                raise ValueError(f"{name} leads out of the exchange folder")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink(missing_ok=True)
            path.write_bytes(content)
            if name.startswith("bin/"):
                path.chmod(0o755)

    def collect(self, folder: str) -> Iterator[BinaryIO]:
        path = self._exchanged(folder)
        if not (path and os.access(path, os.R_OK | os.X_OK) and path.is_dir()):
            return
        for file in sorted(entry.path for entry in os.scandir(path) if _is_readable_file(entry)):
            with Path(file).open("rb") as opened:
                yield opened

    def written(self, tree: Tree) -> Iterator[tuple[str, Path | None]]:
        top, gone = self.on_host(self.layout.checkout), set(tree.entries)
        for entry in walk(top) if is_direct(top) else ():
            path = entry.path.removeprefix(f"{top}/")
            gone.discard(path)
            if _is_readable_file(entry) and not self._mirror.is_intact(entry):
                yield path, Path(entry)
        yield from ((path, None) for path in sorted(gone))

    def _exchanged(self, name: str) -> Path | None:
        exchange = self.on_host(EXCHANGE)
        path = exchange / name
        return path if path.is_relative_to(exchange) and is_direct(path) else None


def _is_readable_file(entry: os.DirEntry[str]) -> bool:
    return entry.is_file(follow_symlinks=False) and os.access(entry, os.R_OK)
