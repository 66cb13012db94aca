"""`--github-run`."""

import platform

import pytest

from fixit.app.builds import with_build
from fixit.app.running import Job
from fixit.core.checks import Category
from fixit.core.errors import UsageError
from fixit.core.redaction import Redactor
from fixit.workspace.location import locate
from tests.support.files import git
from tests.support.github_server import REPOSITORY, Loopback, Reply
from tests.support.project import UNITTEST
from tests.support.published import FIX

COMMAND = " ".join(UNITTEST[1:])


def job_log(*tests, command=COMMAND):
    lines = ["Successfully set up CPython (3.8.1)", f"##[group]Run {command}", command]
    lines += ["shell: /usr/bin/bash -e {0}", "##[endgroup]"]
    for test in tests:
        lines += ["=" * 70, f"FAIL: {test} (test_calc.CalcTest.{test})", "-" * 70]
        lines += ["AssertionError: -1 != 5", ""]
    lines += ["-" * 70, "Ran 2 tests in 0.001s", "", f"FAILED (failures={len(tests)})"]
    lines += ["##[error]Process completed with exit code 1."]
    return "".join(f"2027-01-04T14:32:09.5024381Z {line}\n" for line in lines).encode("utf-8-sig")


@pytest.fixture
def add_run(red):
    """Each job is (name, conclusion, log). Logs come from another port, as from another host."""
    logs, github = {}, red.github

    def serve(_method, address, headers, _body):
        assert "Authorization" not in headers
        return Reply(200, logs[address])

    def add(*jobs, **fields):
        number = len(github.runs) + 1
        run = {"id": number, "conclusion": "failure", "head_branch": "main"}
        github.runs.append(run | {"head_sha": git(red.root, "rev-parse", "HEAD")} | fields)
        for name, conclusion, log in jobs:
            job = len(github.jobs) + 1
            github.jobs.append(
                {"id": job, "run_id": number, "name": name, "conclusion": conclusion}
            )
            if log:
                logs[f"/{job}"], github.logs[job] = log, f"{storage.url}/{job}"

    with Loopback(serve) as storage:
        yield add


def fetch(world, name):
    return with_build(Job(locate(world.root), {}, print, Redactor()), name)


def test_the_branchs_latest_red_run_becomes_a_pull_request(red, add_run):
    add_run(("old", "failure", job_log("test_double")))
    add_run(("test", "failure", job_log("test_add")))
    add_run(conclusion="success")
    result = red.project.repair([FIX], "--github-run", "--pr")
    [pull] = red.github.pulls
    assert (result.ending, result.json["pull_request"]) == (("fixed", 0), pull["html_url"])
    assert str(result.story.start.command) == COMMAND
    drift = f"python is {platform.python_version()} here, and 3.8.1 in CI"
    assert all(drift in text for text in (result.stderr, result.report, pull["body"]))


def test_the_jobs_of_a_matrix_are_merged_across_pages(red, add_run):
    add_run(
        ("test (windows-latest)", "failure", job_log("test_add", command="py -m unittest")),
        ("lint", "success", None),
        ("test (3.11)", "cancelled", job_log("test_never")),
        ("test (3.12)", "failure", None),
        ("test (3.13)", "timed_out", job_log("test_add", "test_double")),
    )
    log = fetch(red, "1").log
    assert (log.category, log.command) == (Category.TEST, COMMAND)
    names = [failure.name.split()[0] for failure in log.failures]
    assert names == ["test_add", "test_double"]


def test_an_address_can_name_an_attempt_or_a_job(red, add_run):
    add_run(("a", "failure", job_log("test_add")), ("b", "failure", job_log("test_double")))
    page = f"{red.github.url}/{REPOSITORY}/actions/runs/1"
    [failure] = fetch(red, f"{page}/job/2?pr=3#step:4:5").log.failures
    assert "test_double" in failure.name
    assert len(fetch(red, f"{page}/attempts/2").log.failures) == 2
    assert "GET actions/runs/1/attempts/2/jobs" in red.github.requests


def test_the_jobs_alone_are_enough(red, add_run):
    add_run(("test", "failure", job_log("test_add")))
    red.github.jobs[0]["head_branch"] = "topic"
    red.github.faults["GET actions/runs/1"] = [Reply(404)]
    assert fetch(red, "1").route.branch == "topic"


def test_a_run_from_a_fork_is_marked_so(red, add_run):
    add_run(("test", "failure", job_log("test_add")), head_repository={"full_name": "other/calc"})
    assert fetch(red, "1").route.from_fork


@pytest.mark.parametrize(
    ("name", "conclusion", "fields", "reason"),
    [
        ("1", "failure", {"head_sha": "1" * 40}, "git checkout 1111"),
        ("1", "failure", {}, "no longer has the logs"),
        ("1", None, {}, "no job that has failed"),
        ("", "success", {"conclusion": "success"}, "No recent workflow run of main is red"),
        ("2", "failure", {}, "has no run 2"),
        ("the last one", "failure", {}, "is not a workflow run"),
    ],
)
def test_a_run_that_cannot_be_used_is_explained(red, add_run, name, conclusion, fields, reason):
    add_run(("test", conclusion, None), **fields)
    with pytest.raises(UsageError, match=reason):
        fetch(red, name)
