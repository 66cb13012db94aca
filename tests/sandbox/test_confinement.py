"""The contract: what a command cannot see or do."""

import os
import socket

import pytest

from tests.support.files import contents, write_files
from tests.support.sandboxes import CONFINED, only, python, sh

pytestmark = only(*CONFINED)


def test_the_copy_stands_at_the_checkouts_path_and_hides_it(sandbox, checkout):
    write_files(checkout, {".env": "secret", "app.txt": "the user's"})
    before = contents(checkout)
    assert sh(sandbox, "pwd; ls -A; echo changed >app.txt") == f"{checkout}\napp.txt\nsrc\n"
    assert contents(checkout) == before


def test_other_host_files_are_invisible(opened, checkout, tmp_path):
    write_files(tmp_path, {"tools/lent/a": "", "tools/private": "", "private": ""})
    sandbox = opened(borrowed=(tmp_path / "tools/lent",))
    assert sh(sandbox, 'ls ..; ls ../tools; ls -A "$HOME"') == f"{checkout.name}\ntools\nlent\n"


def test_borrowed_paths_are_read_only(opened, checkout):
    write_files(checkout, {"deps/lib": "lib", "built": "built"})
    before = contents(checkout)
    sandbox = opened(borrowed=(checkout / "deps", checkout / "built"))
    for script in ["echo x >deps/lib", "echo x >built", "touch deps/new", "chmod 777 built"]:
        assert "Read-only" in sandbox.run(["sh", "-c", script], timeout=60).output
    sh(sandbox, "test ! -w /usr/bin; test ! -w /etc; test ! -w /")
    assert contents(checkout) == before


def test_no_process_inside_holds_the_hosts_variables(opened, monkeypatch):
    monkeypatch.setenv("CANARY", "from-the-host")
    shown = sh(opened(env={"GIVEN": "by-the-spec"}), "cat /proc/1/environ /proc/$$/environ")
    assert "by-the-spec" in shown
    assert "from-the-host" not in shown


def test_commands_have_no_privileges_and_their_own_processes(sandbox):
    status = sh(sandbox, "cat /proc/self/status")
    assert "CapEff:\t0000000000000000" in status
    assert "NoNewPrivs:\t1" in status
    assert sh(sandbox, "readlink /proc/self/ns/pid").strip() != os.readlink("/proc/self/ns/pid")  # noqa: PTH115


@pytest.mark.parametrize("network", [False, True])
def test_a_server_on_the_host_is_reachable_only_with_the_network(opened, network):
    with socket.create_server(("127.0.0.1", 0)) as server:
        code = f"import socket; print(socket.socket().connect_ex({server.getsockname()}) == 0)"
        assert python(opened(network=network), code).output == f"{network}\n"
