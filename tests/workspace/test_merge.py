import pytest

from fixit.core.trees import EXECUTABLE, Change
from fixit.workspace import merge
from tests.support.files import contents, write_files

BASE = b"a\r\nb\r\nc\r\nd\r\ne\r\n"
FIX = Change("f", BASE, BASE.replace(b"a", b"A"))


def test_edits_made_since_the_run_are_kept(tmp_path):
    write_files(tmp_path, {"f": BASE.replace(b"e", b"E")})
    (tmp_path / "f").chmod(0o750)
    merge.write(tmp_path, merge.plan(tmp_path, [FIX]).pending)
    assert contents(tmp_path) == {"f": (0o100750, b"A\r\nb\r\nc\r\nd\r\nE\r\n")}


@pytest.mark.parametrize("now", [FIX.after, FIX.after.replace(b"e", b"E")])
def test_a_fix_that_is_already_there_leaves_nothing_to_do(tmp_path, now):
    write_files(tmp_path, {"f": now})
    assert merge.plan(tmp_path, [FIX]) == merge.Merge((), ())


def test_clashing_deleted_and_linked_files_are_conflicts(tmp_path):
    write_files(tmp_path, {"f": BASE.replace(b"a", b"z"), "new": "mine", "real/x": "1"})
    (tmp_path / "link").symlink_to("real")
    changes = [
        FIX,
        Change("new", None, b"its"),
        Change("gone", b"1", b"2"),
        Change("link/x", b"1", b"2"),
    ]
    assert merge.plan(tmp_path, changes).conflicts == ("f", "new", "gone", "link/x")


def test_a_failed_write_undoes_the_earlier_ones(tmp_path):
    write_files(tmp_path, {"f": BASE, "old": "x"})
    before = contents(tmp_path)
    changes = [FIX, Change("old", b"x", None), Change("pkg/run", None, b"", EXECUTABLE)]
    with pytest.raises(NotADirectoryError):
        merge.write(tmp_path, [*changes, Change("f/under-a-file", None, b"")])
    assert contents(tmp_path) == before
    assert not (tmp_path / "pkg").exists()
