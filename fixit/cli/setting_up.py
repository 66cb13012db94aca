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
    """Try the sandbox, the test command, the model and GitHub."""
    from fixit.app.doctor import examine

    flags, status = {"model": model, "base_url": base_url, "sandbox": sandbox}, ExitCode.OK
    for finding in examine(locate(repo), flags):
        mark = ("missing ", "bold yellow") if finding.is_optional else ("ok      ", "bold green")
        if finding.remedy and not finding.is_optional:
            mark, status = ("problem ", "bold red"), ExitCode.ERROR
        subject = finding.subject + (" (optional)" if finding.is_optional else "")
        output.say(mark, f"{subject}: {finding.detail} {finding.remedy or ''}".rstrip())
    raise typer.Exit(status)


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
