"""The contract: running a command."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.sandboxes import CONFINED, only, python, sh


def test_a_failing_command_is_a_result_with_both_streams_in_order(sandbox):
    done = sandbox.run(["sh", "-c", "echo a; echo b >&2; printf c; exit 3"], timeout=60)
    assert (done.exit_status, done.output, done.stopped_by) == (3, "a\nb\nc", None)


def test_a_command_that_cannot_start_is_a_result(sandbox):
    missing = sandbox.run(["no-such-program"], timeout=60)
    assert missing.exit_status == 127
    assert "no-such-program" in missing.output
    assert sandbox.run(["./app.txt"], timeout=60).exit_status == 126
    lost = sandbox.run(["true"], timeout=60, cwd="no-such-folder")
    assert lost.exit_status != 0
    assert "no-such-folder" in lost.output


def test_arguments_and_variables_arrive_as_text(sandbox):
    text = 'it\'s "$(touch x)" `y` \\ {a} %s\n*é'
    assert sandbox.run(["printf", "%s|", text, ""], timeout=60).output == f"{text}||"
    env = {"PLAIN": text, "discovery.type": text}
    assert sandbox.run(["printenv", *env], timeout=60, env=env).output == f"{text}\n" * 2
    assert sandbox.run(["echo", *["x" * 99] * 2000], timeout=60).output.count("x") == 198_000


def test_stdin_is_empty_and_output_need_not_be_text(sandbox):
    assert sh(sandbox, r"cat; printf '\377' >/dev/stdout") == "\ufffd"


def test_the_working_folder_is_relative_to_the_root(sandbox):
    assert sh(sandbox, "pwd; cat mod.txt", cwd="src/pkg") == f"{sandbox.root}/src/pkg\ntwo\n"


def test_variables_come_from_the_call_then_the_spec_and_never_the_host(opened, monkeypatch):
    monkeypatch.setenv("HOST_ONLY", "1")
    sandbox = opened(env={"LANG": "C", "A": "spec", "B": "spec"})
    show = 'echo "$LANG $A $B ${HOST_ONLY-unset}"'
    assert sh(sandbox, show, env={"B": "call"}) == "C spec call unset\n"
    assert sh(sandbox, show) == "C spec spec unset\n"


def test_a_command_that_kills_its_own_group_or_parent_does_not_break_the_sandbox(sandbox):
    for script, status in [("kill 0", 143), ("kill -9 0", 137), ("kill -9 $PPID", 137)]:
        assert sandbox.run(["sh", "-c", script], timeout=60).exit_status == status
        assert sh(sandbox, "cat app.txt") == "one\n"


def test_output_left_non_blocking_does_not_affect_the_next_command(sandbox):
    assert python(sandbox, "import os; os.set_blocking(1, False)").exit_status == 0
    assert python(sandbox, "import os; print(os.get_blocking(1))").output == "True\n"


@only(*CONFINED)
def test_what_test_suites_expect_of_a_machine_works(sandbox):
    code = """
import getpass, grp, multiprocessing, os, pty, socket
getpass.getuser(), grp.getgrgid(os.getgid()), pty.openpty()
socket.gethostbyname(socket.gethostname())
with socket.create_server(("localhost", 0)) as server:
    socket.create_connection(server.getsockname())
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(pool.map(abs, [-1, -2]), os.getppid() != 1)
"""
    assert python(sandbox, code).output == "[1, 2] True\n"


@only(*CONFINED)
def test_orphans_are_reaped(sandbox):
    sh(sandbox, "pid=$(sh -c 'sleep 0.05 & echo $!'); while kill -0 $pid; do sleep 0.01; done")


def test_sandboxes_of_one_spec_work_at_once_and_from_any_thread(opened):
    sandboxes = [opened(), opened()]
    for script in ['echo "$N" >mine; echo "$N" >"$TMPDIR/mine"', 'cat mine "$TMPDIR/mine"']:
        with ThreadPoolExecutor() as pool:
            runs = [pool.submit(sh, s, script, env={"N": str(n)}) for n, s in enumerate(sandboxes)]
    assert [run.result() for run in runs] == ["0\n0\n", "1\n1\n"]


def test_files_are_put_and_collected_in_order_of_name(sandbox):
    sandbox.put({"in/deep/a": b"\x00put"})
    sh(sandbox, "mkdir out; echo b >out/b; cp in/deep/a out/a", cwd=str(sandbox.exchange))
    assert [file.read() for file in sandbox.collect("out")] == [b"\x00put", b"b\n"]
    assert list(sandbox.collect("missing")) == []


def test_collecting_and_putting_follow_no_link_and_open_no_pipe(sandbox, tmp_path):
    (tmp_path / "private").write_text("private")
    script = 'mkdir out out/sub; mkfifo out/pipe; ln -s "$T/private" out/link; ln -s "$T" linked'
    sh(sandbox, script, cwd=str(sandbox.exchange), env={"T": str(tmp_path)})
    assert [*sandbox.collect("out"), *sandbox.collect("linked")] == []
    for name in ["linked/private", "out/link", "../escaped", os.fspath(tmp_path / "private")]:
        with pytest.raises(ValueError, match="leads out"):
            sandbox.put({name: b"overwritten"})
    assert (tmp_path / "private").read_text() == "private"
