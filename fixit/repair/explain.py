"""Gives every red exit status a failing check, so that the loop needs no special case for it."""

from msgspec.structs import replace

from fixit.core.checks import Category, Failure, Report, Status
from fixit.intake.log import parse_output

COMMAND = "(the command)"
_OUTPUT_SHOWN = 1500


def explained(report: Report) -> Report:
    """A crash before any test, a linter in a wrapper or a coverage threshold shows only in text."""
    if report.failures or not (report.exit_status or report.stopped_by):
        return report
    parsed = parse_output(report.output)
    if report.stopped_by:
        found = [Failure(COMMAND, message=f"The sandbox's {report.stopped_by} limit ended it.")]
    elif parsed.category is Category.LINT and parsed.failures:
        found = list(parsed.failures)
    elif parsed.failures:
        found = [replace(parsed.failures[0], name=COMMAND)]
    else:
        ending = report.output[-_OUTPUT_SHOWN:].strip()
        found = [Failure(COMMAND, message=f"It exited with status {report.exit_status}.\n{ending}")]
    # No pass is ever reported for these, and any of them may have kept any test from running.
    failures = {failure.name: replace(failure, hides="") for failure in found}
    results = report.results | dict.fromkeys(failures, Status.FAILED)
    return replace(report, results=results, failures=failures)
