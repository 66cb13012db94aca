"""`--github-run`: a red workflow run, as one log."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace

from msgspec import structs

from fixit.app import running
from fixit.core.checks import Category
from fixit.core.errors import UsageError
from fixit.core.events import Route
from fixit.github import builds
from fixit.github.access import find_access
from fixit.github.api import Api, open_api
from fixit.github.shapes import Build, Job, is_same
from fixit.intake.log import ParsedLog, read_log
from fixit.intake.workflow import names_other_system
from fixit.workspace.checkout import Checkout, open_checkout
from fixit.workspace.origin import origin_url


def with_build(job: running.Job, name: str) -> running.Job:
    """With no name, the branch's latest red run."""
    location, address = job.location, builds.parse_address(name) if name else None
    # The address's host is never used: the token goes only to the API that the user has set.
    named = {"GITHUB_REPOSITORY": address.repository} if address and address.repository else {}
    access = find_access(origin_url(location, required=False), {**os.environ, **named})
    with open_api(access) as api, open_checkout(location.root) as checkout:
        address = address or builds.latest_red(api, checkout.branch(), checkout.head())
        jobs = _failed_jobs(api, address)
        build = builds.find(api, address, jobs[0])
        _require_commit(checkout, build)
        log = _merged(list(_logs(api, jobs)))
    url = build.html_url or f"{access.server_url}/{access.repository}/{address.path}"
    from_fork = not is_same(build.head_repository, access.repository)
    route = Route(job.route.branch or build.head_branch, job.route.via, from_fork)
    return replace(job, log=log, log_url=url, route=route)


def _require_commit(checkout: Checkout, build: Build) -> None:
    """A pull request's own checkout is a merge, whose second parent is the commit."""
    if build.head_sha not in ("", checkout.head(), *checkout.git.parents("HEAD")[1:]):
        raise UsageError(
            f"That run tested {build.head_sha[:12]}, but {checkout.head()[:12]} is checked out.",
            f"Run `git fetch origin {build.head_sha} && git checkout {build.head_sha}` first.",
        )


def _failed_jobs(api: Api, address: builds.Address) -> list[Job]:
    if not (jobs := builds.failed_jobs(api, address)):
        raise UsageError(f"Run {address.run} has no job that has failed.", "Name a red run.")
    # A sandbox is Linux, so the command and the versions come from such a job if there is one.
    return sorted(jobs, key=lambda job: names_other_system(f"{job.name} {job.labels}"))


def _logs(api: Api, jobs: Sequence[Job]) -> Iterator[ParsedLog]:
    for job in jobs:
        with tempfile.TemporaryFile() as file:
            if builds.download_log(api, job, file):
                file.seek(0)
                yield read_log(file)


def _merged(logs: Sequence[ParsedLog]) -> ParsedLog:
    """The weightiest kind of failure, with each that the jobs of a matrix share listed once."""
    if not logs:
        raise UsageError(
            "GitHub no longer has the logs of that run's failed jobs.",
            "Run the jobs again, or leave --github-run out to run the tests here.",
        )
    first = min(logs, key=lambda log: list(Category).index(log.category))
    alike = (log for log in logs if log.category is first.category)
    failures = {failure.name: failure for log in alike for failure in log.failures}
    return structs.replace(first, failures=tuple(failures.values()))
