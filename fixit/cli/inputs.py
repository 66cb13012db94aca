"""From options and logs to a job."""

import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from fixit.cli import output
from fixit.core.errors import UsageError
from fixit.core.events import Route, Via
from fixit.core.settings import Settings, load_settings
from fixit.core.user_settings import remember
from fixit.workspace.location import locate

if TYPE_CHECKING:
    from fixit.app.running import Job
    from fixit.intake.log import ParsedLog
    from fixit.runs.journal import Listener


def job(context: typer.Context, listener: "Listener") -> "Job":
    from fixit.app.running import Job

    given = context.params
    flags = {name: given[name] for name in Settings.__struct_fields__ if name in given}
    flags["mounts"] = [str(Path(path).expanduser().absolute()) for path in given["mounts"] or ()]
    route = Route(given.get("base"), Via(given.get("via") or Via.PULL_REQUEST))
    location, words = locate(Path(given["repo"])), given.get("words") or ()
    bare = Job(location, flags, listener, output.redactor(), words, route=route)
    whole = with_log(bare, given.get("log"), given.get("github_run"))
    if given.get("remember"):
        settings = load_settings(location.root, location.directory, flags, os.environ)
        file = remember(location.root, settings, os.environ)
        output.say(f"The grants are now in {file}.", stderr=True)
    return whole


def with_log(job: "Job", name: str | None, github_run: str | None) -> "Job":
    if github_run is not None:
        if name is not None:
            raise UsageError("--log and --github-run both name a log.", "Give one of them.")
        from fixit.app.builds import with_build

        return with_build(job, github_run)
    if name is None:
        return job
    if not (log := read_log(name)).recognised:
        raise UsageError(
            "The log is empty, or shows no test run or CI job that fixit knows.",
            "Give the failed step's whole output (`2>&1`), or leave --log out to run the tests.",
        )
    file, root = Path(name).resolve(), job.location.root
    is_inside = name != "-" and file.is_relative_to(root)
    return replace(job, log=log, left_out=(str(file.relative_to(root)),) if is_inside else ())


def read_log(name: str) -> "ParsedLog":
    from fixit.intake import log

    if name == "-":
        return log.read_log(sys.stdin.buffer)
    try:
        with Path(name).open("rb") as file:
            return log.read_log(file)
    except OSError as error:
        cause = f"The log {name} cannot be read: {error.strerror}."
        raise UsageError(cause, "Give the path of a file, or - for stdin.") from None
