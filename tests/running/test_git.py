"""Tests that call git find the checkout's history, and nothing private."""

import pytest

from tests.support.files import commit, contents, git, write_files
from tests.support.running import rigged

QUERIES = (
    "git rev-parse HEAD --abbrev-ref HEAD --show-toplevel; git describe --dirty --tags;"
    " git ls-files --recurse-submodules; git status --short; git log --format=%s"
)
LOCAL = ("-c", "protocol.file.allow=always")


@pytest.fixture
def root(tmp_path):
    commit(tmp_path / "main", {"a.py": "1\n", "b.py": "1\n"}, "First")
    git(tmp_path / "main", "tag", "v1.0")
    commit(tmp_path / "main", {"b.py": "2\n"}, "Second")
    return tmp_path / "main"


def inside(root, script, kind="bubblewrap"):
    with rigged(root, script, kind) as rig:
        report = rig.run()
    assert report.exit_status == 0, report.output
    return report.output.strip()


def outside(root, script):
    return git(root, "-c", f"alias.script=!{script}", "script")


@pytest.mark.parametrize("kind", ["bubblewrap", "docker"])
def test_git_answers_as_it_does_in_the_checkout(root, kind):
    write_files(root, {"a.py": "edited\n", "new.py": "", "staged.py": ""})
    git(root, "add", "staged.py")
    assert inside(root, QUERIES, kind) == outside(root, QUERIES)


def test_a_detached_linked_worktree_has_its_own_head(root):
    linked = root.with_name("linked")
    git(root, "worktree", "add", "--detach", str(linked), "v1.0")
    assert inside(linked, QUERIES) == outside(linked, QUERIES)


@pytest.mark.parametrize("option", ["--depth=1", "--shared"])
def test_a_clone_that_lacks_objects_of_its_own_works(root, option):
    source = f"file://{root}" if "depth" in option else str(root)
    git(root.parent, "clone", "--quiet", option, source, "clone")
    clone, script = root.with_name("clone"), "git log --format=%s; git status --short"
    assert inside(clone, script) == outside(clone, script)


def test_a_submodule_has_its_own_history(root):
    commit(root.with_name("library"), {"c.py": ""}, "The library's")
    git(root, *LOCAL, "submodule", "add", "../library", "vendor/library")
    commit(root, {})
    script = f"{QUERIES}; git submodule status; git -C vendor/library log --format=%s"
    assert inside(root, script) == outside(root, script)


def test_credentials_hooks_and_the_stash_stay_outside(root):
    git(root, "remote", "add", "origin", "https://me:hunter2@example.com/a.git?token=hunter2")
    git(root, "config", "http.https://example.com/.extraheader", "AUTHORIZATION: hunter2")
    git(root, "update-ref", "refs/stash", "HEAD")
    write_files(root, {".git/hooks/pre-commit": "hunter2", ".git/FETCH_HEAD": "hunter2"})
    script = "git remote get-url origin; grep -rl 'hunter2\\|stash' .git ~ || true"
    assert inside(root, script) == "https://example.com/a.git"


def test_what_a_test_does_with_git_is_gone_by_the_next_run(root):
    git(root, "config", "user.name", 'A "B" C')
    git(root, "config", "user.email", "tester@example.com")
    before = contents(root)
    script = (
        "git tag; git tag mine; git config core.fsmonitor false;"
        " git init -q ~/own; cd ~/own; git commit -q --allow-empty -m x; git log --format=%an"
    )
    with rigged(root, script) as rig:
        assert [rig.run().output for _ in range(2)] == ['v1.0\nA "B" C\n'] * 2
    assert contents(root) == before
