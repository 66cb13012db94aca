"""The contract: a trial sees nothing that an earlier one did."""

import stat

from hypothesis import given, settings
from hypothesis import strategies as st

from fixit.core.trees import EXECUTABLE, SYMLINK, Change
from tests.support.files import contents, write_files
from tests.support.sandboxes import CONFINED, only, python, sh

LISTING = "find . -printf '%p %y %m %l\\n' | sort; find . -type f | sort | xargs -r cat"


def test_reset_undoes_writes_everywhere(sandbox, tree):
    before = sh(sandbox, LISTING)
    sh(sandbox, "echo ONE >app.txt; rm -r src/pkg; mkdir new; chmod 700 src")
    sh(sandbox, f'touch "$HOME/x" "$TMPDIR/x" "{sandbox.exchange}/x"')
    sandbox.reset(tree)
    assert sh(sandbox, LISTING) == before
    assert sh(sandbox, f'find "$HOME" "$TMPDIR" "{sandbox.exchange}" -name x') == ""


@only(*CONFINED)
def test_reset_undoes_writes_to_system_folders(sandbox, tree):
    sh(sandbox, "touch /tmp/x /var/tmp/x /dev/shm/x; touch /x /dev/x /etc/x ../x || true")
    sandbox.reset(tree)
    assert sh(sandbox, "find / /tmp /var/tmp /dev/shm /dev /etc .. -maxdepth 1 -name x") == ""


@only(*CONFINED)
def test_kernel_objects_do_not_reach_the_next_trial(sandbox, tree):
    serve = """
import socket
server = socket.socket()
server.bind(("127.0.0.1", 8123))
server.listen()
client = socket.create_connection(("127.0.0.1", 8123))
server.accept()[0].close()
"""
    share = "import ctypes; assert ctypes.CDLL(None).shmget(42, 4096, 0o3600) >= 0"  # exclusive
    for code in (serve, serve, share, share):
        done = python(sandbox, code)
        assert done.exit_status == 0, done.output
        sandbox.reset(tree)


def test_an_edit_that_keeps_size_and_mtime_is_undone(sandbox, tree):
    sh(sandbox, "cp -p app.txt old; echo ONE >app.txt; touch -r old app.txt")
    sandbox.reset(tree)
    assert sh(sandbox, "cat app.txt") == "one\n"


def test_only_files_that_differ_are_written_and_they_get_a_new_mtime(sandbox, tree):
    times = "stat -c %y app.txt src/pkg/mod.txt"
    changed, same = sh(sandbox, times).splitlines()
    sandbox.reset(tree.changed([Change("app.txt", b"one\n", b"uno\n")]))
    after = sh(sandbox, f"cat app.txt; {times}").splitlines()
    assert after[0] == "uno"
    assert after[1] > changed
    assert after[2] == same


def test_modes_links_and_exact_bytes_come_from_the_tree(sandbox, tree):
    script = Change("é dir/run", None, b"#!/bin/sh\nprintf 'a\r\n'", EXECUTABLE)
    sandbox.reset(tree.changed([script, Change("go", None, "é dir/run".encode(), SYMLINK)]))
    assert sh(sandbox, "readlink go; ./go") == "é dir/run\na\r\n"


def test_reset_survives_litter_and_follows_no_link(sandbox, tree, tmp_path):
    host = tmp_path / "host"
    write_files(host, {"pkg/mod.txt": "host's", "file": "host's"})
    before, untouched = sh(sandbox, LISTING), contents(host)
    litter = """
    rm -r src; ln -s "$H" src; ln -s "$H" folder; ln app.txt hard; ln -sf "$H/file" app.txt
    mkfifo pipe; mkdir -p locked/in; touch locked/in/f "$(printf 'odd\\377\\nname')"
    chmod 000 locked/in/f locked/in locked
    """
    sh(sandbox, litter, env={"H": str(host)})
    nest = "import os\nfor _ in range(1500): os.mkdir('deep'); os.chdir('deep')"
    assert python(sandbox, nest).exit_status == 0
    sh(sandbox, 'chmod 000 . "$HOME"')
    sandbox.reset(tree)
    assert sh(sandbox, LISTING) == before
    assert contents(host) == untouched
    assert stat.S_IMODE(host.stat().st_mode) & 0o055


PATHS = st.sampled_from(["a", "b", "a/a", "a/b", "a/b/c"])
MISCHIEF = st.sampled_from(
    ["rm -rf %", "mkdir -p %", "echo ? >%", "chmod 0 %", "ln -sfn .. %", "mv % moved", "ln % hard"]
)


@only("bubblewrap")
@settings(max_examples=25)
@given(
    files=st.dictionaries(PATHS, st.sampled_from(["1\n", "2\n"])),
    steps=st.lists(st.tuples(MISCHIEF, PATHS), max_size=6),
)
def test_reset_gives_exactly_the_tree_whatever_came_before(sandbox, make_tree, files, steps):
    files = {p: text for p, text in files.items() if not any(q.startswith(f"{p}/") for q in files)}
    tree = make_tree(files)
    for _ in range(2):
        sandbox.reset(tree)
        listed = sh(sandbox, "find . ! -type d -exec grep -H '' {} +; find . -mindepth 1 -empty")
        assert sorted(listed.split()) == sorted(f"./{p}:{text[0]}" for p, text in files.items())
        sandbox.run(["sh", "-c", ";".join(s.replace("%", p) for s, p in steps)], timeout=60)


def test_what_a_command_wrote_is_read_back_but_never_through_a_link(sandbox, tree):
    sh(sandbox, "echo ONE >app.txt; rm src/pkg/mod.txt; echo new >src/new; ln -s /etc/passwd link")
    written = {path: file and file.read_text() for path, file in sandbox.written(tree)}
    assert written == {"app.txt": "ONE\n", "src/new": "new\n", "src/pkg/mod.txt": None}
