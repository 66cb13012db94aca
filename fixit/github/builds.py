"""Workflow runs, their failed jobs and those jobs' logs."""

import re
import time
from dataclasses import dataclass
from typing import BinaryIO

from msgspec import Struct

from fixit.core.errors import UsageError
from fixit.github.api import Api
from fixit.github.errors import NotFound, Refused
from fixit.github.shapes import Build, Job

_RED = ("failure", "timed_out")
_ADDRESS = re.compile(
    r"(?:https?://[^/]+/(?P<repository>[\w.-]+/[\w.-]+)/actions/runs/)?(?P<run>\d+)"
    r"(?:/attempts/(?P<attempt>\d+))?(?:/jobs?/(?P<job>\d+))?/?(?:[?#].*)?"
)
_LOG_DELAY = 2  # seconds; a log appears a moment after its job ends


@dataclass(frozen=True)
class Address:
    run: str
    attempt: str | None = None
    job: str | None = None
    repository: str | None = None

    @property
    def path(self) -> str:
        return f"actions/runs/{self.run}" + (f"/attempts/{self.attempt}" if self.attempt else "")


class _Builds(Struct):
    workflow_runs: list[Build]


class _Jobs(Struct):
    jobs: list[Job]


def parse_address(text: str) -> Address:
    if not (match := _ADDRESS.fullmatch(text.strip())):
        cause = f"{text!r} is not a workflow run."
        raise UsageError(cause, "Give its number, or its page's address.")
    return Address(**match.groupdict())


def find(api: Api, address: Address, job: Job) -> Build:
    """Where the run itself cannot be read, its job tells the commit and the branch."""
    try:
        return api.get(address.path, Build)
    except NotFound:
        return Build(head_sha=job.head_sha, head_branch=job.head_branch)


def latest_red(api: Api, branch: str | None, commit: str) -> Address:
    """Of the branch, or of the commit when there is no branch."""
    query = {"branch": branch} if branch else {"head_sha": commit}
    recent = api.get("actions/runs", _Builds, per_page=100, **query).workflow_runs
    if not (red := [build for build in recent if build.conclusion in _RED]):
        raise UsageError(
            f"No recent workflow run of {branch or commit[:12]} is red.",
            "Give --github-run a run's number, or leave it out to run the tests here.",
        )
    chosen = next((build for build in red if build.head_sha == commit), red[0])
    return Address(str(chosen.id))


def failed_jobs(api: Api, address: Address) -> list[Job]:
    try:
        jobs = [job for page in api.pages(f"{address.path}/jobs", _Jobs) for job in page.jobs]
    except NotFound:
        cause = f"{api.access.repository} has no run {address.run} that the token may read."
        raise UsageError(cause, "Check the number, and the token's `actions: read`.") from None
    return [job for job in jobs if job.conclusion in _RED and address.job in (None, str(job.id))]


def download_log(api: Api, job: Job, file: BinaryIO) -> bool:
    """False when GitHub has no log of this job."""
    for delay in (0, _LOG_DELAY):
        time.sleep(delay)
        try:
            api.download(f"actions/jobs/{job.id}/logs", file)
        except NotFound:
            continue
        except Refused as refusal:
            if refusal.status != 410:  # it has expired
                raise
            return False
        return True
    return False
