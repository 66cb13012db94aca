"""The commands that work on stored runs."""

from typing import Annotated

import typer

from fixit.cli import endings, output, views
from fixit.cli import options as opt
from fixit.cli.options import HERE
from fixit.core.events import Published, Route
from fixit.core.outcome import Outcome
from fixit.core.text import counted
from fixit.delivery import summary
from fixit.runs.archive import Archive
from fixit.runs.story import Story
from fixit.workspace.location import locate


def runs(repo: opt.Repo = HERE, as_json: opt.AsJson = False) -> None:
    """List this repository's runs, newest first."""
    stories = {each: Story.of(each) for each in reversed(Archive(locate(repo).state).runs())}
    if as_json:
        output.print_json({"runs": [summary.as_json(*pair) for pair in stories.items()]})
    elif stories:
        views.history(stories)
    else:
        output.say("No runs yet. Start one with `fixit run`.")


def show(name: opt.RunName = None, repo: opt.Repo = HERE, as_json: opt.AsJson = False) -> None:
    """Show a run's report; the newest by default."""
    from fixit.delivery.report import render_report

    found = Archive(locate(repo).state).find(name)
    if as_json:
        output.print_json(summary.as_json(found, Story.of(found)))
    else:
        views.report(render_report(found, Story.of(found)))


def apply(name: opt.RunName = None, repo: opt.Repo = HERE) -> None:
    """Put a run's patch in the working tree; the newest by default."""
    endings.apply(locate(repo), name, stderr=False)


def publish(
    name: opt.RunName = None,
    repo: opt.Repo = HERE,
    base: opt.Base = None,
    via: opt.Delivery = None,
    as_json: opt.AsJson = False,
) -> None:
    """Open a pull request with a run's patch; the newest by default."""
    location = locate(repo)
    found = Archive(location.state).find(name)
    earlier = Story.of(found).start.route
    route = Route(base or earlier.branch, via or earlier.via, earlier.from_fork)
    error = endings.publish(location, found, route)
    story = Story.of(found)
    if as_json:
        endings.print_result(found, story, error)
    elif not error and (published := story.last(Published)):
        output.say(f"{published.summary} {published.url}".strip(), wrap=False)
    has_patch = story.end and story.end.proof
    endings.leave(Outcome.FIXED if has_patch else story.outcome, error)


def clean(
    name: opt.RunName = None,
    repo: opt.Repo = HERE,
    everything: Annotated[bool, typer.Option("--all", help="Unfinished runs too.")] = False,
) -> None:
    """Delete the finished runs, or the one named."""
    from fixit.app import keeping

    deleted, kept = keeping.clean(locate(repo), name, everything)
    note = f" Kept {len(kept)} unfinished; --all deletes those too." if kept and not name else ""
    output.say(f"Deleted {counted(len(deleted), 'run')}.{note}")
