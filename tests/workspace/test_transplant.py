import pytest

from fixit.core.errors import Conflict
from fixit.core.trees import REGULAR
from fixit.workspace.checkout import Checkout
from fixit.workspace.transplant import checked_out
from tests.support.files import commit, git, write_files


def test_an_uncommitted_mode_and_an_untracked_file_are_not_the_commits(tmp_path, store):
    head = commit(tmp_path, {"run.sh": "true\n"})
    (tmp_path / "run.sh").chmod(0o755)
    write_files(tmp_path, {"new.py": ""})
    snapshot = store.snapshot(tmp_path, ["new.py", "run.sh"])
    tree = checked_out(Checkout(tmp_path), head, snapshot, head)
    assert {path: entry.mode for path, entry in tree.entries.items()} == {"run.sh": REGULAR}


def test_a_later_version_that_only_a_filter_could_fetch_is_a_conflict(tmp_path, store):
    head = commit(tmp_path, {"data.bin": "version https://git-lfs 1\n"})
    later = commit(tmp_path, {"data.bin": "version https://git-lfs 2\n"})
    git(tmp_path, "reset", "--quiet", "--hard", head)
    with pytest.raises(Conflict, match=r"another version of data\.bin"):
        checked_out(Checkout(tmp_path), later, store.snapshot(tmp_path, ["data.bin"]), head)
