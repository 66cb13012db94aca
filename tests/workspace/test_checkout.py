import pytest

from fixit.core.errors import UsageError
from fixit.core.trees import Change
from fixit.workspace.checkout import Checkout
from fixit.workspace.location import locate
from tests.support.files import commit, contents, git, write_files


def test_files_are_tracked_and_untracked_ones_without_loose_credentials(tmp_path):
    commit(tmp_path, {".gitignore": "*.log\n", "a.py": "", "deleted.py": "", "tests/.env": "A=1"})
    loose = [".env", "deploy/id_rsa", "out.log", "new.py", "__pycache__/a.pyc"]
    write_files(tmp_path, dict.fromkeys(loose, "x"))
    (tmp_path / "deleted.py").unlink()
    found = Checkout(tmp_path).files(["__pycache__/"])
    assert found == [".gitignore", "a.py", "new.py", "tests/.env"]


def test_a_submodule_is_part_of_the_snapshot(tmp_path, store):
    commit(tmp_path / "vendor/lib", {"lib.py": "x = 1\n"})
    commit(tmp_path, {"a.py": ""})
    tree = store.snapshot(tmp_path, Checkout(tmp_path).files())
    assert tree.read("vendor/lib/lib.py") == b"x = 1\n"


def test_reading_runs_no_hook_or_filter_and_writes_nothing(tmp_path, store):
    repo, mark = tmp_path / "repo", tmp_path / "ran"
    head = commit(repo, {".gitattributes": "* filter=spy\n", "a.py": "1\n"})
    git(repo, "config", "filter.spy.clean", f"touch {mark}; cat")
    git(repo, "config", "core.fsmonitor", f"touch {mark}")
    write_files(repo, {"a.py": "2\n"})
    before, checkout = contents(repo), Checkout(repo)
    tree = store.snapshot(repo, checkout.files())
    assert checkout.changes_back_to(head, tree, head) == (Change("a.py", b"2\n", b"1\n"),)
    assert not mark.exists()
    assert contents(repo) == before


def test_converted_line_endings_are_not_a_change(tmp_path, store):
    head = commit(tmp_path, {"a.py": "1\n"})
    write_files(tmp_path, {"a.py": "1\r\n"})
    assert Checkout(tmp_path).changes_back_to(head, store.snapshot(tmp_path, ["a.py"]), head) == ()


def test_location_knows_the_subfolder_and_a_worktrees_own_state(tmp_path):
    commit(tmp_path / "main", {"api/a.py": ""})
    git(tmp_path / "main", "worktree", "add", "--quiet", "../side")
    place = locate(tmp_path / "side/api")
    assert (place.root, place.directory) == (tmp_path / "side", "api")
    assert place.state == tmp_path / "main/.git/worktrees/side/fixit"


def test_no_repository_and_no_commit_are_named(tmp_path):
    with pytest.raises(UsageError, match="not in a git repository"):
        locate(tmp_path)
    git(tmp_path, "init", "--quiet")
    with pytest.raises(UsageError, match="no commits"):
        Checkout(tmp_path).head()
