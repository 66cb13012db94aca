"""The commands. Each imports what it needs when it runs, so that the others start fast."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fixit.cli import options as opt
from fixit.cli import output, views
from fixit.core.errors import UsageError
from fixit.core.events import Applied
from fixit.core.outcome import ExitCode, Outcome
from fixit.core.settings import Settings
from fixit.core.text import counted, some
from fixit.delivery import summary
from fixit.runs.archive import Archive, Run
from fixit.runs.story import Story
from fixit.workspace.location import Location, locate

if TYPE_CHECKING:
    from fixit.app.running import Job
    from fixit.intake.log import ParsedLog
    from fixit.runs.journal import Listener

app = typer.Typer(
    help="Repairs failing tests. Ends with a proven patch, or an honest diagnosis.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
HERE = Path()


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        output.say(f"fixit {version('fixit-ci')}")
        raise typer.Exit


@app.callback()
def _(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    pass


@app.command()
def run(
    context: typer.Context,
    words: opt.Words = None,
    repo: opt.Repo = HERE,
    log: opt.Log = None,
    apply: opt.Apply = None,
    as_json: opt.AsJson = False,
    model: opt.Model = None,
    base_url: opt.BaseUrl = None,
    proposers: opt.Proposers = None,
    max_rounds: opt.MaxRounds = None,
    max_tokens: opt.MaxTokens = None,
    max_cost: opt.MaxCost = None,
    max_minutes: opt.MaxMinutes = None,
    sandbox: opt.Sandbox = None,
    image: opt.Image = None,
    pass_env: opt.PassEnv = None,
    mounts: opt.Mounts = None,
    network: opt.Network = None,
) -> None:
    """Reproduce the failure, find its cause, and prove a patch."""
    from fixit.app import running
    from fixit.cli.progress import progress

    with progress() as listener:
        job = _job(context, listener)
        done = running.run(job)
    _finish(job.location, done, as_json)


@app.command()
def resume(
    context: typer.Context,
    name: opt.RunName = None,
    repo: opt.Repo = HERE,
    as_json: opt.AsJson = False,
    model: opt.Model = None,
    base_url: opt.BaseUrl = None,
    sandbox: opt.Sandbox = None,
    image: opt.Image = None,
    pass_env: opt.PassEnv = None,
    mounts: opt.Mounts = None,
    network: opt.Network = None,
) -> None:
    """Carry on with the newest unfinished run, or the one named."""
    from fixit.app import running
    from fixit.cli.progress import progress

    with progress() as listener:
        job = _job(context, listener)
        done = running.resume(job, name)
    _finish(job.location, done, as_json)


@app.command()
def diagnose(
    context: typer.Context,
    words: opt.Words = None,
    repo: opt.Repo = HERE,
    log: opt.Log = None,
    as_json: opt.AsJson = False,
    model: Annotated[str | None, typer.Option(hidden=True)] = None,
    base_url: Annotated[str | None, typer.Option(hidden=True)] = None,
    proposers: Annotated[str | None, typer.Option(hidden=True)] = None,
    max_rounds: Annotated[int | None, typer.Option(hidden=True)] = None,
    max_minutes: opt.MaxMinutes = None,
    sandbox: opt.Sandbox = None,
    image: opt.Image = None,
    pass_env: opt.PassEnv = None,
    mounts: opt.Mounts = None,
    network: opt.Network = None,
) -> None:
    """Reproduce the failure and name the suspects, with no model."""
    from fixit.app import running
    from fixit.cli.progress import progress

    with progress() as listener:
        failures, evidence = running.diagnose(_job(context, listener))
    if as_json:
        found = {"failures": list(map(views.failure_as_json, failures))}
        output.print_json(found | {"suspects": evidence.suspects, "context": evidence.context})
    else:
        output.say(
            evidence.context.rstrip() or "There is no failure in the code to explain.", wrap=False
        )


@app.command()
def parse(
    log: Annotated[str, typer.Argument(help="A log or JUnit XML file; - for stdin.")],
    as_json: opt.AsJson = False,
) -> None:
    """List the failures in a log."""
    parsed = output.redactor().within(_read_log(log))
    if as_json:
        failures = list(map(views.failure_as_json, parsed.failures))
        found = {"category": parsed.category, "command": parsed.command, "failures": failures}
        output.print_json(found | {"directory": parsed.directory, "cause": parsed.cause})
    else:
        views.log(parsed)


@app.command()
def runs(repo: opt.Repo = HERE, as_json: opt.AsJson = False) -> None:
    """List this repository's runs, newest first."""
    stories = {each: Story.of(each) for each in reversed(Archive(locate(repo).state).runs())}
    if as_json:
        output.print_json({"runs": [summary.as_json(*pair) for pair in stories.items()]})
    elif stories:
        views.history(stories)
    else:
        output.say("No runs yet. Start one with `fixit run`.")


@app.command()
def show(name: opt.RunName = None, repo: opt.Repo = HERE, as_json: opt.AsJson = False) -> None:
    """Show a run's report; the newest by default."""
    from fixit.delivery.report import render_report

    found = Archive(locate(repo).state).find(name)
    if as_json:
        output.print_json(summary.as_json(found, Story.of(found)))
    else:
        views.report(render_report(found, Story.of(found)))


@app.command()
def apply(name: opt.RunName = None, repo: opt.Repo = HERE) -> None:
    """Put a run's patch in the working tree; the newest by default."""
    _apply(locate(repo), name, stderr=False)


@app.command()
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


@app.command()
def doctor(repo: opt.Repo = HERE) -> None:
    """Check the sandbox, the test command and the model."""
    from fixit.app.doctor import examine

    findings = list(examine(locate(repo)))
    for finding in findings:
        mark = ("problem ", "bold red") if finding.remedy else ("ok      ", "bold green")
        output.say(mark, f"{finding.subject}: {finding.detail} {finding.remedy or ''}".rstrip())
    raise typer.Exit(ExitCode.ERROR if any(f.remedy for f in findings) else ExitCode.OK)


def _job(context: typer.Context, listener: "Listener") -> "Job":
    from fixit.app.running import Job

    given = context.params
    flags = {name: given[name] for name in Settings.__struct_fields__ if name in given}
    flags["mounts"] = [str(Path(path).expanduser().absolute()) for path in given["mounts"] or ()]
    location, name = locate(Path(given["repo"])), given.get("log")
    log = None if name is None else _read_log(name)
    if log and not log.recognised:
        raise UsageError(
            "The log is empty, or shows no test run or CI job that fixit knows.",
            "Give the output of the failed test step, or leave --log out to run the tests.",
        )
    file = Path(name).resolve() if name and name != "-" else None
    return Job(location, flags, listener, output.redactor(), given.get("words") or (), log, file)


def _read_log(name: str) -> "ParsedLog":
    from fixit.intake.log import read_log

    if name == "-":
        return read_log(sys.stdin.buffer)
    try:
        with Path(name).open("rb") as file:
            return read_log(file)
    except OSError as error:
        cause = f"The log {name} cannot be read: {error.strerror}."
        raise UsageError(cause, "Give the path of a file, or - for stdin.") from None


def _finish(location: Location, done: Run, as_json: bool) -> None:
    story = Story.of(done)
    try:
        if story.settings.apply and story.outcome is Outcome.FIXED and not story.last(Applied):
            _apply(location, done.id, stderr=True)
    finally:
        story = Story.of(done)
        if not as_json:
            views.ending(done, story)
        else:
            output.say(f"{story.outcome}: {summary.headline(story)}", stderr=True)
            output.say(summary.next_step(done, story), stderr=True)
            output.print_json(summary.as_json(done, story))
    raise typer.Exit((story.outcome or Outcome.ERROR).exit_code)


def _apply(location: Location, name: str | None, stderr: bool) -> None:
    from fixit.app import keeping

    done = keeping.apply(location, name)
    applied = f"Patched {some(done.written)}." if done.written else "The patch is already there."
    output.say(applied, stderr=stderr)
    if done.drifted:
        note = "changed since the run began, and the proof does not cover that: run the tests."
        output.say((f"{some(done.drifted)} {note}", "yellow"), stderr=stderr)
