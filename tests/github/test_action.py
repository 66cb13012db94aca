"""The action's own steps, on a red project."""

import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from fixit.core import events
from fixit.runs.story import Story
from tests.support.action_runner import ROOT, Job
from tests.support.files import git
from tests.support.model_server import ScriptedServer, block
from tests.support.project import UNITTEST
from tests.support.published import FIX, FIXED
from tests.support.tools import actionlint

INPUTS = {"command": " ".join(UNITTEST[1:]), "sandbox": "bubblewrap"}
PULL_REQUEST = {"GITHUB_HEAD_REF": "feature", "GITHUB_BASE_REF": "main"}
IDENTITY = ("-c", "user.name=Test", "-c", "user.email=test@example.com")


@pytest.fixture
def job(red, tmp_path, monkeypatch):
    monkeypatch.delenv("GITHUB_TOKEN")  # a step has none unless it is passed in

    def make(temp, workspace=red.root, **fields):
        return Job(workspace, tmp_path / temp, tmp_path / "artifacts", **fields)

    return make


def model(server):
    return {"OPENAI_API_KEY": "key-0f-the-test", "FIXIT_BASE_URL": server.url}


def merge_checkout(world, name):
    """As actions/checkout leaves a pull request: its merge commit, detached and alone."""
    folder = world.root.parent / name
    git(folder.parent, "init", "--quiet", name)
    git(folder, "remote", "add", "origin", world.github.bare.as_uri())
    git(folder, "fetch", "--quiet", "--depth=1", "origin", "refs/pull/1/merge")
    git(folder, "checkout", "--quiet", "--detach", "FETCH_HEAD")
    return folder


def test_one_job_proves_on_a_shallow_merge_and_another_publishes_without_running_code(red, job):
    red.as_pull_request()
    red.push_from_elsewhere("main", {"only_on_main.py": ""})
    other = red.root.parent / "elsewhere"
    git(other, *IDENTITY, "merge", "--quiet", "--no-edit", "origin/feature")
    git(other, "push", "--quiet", "origin", "HEAD:refs/pull/1/merge")
    workspace = merge_checkout(red, "testing")
    shutil.copytree(red.root / ".venv", workspace / ".venv", symlinks=True)
    failed = subprocess.run(UNITTEST[1:], cwd=workspace, capture_output=True)
    (workspace / "tests.log").write_bytes(failed.stderr)

    with ScriptedServer([FIX]) as server:
        testing = job("one", workspace, env=PULL_REQUEST | model(server)).preinstall()
        outputs = testing.run(mode="report", log="tests.log", model="openai:scripted", **INPUTS)
    assert (testing.failed, outputs["outcome"]) == (False, "fixed"), testing.log
    assert (red.github.writes, red.fix_branches) == ([], [])
    assert b"+    return a + b" in Path(outputs["patch"]).read_bytes()
    assert "# fixit: fixed" in testing.summary
    assert ",file=tests/test_calc.py,line=8::AssertionError: -1 != 5" in testing.log

    # This job installs fixit for itself, and has no environment that the tests could run in.
    publishing = job("two", merge_checkout(red, "publishing"), env=PULL_REQUEST, name="publish")
    outputs = publishing.run(mode="publish", via="pr")
    assert (publishing.failed, "Sandbox" in publishing.log) == (False, False), publishing.log
    [_, pull], [branch] = red.github.pulls, red.fix_branches
    assert (outputs["pull-request"], pull["base"]["ref"]) == (pull["html_url"], "feature")
    assert red.remote("rev-parse", f"{branch}^@") == red.remote("rev-parse", "feature")
    assert red.remote("diff", "--name-only", "feature", branch) == "calc.py"


def test_a_cancelled_job_resumes_in_its_next_attempt(red, job):
    def cancel(_):
        first.process.send_signal(signal.SIGINT)
        first.process.wait()
        return FIX

    with ScriptedServer(
        [block("calc.py", "    return a - b", "    return 0"), cancel, FIX]
    ) as server:
        first = job("one", env=model(server)).preinstall()
        first.run(model="openai:scripted", **INPUTS)
        shutil.rmtree(red.root / ".git/fixit")  # the next attempt is on another machine
        (red.root / "junit.xml").write_text("Different in each attempt")
        second = job("two", env=model(server)).preinstall()
        outputs = second.run(model="openai:scripted", **INPUTS)
    assert (first.failed, second.failed, len(server.requests)) == (True, False, 3), second.log
    assert Story.of(red.run).last(events.Resumed)
    assert outputs["pull-request"] == red.github.pulls[0]["html_url"]
    assert red.remote("show", f"{red.fix_branches[0]}:calc.py") == FIXED.strip()


def test_a_fork_gets_a_patch_by_search_from_one_job_of_its_matrix(red, job):
    event = {"pull_request": {"head": {"ref": "main", "repo": {"full_name": "other/calc"}}}}
    fields = {"env": {"GITHUB_HEAD_REF": "main"}, "event": event, "matrix_size": 2}
    first, second = (job(name, **fields).preinstall() for name in ("one", "two"))
    assert (first.run(**INPUTS)["outcome"], first.failed) == ("proposed", False), first.log
    assert (second.run(**INPUTS)["outcome"], second.failed) == ("", False)
    for words in ("in a fork", "Found by search", "+    return a + b"):
        assert words in first.summary
    assert red.github.requests == []


def test_it_never_starts_on_its_own_branches(job):
    own = job("one", env={"GITHUB_HEAD_REF": "fixit/test_add-1234"})
    assert (own.run(**INPUTS)["outcome"], own.failed) == ("", False)
    assert own.log == "fixit does not repair its own branches.\n"


def test_the_action_and_the_workflows_pass_actionlint_and_zizmor(tmp_path):
    workflows = tmp_path / ".github/workflows"
    workflows.mkdir(parents=True)
    shutil.copy(ROOT / "action.yml", tmp_path)
    git(tmp_path, "init", "--quiet")
    examples = sorted(ROOT.glob("docs/workflows/*.yml"))
    for example in examples:  # as a local action, its inputs and outputs are checked too
        (workflows / example.name).write_text(example.read_text().replace("OWNER/fixit@main", "./"))
    tools = Path(sys.executable).parent
    zizmor = [tools / "zizmor", "--offline", "--config", ROOT / ".github/zizmor.yml"]
    for command in ([actionlint()], [*zizmor, ROOT / "action.yml", *examples]):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
