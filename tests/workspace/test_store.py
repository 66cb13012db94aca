import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fixit.core.trees import EXECUTABLE, SYMLINK, Change, Match
from fixit.workspace.commands import join
from fixit.workspace.store import changes_between
from tests.support.files import commit, git, write_files

NAMES = st.sampled_from(["a.py", "pkg/b.py", "café dir/ü.txt", 'quo"te.txt', "-dash"])
FILES = st.dictionaries(NAMES, st.binary(max_size=40) | st.just(b"one\r\ntwo\nno end"))


def test_snapshot_keeps_exact_bytes_whatever_the_attributes_say(make_tree):
    files = {".gitattributes": b"* text=auto eol=lf ident\n", "a.txt": b"$Id: x $\r\nline\r\n"}
    tree = make_tree(files)
    assert {path: tree.read(path) for path in tree.entries} == files


def test_snapshot_follows_edits_and_deletions(store, tmp_path):
    write_files(tmp_path, {"a": "1", "gone": "x", "swap": "file"})
    store.snapshot(tmp_path, ["a", "gone", "swap"])
    (tmp_path / "swap").unlink()
    write_files(tmp_path, {"a": "2", "swap/inner": "folder"})
    tree = store.snapshot(tmp_path, ["a", "swap/inner"])
    assert {path: tree.read(path) for path in tree.entries} == {"a": b"2", "swap/inner": b"folder"}


def test_a_change_keeps_the_mode_and_a_link_stays_a_link(store, tmp_path):
    write_files(tmp_path, {"run.sh": "old"})
    (tmp_path / "run.sh").chmod(0o755)
    (tmp_path / "link").symlink_to("run.sh")
    tree = store.snapshot(tmp_path, ["link", "run.sh"]).changed([Change("run.sh", b"old", b"new")])
    assert (tree.entries["run.sh"].mode, tree.read("run.sh")) == (EXECUTABLE, b"new")
    assert (tree.entries["link"].mode, tree.read("link")) == (SYMLINK, b"run.sh")


def test_search_finds_whole_words_and_patterns(make_tree):
    tree = make_tree(
        {"a/x.py": "def total():\r\n  pass\r\n", "b.py": "subtotal\n", "c.md": "total"}
    )
    assert tree.files_with(["total", "absent"], ["*.py"]) == ["a/x.py"]
    assert tree.files_with([]) == []
    assert tree.grep(r"def \w+\(") == [Match("a/x.py", 1, "def total():")]
    assert len(tree.grep("total", limit=2)) == 2
    with pytest.raises(ValueError, match="parenthes"):
        tree.grep("(")


@settings(max_examples=20)
@given(before=FILES, after=FILES)
def test_the_diff_of_two_trees_applies_with_git(store, make_tree, tmp_path_factory, before, after):
    old, new = make_tree(before), make_tree(after)
    assert old.changed(changes_between(old, new)).id == new.id
    repo = tmp_path_factory.mktemp("repo")
    commit(repo, before)
    (repo / ".git/fix.patch").write_bytes(store.diff(old, new))
    git(repo, "apply", "--allow-empty", ".git/fix.patch")
    on_disk = {name for name in before | after if (repo / name).exists()}
    assert {name: (repo / name).read_bytes() for name in on_disk} == after


PATHS = st.sampled_from(
    ["a", "a/b", "a/b/c", "a.b", "a-", "a0", "d/e", "d/é\n", ".git/x", "d/../a"]
)


@settings(max_examples=25)
@given(steps=st.lists(st.tuples(PATHS, st.none() | st.binary(max_size=2)), max_size=6))
def test_a_changed_tree_is_the_one_that_git_makes_through_an_index(store, make_tree, steps):
    tree = make_tree({"a/b": "1", "d/e": "2"})
    rows = []
    for path, content in steps:
        if content is not None or path in tree.entries:
            tree = tree.changed([Change(path, None, content)])
            blob = store.git.text("hash-object", "-w", "--stdin", stdin=content or b"")
            rows.append(f"{0 if content is None else 100644} {blob}\t{path}")
    store.git("update-index", "-z", "--index-info", stdin=join(rows))
    assert tree.id == store.git.text("write-tree")
    assert list(tree.entries.items()) == list(store.tree(tree.id).entries.items())
