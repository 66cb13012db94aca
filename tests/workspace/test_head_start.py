import os
import shutil

import pytest

from fixit.core.trees import EXECUTABLE, Change
from fixit.workspace.checkout import Checkout
from fixit.workspace.store import open_store
from tests.support.files import commit, git, write_files

LONG_AGO = (1e9, 1e9)


@pytest.fixture
def store(tmp_path):
    """Inside the checkout, as in a run."""
    git(tmp_path, "init", "--quiet")
    with open_store(tmp_path / ".git/fixit/store") as opened:
        yield opened


def settled(root, files):
    """Committed with old times, so that git trusts its record of each file."""
    write_files(root, files)
    for name in files:
        os.utime(root / name, LONG_AGO)
    commit(root, {})


def snapshot(root, store):
    tree = store.snapshot(root, Checkout(root).files())
    return {path: tree.read(path) for path in tree.entries}


@pytest.mark.parametrize("algorithm", ["sha1", "sha256"])
def test_unchanged_files_are_not_copied_and_outlive_the_repository(tmp_path, algorithm):
    root = tmp_path / "repo"
    git(tmp_path, "init", "--quiet", f"--object-format={algorithm}", "repo")
    settled(root, {"packed": "1"})
    git(root, "gc", "--quiet")
    settled(root, {"in/loose": "2"})
    with open_store(tmp_path / "store", algorithm) as store:
        tree = store.snapshot(root, Checkout(root).files())
        stored = [path for path in (store.path / "objects").rglob("*") if path.is_file()]
        assert {path.stat().st_nlink for path in stored} == {2}
        shutil.rmtree(root)
        changed = store.tree(tree.changed([Change("in/new", None, b"3")]).id)
        assert list(map(changed.read, changed.entries)) == [b"2", b"3", b"1"]


@pytest.mark.parametrize(
    "command",
    [
        "status",
        "update-index --assume-unchanged a",
        "update-index --skip-worktree a",
        "update-index --split-index",
        "add --intent-to-add new",
    ],
)
def test_an_edit_is_seen_whatever_the_users_index_says(tmp_path, store, command):
    settled(tmp_path, {"a": "1", "same": "1", "gone": "1"})
    write_files(tmp_path, {"a": "2", "new": "3"})
    (tmp_path / "gone").unlink()
    git(tmp_path, *command.split())
    assert snapshot(tmp_path, store) == {"a": b"2", "new": b"3", "same": b"1"}


def test_a_file_that_git_converted_keeps_its_own_bytes_and_mode(tmp_path, store):
    commit(tmp_path, {".gitattributes": "loud filter=shout\n"})
    git(tmp_path, "config", "filter.shout.clean", "tr a-z A-Z")
    git(tmp_path, "config", "core.autocrlf", "true")
    git(tmp_path, "config", "core.fileMode", "false")
    (tmp_path / "run").touch(0o755)
    files = {"loud": b"quiet", "windows": b"a\r\nb\r\n", "run": b"x"}
    settled(tmp_path, files)
    assert files.items() <= snapshot(tmp_path, store).items()
    assert store.snapshot(tmp_path, ["run"]).entries["run"].mode == EXECUTABLE


def test_objects_that_a_clone_only_borrows_are_read_from_the_files(tmp_path, store):
    commit(tmp_path / "lender", {"in/a": "1"})
    git(tmp_path, "clone", "--quiet", "--shared", "lender", "clone")
    settled(tmp_path / "clone", {"in/a": "1"})
    assert snapshot(tmp_path / "clone", store) == {"in/a": b"1"}
