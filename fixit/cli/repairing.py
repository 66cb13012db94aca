"""The commands that look at a failure: `run`, `resume`, `diagnose` and `parse`."""

import time
from typing import Annotated

import typer

from fixit.cli import endings, inputs, output, views
from fixit.cli import options as opt
from fixit.cli.options import HERE
from fixit.runs.story import Story


def run(
    context: typer.Context,
    words: opt.Words = None,
    repo: opt.Repo = HERE,
    log: opt.Log = None,
    github_run: opt.GithubRun = None,
    apply: opt.Apply = None,
    pr: opt.Pr = None,
    base: opt.Base = None,
    via: opt.Delivery = None,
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
    ports: opt.Ports = None,
    network: opt.Network = None,
    remember: opt.Remember = False,
) -> None:
    """Reproduce the failure, find its cause, and prove a patch."""
    from fixit.app import running
    from fixit.cli.progress import progress

    with progress() as listener:
        job = inputs.job(context, listener)
        done = running.run(job)
    endings.finish(job.location, done, as_json)


def resume(
    context: typer.Context,
    name: opt.RunName = None,
    repo: opt.Repo = HERE,
    hint: opt.Hint = None,
    apply: opt.Apply = None,
    as_json: opt.AsJson = False,
    model: opt.Model = None,
    base_url: opt.BaseUrl = None,
    max_rounds: opt.MaxRounds = None,
    max_tokens: opt.MaxTokens = None,
    max_cost: opt.MaxCost = None,
    max_minutes: opt.MaxMinutes = None,
    sandbox: opt.Sandbox = None,
    image: opt.Image = None,
    pass_env: opt.PassEnv = None,
    mounts: opt.Mounts = None,
    ports: opt.Ports = None,
    network: opt.Network = None,
) -> None:
    """Carry on with the newest unfinished run, or the one named."""
    from fixit.app import running
    from fixit.cli.progress import progress

    began = time.time()
    with progress() as listener:
        job = inputs.job(context, listener)
        done = running.resume(job, name, (hint or "").strip())
    if Story.of(done).entries[-1].at < began:
        output.say(f"There is nothing to resume. Run {done.id} has finished:", stderr=True)
    endings.finish(job.location, done, as_json)


def diagnose(
    context: typer.Context,
    words: opt.Words = None,
    repo: opt.Repo = HERE,
    log: opt.Log = None,
    github_run: opt.GithubRun = None,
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
    ports: opt.Ports = None,
    network: opt.Network = None,
    remember: opt.Remember = False,
) -> None:
    """Reproduce the failure and name the suspects, with no model."""
    from fixit.app import running
    from fixit.cli.progress import progress

    with progress() as listener:
        failures, evidence = running.diagnose(inputs.job(context, listener))
    if as_json:
        found = {"failures": list(map(views.failure_as_json, failures))}
        suspects = list(map(views.suspect_as_json, evidence.suspects))
        output.print_json(found | {"suspects": suspects, "context": evidence.context})
    else:
        shown = f"\nWhat a model would get:\n\n{evidence.context.rstrip()}"
        output.say(shown if failures else "There is no failure in the code to explain.", wrap=False)


def parse(
    log: Annotated[
        str, typer.Argument(metavar="LOG", help="A log or JUnit XML file; - for stdin.")
    ],
    as_json: opt.AsJson = False,
) -> None:
    """List the failures in a log."""
    parsed = output.redactor().within(inputs.read_log(log))
    if as_json:
        failures = list(map(views.failure_as_json, parsed.failures))
        found = {"category": parsed.category, "command": parsed.command, "failures": failures}
        output.print_json(found | {"directory": parsed.directory, "cause": parsed.cause})
    else:
        views.log(parsed)
