import pytest

from fixit.core.trees import Change
from fixit.sandbox.system import HOME
from tests.support.sandboxes import sh

BUILD = "mkdir -p out ~/cache; cat app.txt >out/app; echo built >~/cache/note"
NEWER = "find app.txt src -type f -newer out/app"


@pytest.fixture
def pair(opened, checkout):
    return [opened(cached=(checkout / "out", HOME / "cache")) for _ in range(2)]


def test_every_reset_of_every_sandbox_restores_what_was_kept_and_no_more(pair, tree):
    first, second = pair
    sh(first, f"{BUILD}; echo >litter")
    first.keep()
    for sandbox in (first, second, first):
        sandbox.reset(tree)
        assert sh(sandbox, "cat out/* ~/cache/*; ls") == "one\nbuilt\napp.txt\nout\nsrc\n"
        sh(sandbox, "echo two >out/app; echo more >out/more; rm ~/cache/note")
        sandbox.keep()


def test_only_a_file_that_the_cache_was_not_built_from_is_newer_than_it(pair, tree):
    first, second = pair
    same_size = tree.changed([Change("app.txt", b"one\n", b"two\n")])
    second.reset(same_size)  # written before the cache is
    sh(first, BUILD)
    first.keep()

    def newer(tree, cold=False):
        second.reset(tree, cold)
        return sorted(sh(second, NEWER).split())

    assert newer(same_size) == ["app.txt"]
    assert newer(tree) == []
    assert newer(tree, cold=True) == ["app.txt", "src/pkg/mod.txt"]


def test_a_file_that_the_build_itself_rewrote_counts_as_changed(pair, tree):
    first, _ = pair
    sh(first, f"echo six >app.txt; {BUILD}")
    first.keep()
    first.reset(tree)
    assert sh(first, NEWER) == "app.txt\n"


def test_a_link_in_the_place_of_a_cached_folder_is_not_followed(pair, tree, tmp_path):
    first, _ = pair
    (tmp_path / "outside").mkdir()
    sh(first, f"ln -s {tmp_path}/outside out")
    first.keep()
    first.reset(tree)
    assert sh(first, "ls") == "app.txt\nsrc\n"
    assert (tmp_path / "outside").is_dir()
