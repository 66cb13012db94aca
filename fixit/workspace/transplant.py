"""Moves a fix from the snapshot that it was made on, to a commit."""

import tempfile
from collections.abc import Sequence

from fixit.core.errors import Conflict
from fixit.core.text import some
from fixit.core.trees import Change, Tree, content_of
from fixit.workspace.checkout import Checkout
from fixit.workspace.commands import SUBMODULE, rows
from fixit.workspace.merge import rebased
from fixit.workspace.store import Store, list_tree

RUN_AGAIN = "Run fixit again on a checkout of the remote branch, or use `fixit apply`."


def checked_out(checkout: Checkout, commit: str, snapshot: Tree, head: str) -> Tree:
    """The commit's files as this checkout would have them. `snapshot` was taken at `head`."""
    submodules = _submodules(checkout, commit)
    if submodules != _submodules(checkout, head):
        raise Conflict("The remote branch has other submodules than the checkout.", RUN_AGAIN)
    then, now = list_tree(checkout.git, commit), list_tree(checkout.git, head)
    tracked = then.keys() | now.keys()
    inside = tuple(f"{path}/" for path in submodules)
    untracked = (p for p in snapshot.entries if p not in tracked and not p.startswith(inside))
    removals = [Change(path, b"", None) for path in untracked]
    tree = snapshot.changed([*removals, *checkout.changes_back_to(commit, snapshot, head)])
    # Those changes leave out modes, and differences that a filter such as Git LFS may explain.
    moved_on = (p for p in then.keys() & now.keys() if then[p].blob != now[p].blob)
    if stale := sorted(p for p in moved_on if tree.entries[p].blob != then[p].blob):
        raise Conflict(f"The remote branch has another version of {some(stale)}.", RUN_AGAIN)
    modes = {p: entry.mode for p, entry in then.items() if tree.entries[p].mode != entry.mode}
    return tree.changed(Change(p, None, tree.read(p), mode) for p, mode in modes.items())


def transplanted(changes: Sequence[Change], onto: Tree) -> tuple[Change, ...]:
    moved = {change.path: rebased(change, content_of(onto, change.path)) for change in changes}
    if conflicts := [path for path, change in moved.items() if not change]:
        raise Conflict(f"The fix conflicts with the remote branch in {some(conflicts)}.", RUN_AGAIN)
    return tuple(c for c in moved.values() if c and (c.before != c.after or c.mode))


def patched(store: Store, tree: Tree, patch: bytes) -> Tree:
    with tempfile.TemporaryDirectory() as scratch:
        env = {"GIT_INDEX_FILE": f"{scratch}/index"}
        store.git("read-tree", tree.id, env=env)
        options = ["--cached", "--unidiff-zero", "--whitespace=nowarn"]
        store.git("apply", *options, stdin=patch, env=env)
        return store.tree(store.git.text("write-tree", env=env))


def refuse_submodules(checkout: Checkout, commit: str, changes: Sequence[Change]) -> None:
    inside = tuple(f"{path}/" for path in _submodules(checkout, commit))
    if paths := [change.path for change in changes if change.path.startswith(inside)]:
        raise Conflict(f"The fix changes {some(paths)}, in a submodule.", "Use `fixit apply`.")


def _submodules(checkout: Checkout, commit: str) -> dict[str, str]:
    folders = rows(checkout.git("ls-tree", "-rdz", commit))
    return {path: pinned for path, (mode, _, pinned) in folders if mode == SUBMODULE}
