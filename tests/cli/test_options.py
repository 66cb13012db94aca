import json
import os
import pty
import subprocess
import sys
import tomllib

import pytest

from tests.support.files import commit
from tests.support.model_server import ScriptedServer
from tests.support.project import FIX, FIXIT, GREEN, RED, UNITTEST


@pytest.mark.parametrize("argument", ["--help", "runs"])
def test_quick_commands_load_no_heavy_library(tmp_path, argument):
    commit(tmp_path, {})
    command = [sys.executable, "-X", "importtime", FIXIT, argument]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("| ")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"rich", "pydantic", "git", "httpx2", "jinja2", "yaml", "docker"}


@pytest.mark.parametrize(("command", "argument"), [("run", "-- COMMAND"), ("show", "RUN")])
def test_the_help_names_an_argument_without_its_python_type(command, argument):
    done = subprocess.run([FIXIT, command, "--help"], capture_output=True, text=True, check=True)
    assert f"\n  {argument}" in done.stdout and "str" not in done.stdout.partition("Options:")[0]


def test_remember_keeps_the_ports_in_the_users_own_file(make_project, tmp_path):
    project, env = make_project(GREEN, packages=()), {"XDG_CONFIG_HOME": str(tmp_path)}
    grants = ["--port", "6543", "--port", "6544", "--remember"]
    assert project.fixit("diagnose", *grants, *UNITTEST, env=env).status == 0
    saved = tomllib.loads((tmp_path / "fixit/config.toml").read_text())
    assert saved == {"repositories": {str(project.root): {"ports": [6543, 6544]}}}


@pytest.mark.parametrize("words", [["run", "--bogus"], ["bogus"]])
def test_an_unknown_option_or_command_is_a_usage_error_in_json_too(words):
    done = subprocess.run([FIXIT, *words, "--json"], capture_output=True, text=True)
    assert (done.returncode, "bogus" in json.loads(done.stdout)["error"]) == (2, True)


def test_a_terminal_is_asked_whether_to_apply_a_fix_and_later_commands_point_to_it(make_project):
    project, (ours, theirs) = make_project(RED, packages=()), pty.openpty()
    os.write(ours, b"y\n")
    with ScriptedServer([FIX]) as server:
        command = [FIXIT, "run", "--model", "ollama:scripted", "--base-url", server.url, *UNITTEST]
        env = os.environ | {"FIXIT_SANDBOX": "bubblewrap", "CI": "", "TERM": "dumb"}
        streams = {"stdin": theirs, "stdout": theirs, "stderr": subprocess.DEVNULL}
        subprocess.run(command, cwd=project.root, env=env, check=True, timeout=300, **streams)
    os.close(theirs)
    with os.fdopen(ours, "rb") as screen:
        assert b"[y/N]" in screen.read1()
    assert (project.root / "src/calc.py").read_text() == GREEN["src/calc.py"]
    [run] = (project.root / ".git/fixit/runs").iterdir()
    completing = {
        "_FIXIT_COMPLETE": "complete_bash",
        "COMP_WORDS": "fixit show ",
        "COMP_CWORD": "2",
    }
    assert project.fixit(env=completing).stdout.split() == [run.name]
    assert "nothing to resume" in project.fixit("resume").stderr
    mistyped = project.fixit("run", "pytets")
    assert (mistyped.status, mistyped.stderr.count("Failing")) == (7, 1)
    assert f"fixit apply {run.name}" in project.fixit("apply").stderr
