import pytest

from fixit.core.errors import Conflict
from fixit.core.trees import Change
from fixit.workspace import transplant
from fixit.workspace.checkout import open_checkout
from fixit.workspace.location import locate
from fixit.workspace.origin import open_origin
from tests.support.files import commit, git, write_files


def test_a_checkout_with_crlf_is_its_commit_and_a_fix_is_committed_with_lf(tmp_path, store):
    head = commit(tmp_path, {".gitattributes": "*.py eol=crlf\n", "a.py": "A = 1\r\n"})
    with open_checkout(tmp_path) as checkout, open_origin(locate(tmp_path)) as origin:
        snapshot = store.snapshot(tmp_path, checkout.files())
        assert transplant.checked_out(checkout, head, snapshot, head).id == snapshot.id
        assert origin.as_committed(Change("a.py", b"", b"A = 2\r\n")).after == b"A = 2\n"


def test_a_submodule_stays_but_cannot_be_fixed_and_untracked_files_go(tmp_path, store):
    commit(tmp_path / "vendor/lib", {"b.py": ""})
    head = commit(tmp_path, {"a.py": ""})
    write_files(tmp_path, {"notes.txt": ""})
    with open_checkout(tmp_path) as checkout:
        snapshot = store.snapshot(tmp_path, checkout.files())
        tree = transplant.checked_out(checkout, head, snapshot, head)
        assert list(tree.entries) == ["a.py", "vendor/lib/b.py"]
        with pytest.raises(Conflict, match="in a submodule"):
            transplant.refuse_submodules(checkout, head, [Change("vendor/lib/b.py", b"", b"x")])
        commit(tmp_path / "vendor/lib", {"b.py": "LATER = 1"})
        later = commit(tmp_path, {})
        git(tmp_path, "update-ref", "HEAD", head)
        with pytest.raises(Conflict, match="other submodules"):
            transplant.checked_out(checkout, later, snapshot, head)
