import functools
import os
import random
import tempfile
import time
from pathlib import Path

import psutil
import pytest

from fixit.core.errors import SandboxError
from fixit.sandbox.backends import choose
from fixit.sandbox.base import Spec
from fixit.sandbox.servers import host_programs

CONFINED = ("bubblewrap", "docker")
PYTHON = "/usr/bin/python3"  # part of the system's toolchain, so it needs no borrowing


def require(kind):
    """Skip the test where this sandbox does not work, or fail if FIXIT_REQUIRE_SANDBOXES is set."""
    if reason := _why_not(kind):
        _give_up(reason)


def require_server(service):
    if not host_programs(service):
        _give_up(f"No {service.kind} server is installed.")


def _give_up(reason):
    (pytest.fail if os.environ.get("FIXIT_REQUIRE_SANDBOXES") else pytest.skip)(reason)


@functools.cache
def _why_not(kind):
    with tempfile.TemporaryDirectory() as folder:
        try:
            choose(kind, Spec(Path(folder, "checkout"), Path(folder, "scratch")))
        except SandboxError as error:
            return str(error)
    return None


def only(*kinds):
    return pytest.mark.parametrize("kind", kinds, indirect=True)


def sh(sandbox, script, **options):
    """The output of a script that must succeed."""
    done = sandbox.run(["sh", "-ec", script], timeout=60, **options)
    assert (done.exit_status, done.stopped_by) == (0, None), done.output
    return done.output


def python(sandbox, code):
    return sandbox.run([PYTHON, "-c", code], timeout=60)


class Sleep:
    """A long `sleep` that can be told from every other process on the machine."""

    def __init__(self):
        self.argv = ["sleep", f"300.{random.SystemRandom().randrange(10**9)}"]

    def __str__(self):
        return " ".join(self.argv)

    def is_running(self):
        return any(p.info["cmdline"] == self.argv for p in psutil.process_iter(["cmdline"]))


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
