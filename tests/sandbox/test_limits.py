"""The contract: each limit ends a command clearly, and the sandbox works afterwards."""

import tracemalloc

import pytest

from fixit.core.checks import Limit
from fixit.sandbox.base import MIB, Limits
from fixit.sandbox.shell import KEPT_OUTPUT
from tests.support.files import write_files
from tests.support.sandboxes import CONFINED, Sleep, only, python, sh

SMALL = Limits(memory=128 * MIB, processes=40, disk=16 * MIB, output=8 * MIB)
# Each is bounded, so that a broken limit fails the test and spares the machine.
GREEDY = {
    "one large process": (Limit.MEMORY, "data = b'x' * 300 * 2**20"),
    "several small ones": (Limit.MEMORY, "os.fork(); os.fork(); data = b'x' * 60 * 2**20"),
    "processes": (Limit.PROCESSES, "for _ in range(100): subprocess.Popen(['sleep', '9'])"),
    "threads": (
        Limit.PROCESSES,
        "for _ in range(100): threading.Thread(target=time.sleep, args=[9], daemon=True).start()",
    ),
    "one large file": (Limit.DISK, "open('big', 'wb').write(b'x' * 50 * 2**20)"),
    "files in several folders": (
        Limit.DISK,
        "for d in '.', os.environ['HOME'], os.environ['TMPDIR']:\n"
        "    for n in range(8): open(f'{d}/{n}', 'wb').write(b'x' * 2**20)",
    ),
    "a file with no name": (Limit.DISK, "f = tempfile.TemporaryFile(); f.write(b'x' * 24 * 2**20)"),
}


@pytest.mark.parametrize(("limit", "code"), GREEDY.values(), ids=GREEDY)
def test_a_greedy_command_is_stopped_by_name(opened, tree, limit, code):
    sandbox = opened(limits=SMALL)
    code = f"import os, subprocess, tempfile, threading, time\n{code}\ntime.sleep(9)"
    done = python(sandbox, code)
    assert done.stopped_by is limit, done.output
    assert done.exit_status != 0
    sandbox.reset(tree)
    assert sandbox.run(["false"], timeout=60).stopped_by is None


def test_a_command_that_ignores_signals_is_stopped_in_time_with_its_output(sandbox):
    sleep = Sleep()
    done = sandbox.run(["sh", "-c", f"trap '' TERM INT; echo began; {sleep}"], timeout=0.5)
    assert (done.stopped_by, done.exit_status, done.output) == (Limit.TIME, 137, "began\n")
    assert not sleep.is_running()
    assert sh(sandbox, "cat app.txt") == "one\n"


def test_endless_output_is_stopped_without_being_held(opened):
    sandbox = opened(limits=Limits(output=32 * MIB))
    tracemalloc.start()
    done = sandbox.run(["yes"], timeout=60)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (done.stopped_by, len(done.output)) == (Limit.OUTPUT, KEPT_OUTPUT)
    assert peak < 8 * MIB


def test_the_end_of_long_output_is_kept(sandbox):
    whole = "".join(f"{n}\n" for n in range(1, 200_001))
    assert sh(sandbox, "seq 200000") == whole[-KEPT_OUTPUT:]


def test_shared_and_merely_reserved_memory_is_not_held_against_a_command(opened):
    code = """
import mmap, os, time
reserved = mmap.mmap(-1, 2**36, mmap.MAP_PRIVATE, prot=0)
shared = b'x' * 50 * 2**20
os.fork(); os.fork()
time.sleep(0.4)
"""
    done = python(opened(limits=SMALL), code)
    assert (done.exit_status, done.stopped_by) == (0, None), done.output


def test_only_what_a_command_wrote_counts_against_its_disk_limit(opened, checkout):
    write_files(checkout, {"data": b"x" * 20 * MIB})
    sandbox = opened(limits=SMALL, copied=(checkout / "data",))
    sh(sandbox, "for n in 1 2 3; do head -c 10000000 data >part; sleep 0.15; rm part; done")


@only(*CONFINED)
def test_shared_memory_files_are_bounded(opened):
    fill = "head -c 24000000 /dev/zero >/dev/shm/big; sleep 9"
    assert opened(limits=SMALL).run(["sh", "-c", fill], timeout=60).stopped_by is Limit.DISK


@only(*CONFINED)
def test_two_busy_processes_share_one_cpu(opened):
    code = """
import os, time
began, child = time.monotonic(), os.fork()
while time.process_time() < 0.5: pass
if child:
    os.wait()
    print(sum(os.times()[:4]) / (time.monotonic() - began))
"""
    assert float(python(opened(limits=Limits(cpus=1)), code).output) < 1.5


@only(*CONFINED)
def test_more_cpus_than_the_machine_has_is_no_error(opened):
    assert sh(opened(limits=Limits(cpus=4096)), "cat app.txt") == "one\n"
