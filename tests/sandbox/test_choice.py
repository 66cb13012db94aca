import subprocess
import sys
from dataclasses import replace

import pytest

from fixit.core.errors import SandboxError, UsageError
from fixit.sandbox import bubblewrap
from fixit.sandbox.backends import choose
from tests.support.files import commit, contents
from tests.support.sandboxes import only, require, sh


@pytest.fixture
def no_engine(monkeypatch, tmp_path):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/absent")


def test_auto_is_bubblewrap_when_no_engine_answers(spec, no_engine):
    require("bubblewrap")
    assert choose("auto", spec) == "bubblewrap"
    assert list(spec.scratch.iterdir()) == []


def test_auto_is_never_none_and_says_what_to_install(spec, no_engine, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SandboxError, match="No Docker engine answers") as caught:
        choose("auto", spec)
    assert "apt-get install bubblewrap" in caught.value.remedy


@pytest.mark.parametrize(
    ("complaint", "remedy"),
    [
        ("setting up uid map: Permission denied", "apparmor_restrict_unprivileged_userns=0"),
        ("loopback: Failed RTM_NEWADDR", "apparmor_restrict_unprivileged_userns=0"),
        ("No permissions to create new namespace", "max_user_namespaces"),
    ],
)
def test_a_refused_bubblewrap_gets_its_remedy(spec, monkeypatch, tmp_path, complaint, remedy):
    program = tmp_path / "bwrap"
    program.write_text(f"#!/bin/sh\necho 'bwrap: {complaint}' >&2; exit 1")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(bubblewrap, "_APPARMOR_SWITCH", program)
    with pytest.raises(SandboxError, match=complaint) as caught:
        choose("bubblewrap", spec)
    assert remedy in caught.value.remedy


@pytest.mark.parametrize("name", ["bubblewrap", "none"])
def test_only_docker_takes_an_image(spec, name):
    with pytest.raises(SandboxError, match="--sandbox docker"):
        choose(name, replace(spec, image="any"))


def test_an_unknown_kind_is_bad_usage(spec):
    with pytest.raises(UsageError, match="auto, docker, bubblewrap, none"):
        choose("dokcer", spec)


def test_the_docker_sdk_is_imported_only_when_used():
    code = "import sys, fixit.sandbox.backends; sys.exit('docker' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@only("none")
def test_without_confinement_commands_still_miss_the_users_repository(opened, checkout):
    commit(checkout, {"app.txt": "the user's"})
    before = contents(checkout)
    sh(opened(), "echo changed >app.txt; ! git rev-parse --git-dir")
    assert contents(checkout) == before
