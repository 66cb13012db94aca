import pytest

from fixit.workspace import origin
from fixit.workspace.location import locate
from tests.support.files import commit, git


@pytest.mark.parametrize(("cloned", "expected"), [(1, 3), (4, 5)])
def test_a_fetch_deepens_a_shallow_clone_but_never_cuts_it_short(
    tmp_path, monkeypatch, cloned, expected
):
    monkeypatch.setattr(origin, "_DEPTH", 3)
    remote, clone = tmp_path / "remote", tmp_path / "clone"
    for number in range(6):
        commit(remote, {}, f"Change {number}")
    git(tmp_path, "clone", "--quiet", f"--depth={cloned}", remote.as_uri(), clone)
    tip = commit(remote, {}, "Later")
    with origin.open_origin(locate(clone)) as opened:
        opened.fetch(tip)
    assert git(clone, "rev-list", "--count", tip) == str(expected)
