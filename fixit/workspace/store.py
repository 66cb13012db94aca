"""fixit's own git repository, which holds snapshots and candidates as exact bytes.

It has its own name for every object, so `git gc` in the user's repository takes nothing away. It
reads none of their configuration, so no filter or line-ending rule changes a byte.
"""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path

from fixit.core.trees import REGULAR, Change, Entry, Match, Tree, content_of
from fixit.workspace.commands import Git, join, rows, split
from fixit.workspace.head_start import adopt
from fixit.workspace.objects import Objects, is_storable

_VERBATIM = "* -text -filter -ident -working-tree-encoding !diff\n"
_CONFIG = {"gc.auto": "0", "core.compression": "0", "core.fsync": "objects"}
# Files past this size are streamed into one pack: far cheaper than a loose object for each.
_ONE_PACK = ("-c", "core.bigFileThreshold=1")


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.git = Git(
            path,
            GIT_DIR=str(path),
            GIT_INDEX_FILE=str(path / "index"),
            GIT_CONFIG_GLOBAL=os.devnull,
            GIT_CONFIG_NOSYSTEM="1",
        )
        self.objects = Objects(self.git)

    def snapshot(self, root: Path, paths: Sequence[str]) -> "StoredTree":
        """Store these files of a folder. Only those that changed since git saw them are read."""
        for lock in self.path.glob("index*.lock"):  # a killed run's; ours is the only one
            lock.unlink()
        if not (index := self.path / "index").exists() and (root / ".git").exists():
            adopt(Git(root), root, self.git, index)
        env = {"GIT_WORK_TREE": str(root)}
        update = [*_ONE_PACK, "-C", str(root), "update-index", "-z"]  # paths count from the root
        if stale := set(split(self.git("ls-files", "-z"))) - set(paths):
            self.git(*update, "--force-remove", "--stdin", stdin=join(stale), env=env)
        self.git(*update, "--add", "--remove", "--stdin", stdin=join(paths), env=env)
        tree = self.tree(self.git.text("-c", "core.fsyncMethod=batch", "write-tree"))
        tree.entries = _indexed(self.git)
        return tree

    def tree(self, tree_id: str) -> "StoredTree":
        return StoredTree(self, tree_id)

    def diff(self, old: Tree, new: Tree, context: int = 3) -> bytes:
        """A patch for `git apply`."""
        patch = self.git("diff-tree", f"-U{context}", "--binary", "--no-renames", old.id, new.id)
        # git labels each hunk with a line from far above it, which could hold a secret.
        return re.sub(rb"(?m)^(@@ [-+,\d ]+@@).*", rb"\1", patch)


class StoredTree:
    def __init__(self, store: Store, tree_id: str) -> None:
        self._store = store
        self._git = store.git
        self.id = tree_id

    @cached_property
    def entries(self) -> Mapping[str, Entry]:
        return list_tree(self._git, self.id)

    def read(self, path: str) -> bytes:
        return self._git.blob(self.entries[path].blob)

    def files_with(self, words: Iterable[str], globs: Sequence[str] = ()) -> list[str]:
        if not (patterns := "\n".join(filter(None, words))):
            return []
        found = self._grep("-lwF", "-f", "-", globs=globs, stdin=os.fsencode(patterns))
        return [name.removeprefix(f"{self.id}:") for name in split(found)]

    def grep(self, pattern: str, globs: Sequence[str] = (), limit: int = 200) -> list[Match]:
        found = self._grep("-nP", "-e", pattern, globs=globs)
        lines = (line.decode(errors="replace") for line in found.split(b"\n", limit)[:-1])
        fields = (line.removeprefix(f"{self.id}:").split("\0", 2) for line in lines)
        return [Match(path, int(line), text.rstrip("\r")) for path, line, text in fields]

    def _grep(self, *options: str, globs: Sequence[str], stdin: bytes = b"") -> bytes:
        command = ["grep", "-Iz", *options, self.id, "--", *globs]
        status, found, complaint = self._git.attempt(*command, stdin=stdin)
        if status > 1:
            raise ValueError(complaint.removeprefix("fatal: ").strip())
        return found

    def other(self, tree_id: str) -> "StoredTree":
        return self._store.tree(tree_id)

    def changed(self, changes: Iterable[Change]) -> "StoredTree":
        edits = {change.path: self._entry(change) for change in changes if is_storable(change.path)}
        tree = self._store.tree(self._store.objects.edited(self.id, edits))
        # Only a new path can push others out, or change their order.
        if all(entry and path in self.entries for path, entry in edits.items()):
            tree.entries = {**self.entries, **{path: e for path, e in edits.items() if e}}
        return tree

    def _entry(self, change: Change) -> Entry | None:
        if change.after is None:
            return None
        old = self.entries.get(change.path)
        mode = change.mode or (old.mode if old else REGULAR)
        return Entry(mode, self._store.objects.write("blob", change.after))


def list_tree(git: Git, name: str) -> dict[str, Entry]:
    """Every file of a tree or commit, without its submodules."""
    listed = rows(git("ls-tree", "-rz", "--full-tree", name))
    return {p: Entry(int(mode, 8), blob) for p, (mode, kind, blob) in listed if kind == "blob"}


def _indexed(git: Git) -> dict[str, Entry]:
    """One file to read, where `list_tree` reads an object for each folder."""
    listed = rows(git("ls-files", "-zs"))
    return {path: Entry(int(mode, 8), blob) for path, (mode, blob, _) in listed}


def changes_between(old: Tree, new: Tree) -> tuple[Change, ...]:
    def new_mode(path: str) -> int | None:
        was, now = old.entries.get(path), new.entries.get(path)
        return now.mode if now and now.mode != (was.mode if was else REGULAR) else None

    paths = sorted({path for path, _ in old.entries.items() ^ new.entries.items()})
    return tuple(Change(p, content_of(old, p), content_of(new, p), new_mode(p)) for p in paths)


@contextmanager
def open_store(path: Path, object_format: str = "sha1") -> Iterator[Store]:
    path.mkdir(parents=True, exist_ok=True)
    store = Store(path)
    with closing(store.git):
        _set_up(store, object_format)
        yield store


def _set_up(store: Store, object_format: str) -> None:
    """The attributes are written last, so a kill during set-up leads to another set-up."""
    attributes = store.path / "info" / "attributes"
    if attributes.exists() and attributes.read_text() == _VERBATIM:
        return
    for lock in store.path.glob("*.lock"):
        lock.unlink()
    store.git("init", "--quiet", "--bare", "--template=", f"--object-format={object_format}")
    for key, value in _CONFIG.items():
        store.git("config", key, value)
    attributes.parent.mkdir(exist_ok=True)
    attributes.write_text(_VERBATIM)
