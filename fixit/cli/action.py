"""The command that action.yml runs. Settings reach it as FIXIT_ variables."""

import os
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from fixit.cli import endings, inputs, output, views
from fixit.core.errors import Conflict, FixitError, UsageError
from fixit.core.events import Route, Via
from fixit.core.outcome import Outcome
from fixit.runs.archive import Run
from fixit.runs.story import Story
from fixit.workspace.location import Location, locate


class Mode(StrEnum):
    FIX = "fix"
    REPORT = "report"  # writes nothing to GitHub
    PUBLISH = "publish"  # runs none of the project's code


def action(
    mode: Annotated[Mode, typer.Option()],
    via: Annotated[Via, typer.Option()],
    artifacts: Annotated[Path, typer.Option()],
    log: str = "",
    github_run: str = "",
) -> None:
    from fixit.app.action import adopt_finished, repair
    from fixit.app.running import Job
    from fixit.cli.progress import progress

    location, route, obstacle = locate(Path()), Route(via=via), None
    if mode is Mode.PUBLISH:
        runs = adopt_finished(location, artifacts)
    else:
        with progress() as listener:
            job = Job(location, {}, listener, output.redactor(), route=route)
            job = inputs.with_log(job, log or None, github_run or None)
            run, obstacle = repair(job, artifacts)
        runs, route = [run], job.route
    if not runs:
        output.say("No job left a finished run of this commit, so there is nothing to publish.")
    errors = [_conclude(location, run, route, mode, obstacle) for run in runs]
    has_halted = any(not Story.of(run).end for run in runs)
    # The job is red already. The step fails only when fixit itself could not work.
    endings.leave(Outcome.ERROR if has_halted else Outcome.GREEN, next(filter(None, errors), None))


def _conclude(
    location: Location, run: Run, route: Route, mode: Mode, obstacle: FixitError | None
) -> FixitError | None:
    error = None
    if Story.of(run).end and not obstacle:
        rights = {"may_write": mode is not Mode.REPORT, "may_test": mode is not Mode.PUBLISH}
        error = endings.publish(location, run, route, **rights)
    trouble = obstacle or error
    _show(run, output.redactor()(f"The run was not published. {trouble}") if trouble else "")
    return None if isinstance(error, Conflict | UsageError) else error


def _show(run: Run, note: str) -> None:
    from fixit.delivery import actions

    story = Story.of(run)
    views.ending(run, story)
    actions.write_outputs(run, story, os.environ)
    actions.write_summary(run, story, note, os.environ)
    for line in actions.annotations(story, note):
        print(line, flush=True)  # `output.say` would defuse it
