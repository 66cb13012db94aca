"""The contract: borrowed and copied paths look as they do on the host."""

import os
import sys
from pathlib import Path

import pytest

from fixit.core.errors import SandboxError
from fixit.core.trees import SYMLINK, Change
from tests.support.files import contents, write_files
from tests.support.sandboxes import CONFINED, only, sh


def test_borrowed_files_and_folders_are_visible_and_missing_ones_are_no_error(opened, checkout):
    write_files(checkout, {"deps/lib": "lib ", "src/pkg/built": "built"})
    sandbox = opened(borrowed=(checkout / "deps", checkout / "src/pkg/built", checkout / "gone"))
    assert sh(sandbox, "cat deps/lib src/pkg/built; test ! -e gone") == "lib built"


def test_paths_resolve_through_links_as_on_the_host(opened, checkout, tmp_path):
    write_files(tmp_path, {"tools/v1.2/bin/tool": "tool", "envs/one/bin/other": ""})
    (tmp_path / "tools/v1").symlink_to("v1.2")
    (tmp_path / "envs/one/bin/tool").symlink_to(tmp_path / "tools/v1/bin/tool")
    (checkout / "env").symlink_to("../envs/one")
    sandbox = opened(
        borrowed=(checkout / "env", checkout / "env/bin/tool", tmp_path / "tools/v1.2")
    )
    shown = sh(sandbox, "realpath env/bin/tool; cat env/bin/tool")
    assert shown == f"{tmp_path}/tools/v1.2/bin/tool\ntool"


@only(*CONFINED)
def test_the_interpreter_that_runs_these_tests_can_be_borrowed(opened):
    borrowed = (Path(sys.prefix), Path(sys.base_prefix), Path(sys.executable), Path("/bin/cat"))
    sandbox = opened(borrowed=borrowed, env={"LD_LIBRARY_PATH": f"{sys.base_prefix}/lib"})
    done = sandbox.run([sys.executable, "-c", "import pytest; print(pytest.__file__)"], timeout=60)
    assert done.output == f"{pytest.__file__}\n"


@only(*CONFINED)
def test_a_checkout_reached_through_a_link_has_both_names(opened, checkout, tmp_path):
    (tmp_path / "alias").symlink_to(checkout)
    sandbox = opened(checkout=tmp_path / "alias")
    assert sh(sandbox, "pwd; pwd -P; cat app.txt") == f"{tmp_path}/alias\n{checkout}\none\n"


def test_writes_through_absolute_links_reach_only_the_copies(opened, checkout, tmp_path):
    write_files(tmp_path, {"elsewhere/lib": "lib ", f"{checkout.name}/deps/lib": "deps"})
    alias = tmp_path / "alias"
    alias.symlink_to(checkout)
    (checkout / "env").symlink_to(tmp_path / "elsewhere")
    sandbox = opened(checkout=alias, copied=(alias / "env",), borrowed=(alias / "deps",))
    assert sh(sandbox, "cat env/lib deps/lib; touch new env/new") == "lib deps"
    assert not (checkout / "new").exists()
    assert not (checkout / "env/new").exists()


@only(*CONFINED)
def test_a_checkout_inside_a_borrowed_folder_is_still_a_copy(opened, checkout, tmp_path):
    write_files(checkout, {".env": "secret", "app.txt": "unpatched"})
    sandbox = opened(borrowed=(tmp_path,))
    assert sh(sandbox, "touch new; ls -A; cat app.txt") == "app.txt\nnew\nsrc\none\n"


def test_a_borrowed_link_to_tracked_code_shows_the_patched_code(opened, checkout):
    write_files(checkout, {"src/pkg/mod.txt": "unpatched"})
    (checkout / "lib").symlink_to("src")
    assert sh(opened(borrowed=(checkout / "lib",)), "cat lib/pkg/mod.txt") == "two\n"


def test_a_patch_wins_over_a_borrowed_file_until_it_is_rolled_back(opened, checkout, tree):
    write_files(checkout, {"gen/version": "borrowed"})
    sandbox = opened(borrowed=(checkout / "gen/version",))
    replaced = [Change("gen/version", None, b"patched")]
    linked = [Change("gen", None, b"src", SYMLINK), Change("src/version", None, b"linked")]
    for changes, text in [([], "borrowed"), (replaced, "patched"), (linked, "linked")] * 2:
        sandbox.reset(tree.changed(changes))
        assert sh(sandbox, "cat gen/version") == text


@only(*CONFINED)
def test_a_borrowed_folder_may_hold_a_tracked_placeholder(opened, checkout, tree):
    write_files(checkout, {"deps/.keep": "", "deps/lib": "lib"})
    sandbox = opened(borrowed=(checkout / "deps",))
    sandbox.reset(tree.changed([Change("deps/.keep", None, b"")]))
    assert sh(sandbox, "cat deps/lib") == "lib"


@only(*CONFINED)
def test_a_mount_that_a_command_moved_is_back_after_a_reset(opened, checkout, tree):
    write_files(checkout, {"src/deps/lib": "lib"})
    sandbox = opened(borrowed=(checkout / "src/deps",))
    sh(sandbox, "mv src moved; mkdir -p src/deps")
    sandbox.reset(tree)
    assert sh(sandbox, "cat src/deps/lib") == "lib"


@only("bubblewrap")
def test_nothing_is_mounted_through_a_link_that_a_command_made(opened, checkout, tmp_path):
    write_files(checkout, {"src/deps/lib": "lib"})
    sandbox = opened(borrowed=(checkout / "src/deps",))
    sh(sandbox, f"mv src moved; ln -s {tmp_path} src")
    with pytest.raises(SandboxError, match="moved"):
        sh(sandbox, "true")


def test_a_copied_folder_is_writable_private_and_restored(opened, checkout, tree):
    write_files(checkout, {"env/lib/a": "a", "env/lib/b": "b"})
    (checkout / "env/lib64").symlink_to("lib")
    os.utime(checkout / "env/lib/a", (1000, 1000))
    before = contents(checkout)
    sandbox = opened(copied=(checkout / "env",), planted={checkout / "env/lib64/hook": b"!"})
    for _ in range(2):
        assert sh(sandbox, "stat -c %Y lib/a; readlink lib64; cat lib/*", cwd="env") == (
            "1000\nlib\nab!"
        )
        sh(sandbox, "echo x | tee a hook c; rm b", cwd="env/lib")
        assert contents(checkout) == before
        sandbox.reset(tree)


@only(*CONFINED)
def test_a_copied_file_inside_a_borrowed_folder_is_restored(opened, tmp_path, tree):
    write_files(tmp_path, {"tool/state": "clean"})
    sandbox = opened(borrowed=(tmp_path / "tool",), copied=(tmp_path / "tool/state",))
    for _ in range(2):
        assert sh(sandbox, f"cd {tmp_path}/tool; cat state; echo dirty >state") == "clean"
        sandbox.reset(tree)
