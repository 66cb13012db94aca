"""The contract: nothing is left behind, however a command or fixit ends."""

import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from fixit.core.errors import SandboxError
from fixit.sandbox.backends import open_sandbox, sweep
from tests.support.engines import containers
from tests.support.sandboxes import Sleep, eventually, only, sh

VICTIM = """
import sys
from pathlib import Path
from fixit.sandbox.backends import open_sandbox
from fixit.sandbox.base import Spec

kind, checkout, scratch, method, *argv = sys.argv[1:]
with open_sandbox(kind, Spec(Path(checkout), Path(scratch))) as sandbox:
    getattr(sandbox, method)(argv, timeout=300)
    print("idle", flush=True)
    input()
"""


def start_victim(kind, spec, argv, method="run"):
    command = [sys.executable, "-c", VICTIM, kind, spec.checkout, spec.scratch, method, *argv]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def test_background_processes_and_daemons_end_with_the_command(sandbox):
    child, daemon = Sleep(), Sleep()
    assert sh(sandbox, f"{child} & (setsid {daemon} &); sleep 0.1; echo done") == "done\n"
    assert not child.is_running()
    assert not daemon.is_running()


def test_interrupt_ends_the_command_and_all_later_ones(sandbox):
    sleep = Sleep()
    with ThreadPoolExecutor() as pool:
        running = pool.submit(sandbox.run, sleep.argv, timeout=60)
        eventually(sleep.is_running)
        sandbox.interrupt()
        assert not sleep.is_running()
    for attempt in (running.result, lambda: sh(sandbox, "true")):
        with pytest.raises(SandboxError, match="interrupted"):
            attempt()


def test_ctrl_c_leaves_nothing_running(sandbox):
    sleep = Sleep()

    def press():
        eventually(sleep.is_running)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with ThreadPoolExecutor() as pool, pytest.raises(KeyboardInterrupt):
        pool.submit(press)
        sandbox.run(sleep.argv, timeout=60)
    signal.signal(signal.SIGINT, previous)
    assert not sleep.is_running()


def test_closing_removes_the_folder_and_the_container(kind, spec):
    with open_sandbox(kind, spec) as sandbox:
        sh(sandbox, "mkdir -p locked/in; chmod 000 locked")
    assert list(spec.scratch.iterdir()) == []
    assert kind != "docker" or containers(spec) == []


@pytest.mark.parametrize("busy", [True, False], ids=["busy", "idle"])
def test_a_sandbox_dies_with_fixit_and_sweep_removes_its_folder(kind, spec, busy):
    sleep = Sleep()
    with start_victim(kind, spec, sleep.argv if busy else ["true"]) as victim:
        eventually(sleep.is_running if busy else victim.stdout.readline)
        victim.kill()
    eventually(lambda: not sleep.is_running())
    eventually(lambda: kind != "docker" or containers(spec) == [])
    (left,) = [entry.resolve() for entry in spec.scratch.iterdir()]
    sweep(spec.scratch)
    assert not left.exists()
    assert list(spec.scratch.iterdir()) == []


@only("bubblewrap", "docker")
def test_a_sandbox_whose_command_stays_dies_with_fixit_too(kind, spec):
    stay = 'printf %s "$FIXIT_MARK 0 serving $FIXIT_MARK"; read -r _ <&4'
    with start_victim(kind, spec, ["sh", "-c", stay], "serve") as victim:
        eventually(victim.stdout.readline)
        started = psutil.Process(victim.pid).children(recursive=True)
        victim.kill()

    def is_alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    try:
        eventually(lambda: not any(map(is_alive, started)))
        eventually(lambda: kind != "docker" or containers(spec) == [])
    finally:
        for process in filter(is_alive, started):
            process.kill()


@only("bubblewrap")
def test_a_kill_while_bubblewrap_starts_leaves_no_process(kind, spec, tmp_path, monkeypatch):
    killer = tmp_path / "bwrap"
    killer.write_text(f'#!/bin/sh\nkill -9 $PPID; sleep 0.2; exec {shutil.which("bwrap")} "$@"')
    killer.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with start_victim(kind, spec, ["true"]) as victim:
        assert victim.wait() == -signal.SIGKILL

    def left():
        return [
            p for p in psutil.process_iter(["cmdline"]) if str(tmp_path) in str(p.info["cmdline"])
        ]

    eventually(lambda: not left())
