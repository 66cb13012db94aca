"""What follows a run: applying, publishing, the result and the exit code."""

from typing import NoReturn

import typer

from fixit.cli import output, views
from fixit.core.errors import Conflict, FixitError, UsageError
from fixit.core.events import Applied, Published, Route
from fixit.core.outcome import ExitCode, Outcome
from fixit.core.text import some
from fixit.delivery import summary
from fixit.runs.archive import Run
from fixit.runs.story import Story
from fixit.workspace.location import Location


def finish(location: Location, done: Run, as_json: bool) -> NoReturn:
    story, error = Story.of(done), None
    try:
        if story.settings.pr and story.end and not story.last(Published):
            error = publish(location, done)
        if story.settings.apply and story.outcome is Outcome.FIXED and not story.last(Applied):
            apply(location, done.id, stderr=True)
    except Conflict as conflict:
        error = conflict
    story = Story.of(done)
    if as_json:
        output.say(f"{story.outcome}: {summary.headline(story)}", stderr=True)
        output.say(summary.next_step(done, story), stderr=True)
        print_result(done, story, error)
    else:
        views.ending(done, story)
        error = error or _offer_to_apply(location, done, story)
    leave(story.outcome, error)


def _offer_to_apply(location: Location, run: Run, story: Story) -> Conflict | None:
    is_open = story.end and story.end.proof and not (story.settings.pr or story.last(Applied))
    if not (is_open and output.has_a_person()):
        return None
    if not output.confirm("Apply it now?"):
        output.say("Not applied.")
        return None
    try:
        apply(location, run.id, stderr=False)
    except Conflict as conflict:
        return conflict
    return None


def publish(
    location: Location, run: Run, route: Route | None = None, **rights: bool
) -> FixitError | None:
    """What kept it from GitHub, if anything did. The patch is there all the same."""
    from fixit.app.publishing import Order, publish
    from fixit.cli.progress import progress

    try:
        with progress() as listener:
            publish(Order(location, run.id, listener, output.redactor(), route, **rights))
    except FixitError as error:
        return error
    return None


def apply(location: Location, name: str | None, stderr: bool) -> None:
    from fixit.app import keeping

    done = keeping.apply(location, name)
    applied = f"Patched {some(done.written)}." if done.written else "The patch is already there."
    output.say(applied, stderr=stderr)
    if done.drifted:
        note = "changed since the run began, and the proof does not cover that: run the tests."
        output.say((f"{some(done.drifted)} {note}", "yellow"), stderr=stderr)


def print_result(run: Run, story: Story, error: FixitError | None) -> None:
    trouble = {"error": output.redactor()(str(error))} if error else {}
    output.print_json(summary.as_json(run, story) | trouble)


def leave(outcome: Outcome | None, error: FixitError | None) -> NoReturn:
    if error:
        output.complain(error.cause, error.remedy)
    raise typer.Exit(exit_code(error) if error else (outcome or Outcome.ERROR).exit_code)


def exit_code(error: FixitError) -> ExitCode:
    if isinstance(error, UsageError):
        return ExitCode.USAGE
    return ExitCode.UNFIXED if isinstance(error, Conflict) else ExitCode.ERROR
