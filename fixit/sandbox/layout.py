"""Works out, from a spec, what appears at which path inside a sandbox.

Each sandbox has a private host folder that stands for its `/`. It holds every writable file, the
links that lead to borrowed paths, and a mount point for each of those.
"""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from pathlib import Path

from fixit.sandbox import system
from fixit.sandbox.base import Spec
from fixit.sandbox.folders import walk
from fixit.sandbox.mirror import Copy, Folder, Link, Plan, Source, place
from fixit.sandbox.servers import hosts


class Base(Enum):
    """Where the system's files come from."""

    BORROWED = auto()
    IMAGE = auto()
    HOST = auto()  # no confinement, so no mounts


@dataclass(frozen=True)
class Mount:
    target: Path
    writable: bool = False
    borrowed: bool = False  # its source is the host's own path, not the private folder's


@dataclass(frozen=True)
class Layout:
    checkout: Path  # with links resolved, as are all paths here
    plan: Plan  # all but the tree
    mounts: tuple[Mount, ...]  # of two with one target, the later counts
    cached: tuple[Path, ...]

    @property
    def top_links(self) -> dict[str, str]:
        """Links such as `/bin`, which no mount can bring along."""
        return {name: s.target for name, s in sorted(self.plan[""].items()) if isinstance(s, Link)}


def lay_out(spec: Spec, base: Base) -> Layout:
    plan: Plan = {}
    locate = partial(_locate, plan, base)
    checkout = locate(spec.checkout)
    toolchain = system.toolchain() if base is Base.BORROWED else []
    borrowed = [locate(path) for path in (*toolchain, *spec.borrowed) if path.exists()]
    for path in sorted(borrowed, reverse=True):
        mount_point = Folder() if path.is_dir() else b""
        place(plan, path, Link(str(path)) if base is Base.HOST else mount_point)
    private = _place_private(plan, spec, locate)
    cached = tuple(_cached_folder(spec, path, locate) for path in spec.cached)
    if base is Base.HOST:
        return Layout(checkout, plan, (), cached)
    generated = _place_generated(plan, spec, locate)
    mounts = (
        *(_top_mounts(plan) if base is Base.BORROWED else ()),
        *(Mount(path, borrowed=True) for path in borrowed),
        *(Mount(path, writable=True) for path in private),
        *(Mount(path) for path in generated),
    )
    return Layout(checkout, plan, mounts, cached)


def needed(mounts: Iterable[Mount]) -> list[Mount]:
    """Parents first, and without those that the mount above them already shows."""
    kept: dict[Path, Mount] = {}
    for target, mount in sorted({mount.target: mount for mount in mounts}.items()):
        above = next((kept[parent] for parent in target.parents if parent in kept), None)
        shown = above and (above.borrowed, above.writable) == (mount.borrowed, mount.writable)
        # Docker covers /etc/hosts with its own, unless that very file is a mount.
        if not shown or target == Path("/etc/hosts"):
            kept[target] = mount
    return list(kept.values())


def _locate(plan: Plan, base: Base, path: Path) -> Path:
    """Resolve a path, and plan each link on the way, so that it resolves inside as it does here."""
    if base is Base.IMAGE:
        return path  # links cannot be added to an image, so each path is mounted as it is named
    real = Path("/")
    for name in path.parts[1:]:
        real = real.parent if name == ".." else real / name
        if real.is_symlink():
            link, target = real, real.readlink()
            real = _locate(plan, base, link.parent / target)
            # Unconfined, an absolute link would lead out of the private folder to the original.
            text = os.path.relpath(real, link.parent) if base is Base.HOST else str(target)
            place(plan, link, Link(text))
    return real


def _place_private(plan: Plan, spec: Spec, locate: Callable[[Path], Path]) -> list[Path]:
    folders = {locate(path): Folder() for path in (spec.checkout, system.EXCHANGE, system.HOME)}
    folders |= {locate(path): Folder(0o1777) for path in system.TEMPORARY}
    for path, folder in folders.items():
        place(plan, path, folder)
    copied = [locate(path) for path in spec.copied if path.exists()]
    for path in copied:
        place_copy(plan, path, path.resolve(), spec.scratch.resolve())
    for path, content in spec.planted.items():
        source = Copy(str(content)) if isinstance(content, Path) else content
        place(plan, locate(path.parent) / path.name, source)
    return [*folders, *copied]


def _place_generated(plan: Plan, spec: Spec, locate: Callable[[Path], Path]) -> list[Path]:
    generated: dict[Path, Source] = {**system.generated_files(spec.network, hosts(spec.services))}
    generated |= {locate(path): b"" for path in spec.blanked if path.is_file()}
    if spec.services or spec.ports:
        generated[system.SIDE] = Folder()
    for path, content in generated.items():
        place(plan, path, content)
    return list(generated)


def _cached_folder(spec: Spec, path: Path, locate: Callable[[Path], Path]) -> Path:
    """It is the sandbox's own, so a link that the host has in its place is not followed."""
    top = spec.checkout if path.is_relative_to(spec.checkout) else system.HOME
    return locate(top) / path.relative_to(top)


def place_copy(plan: Plan, top: Path, real: Path, scratch: Path | None = None) -> None:
    """Plan a copy of `real` at `top`, without the sandboxes' own folders in `scratch`."""
    place(plan, top, Folder() if real.is_dir() else Copy(str(real)))
    for entry in walk(real):
        path = f"{top}{entry.path.removeprefix(str(real))}"
        if scratch and entry.path.startswith(f"{scratch}/"):
            continue
        if entry.is_symlink():
            place(plan, path, Link(str(Path(entry).readlink())))
        elif entry.is_dir():
            place(plan, path, Folder())
        elif entry.is_file() and os.access(entry, os.R_OK):
            place(plan, path, Copy(entry.path))


def _top_mounts(plan: Plan) -> list[Mount]:
    return [
        Mount(Path("/", name), writable=name != "etc")
        for name, source in plan[""].items()
        if not isinstance(source, Link) and name not in ("dev", "proc", "sys")
    ]
