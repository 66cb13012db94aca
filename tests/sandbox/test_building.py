import os

import pytest

from fixit.core.command import Dockerfile
from fixit.core.errors import SandboxError
from fixit.sandbox import building
from tests.support.files import write_files
from tests.support.sandboxes import Sleep


@pytest.fixture
def build(tmp_path, monkeypatch):
    """Build with a `docker` program that is this script."""
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")

    def build_with(script, on_step):
        write_files(tmp_path, {"docker": f"#!/bin/sh\n{script}"})
        (tmp_path / "docker").chmod(0o755)
        return building.build(tmp_path, Dockerfile(".", "Dockerfile"), "tag", False, on_step)

    return build_with


@pytest.mark.parametrize(
    "line", ["Step 2/12 : RUN make", "#5 [ 2/12] RUN make", "#5 [stage-1  2/12] RUN make"]
)
def test_each_step_is_shown_and_a_failed_build_gives_its_last_lines(build, line):
    steps = []
    with pytest.raises(SandboxError, match=r"(?s)did not build.*no rule"):
        build(f"echo '#1 [internal] load'; echo '{line}'; echo no rule >&2; exit 1", steps.append)
    assert steps == ["2/12 RUN make"]


def test_a_step_is_shown_while_it_runs_and_ctrl_c_ends_the_build(build):
    def press(_step):
        raise KeyboardInterrupt

    sleep = Sleep()
    with pytest.raises(KeyboardInterrupt):
        build(f"echo 'Step 1/1 : RUN sleep'; exec {sleep}", press)
    assert not sleep.is_running()


def test_a_build_that_hangs_is_ended(build, monkeypatch):
    monkeypatch.setattr(building, "_SECONDS", 0.05)
    with pytest.raises(SandboxError, match="did not build"):
        build(f"exec {Sleep()}", print)
