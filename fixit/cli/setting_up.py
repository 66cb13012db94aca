"""The commands that get a project ready: `doctor` and `init`."""

from typing import Annotated

import typer

from fixit.cli import options as opt
from fixit.cli import output
from fixit.cli.options import HERE
from fixit.core.outcome import ExitCode
from fixit.workspace.location import locate


def doctor(
    repo: opt.Repo = HERE,
    model: opt.Model = None,
    base_url: opt.BaseUrl = None,
    sandbox: opt.Sandbox = None,
) -> None:
    """Check the sandbox, the test command and the model."""
    from fixit.app.doctor import examine

    findings = list(
        examine(locate(repo), {"model": model, "base_url": base_url, "sandbox": sandbox})
    )
    for finding in findings:
        mark = ("problem ", "bold red") if finding.remedy else ("ok      ", "bold green")
        output.say(mark, f"{finding.subject}: {finding.detail} {finding.remedy or ''}".rstrip())
    raise typer.Exit(ExitCode.ERROR if any(f.remedy for f in findings) else ExitCode.OK)


def init(
    repo: opt.Repo = HERE,
    action: Annotated[
        str | None, typer.Option(metavar="OWNER/REPO@REF", help="Where fixit's action is.")
    ] = None,
    report_only: Annotated[
        bool, typer.Option("--report-only", help="Write nothing to GitHub but the job's summary.")
    ] = False,
) -> None:
    """Add fixit to the GitHub workflow that runs the tests."""
    from fixit.app.setting_up import add_to_workflow

    for line in add_to_workflow(locate(repo), action, report_only):
        output.say(line)
