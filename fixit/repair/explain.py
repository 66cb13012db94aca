"""What the command says outside its test results: a failing check, or that no test ran."""

import re
from pathlib import Path

from msgspec.structs import replace

from fixit.core.checks import Category, Failure, Report, Status
from fixit.core.command import Command
from fixit.core.errors import FixitError, UsageError
from fixit.core.text import printable
from fixit.core.trees import Tree
from fixit.intake.log import parse_output
from fixit.languages.grammar import Files
from fixit.languages.other.mentions import mentions
from fixit.repair.other_checks import in_tree, is_step

COMMAND = "(the command)"
_OUTPUT_SHOWN = 1500
_NOT_FOUND = (126, 127)  # the shell's statuses for a command that cannot be started
_BAD_USAGE = re.compile(r"(?im)^(error|usage): ")


def explained(report: Report, root: Path, directory: str) -> Report:
    """A crash before any test, a linter in a wrapper or a coverage threshold shows only in text."""
    if report.failures or not (report.exit_status or report.stopped_by):
        return report
    parsed = parse_output(report.output)
    if report.stopped_by:
        found = [Failure(COMMAND, message=f"The sandbox's {report.stopped_by} limit ended it.")]
    elif parsed.category is Category.LINT and parsed.failures:
        found = [in_tree(finding, root, directory) for finding in parsed.failures]
    elif parsed.failures:
        found = [replace(_from_the_root(parsed.failures[0], root), name=COMMAND)]
    else:
        ending = report.output[-_OUTPUT_SHOWN:].strip()
        found = [Failure(COMMAND, message=f"It exited with status {report.exit_status}.\n{ending}")]
    # No pass is ever reported for these, and any of them may have kept any test from running.
    failures = {failure.name: replace(failure, hides="") for failure in found}
    results = report.results | dict.fromkeys(failures, Status.FAILED)
    return replace(report, results=results, failures=failures)


def _from_the_root(failure: Failure, root: Path) -> Failure:
    frames = tuple(replace(f, file=f.file.removeprefix(f"{root}/")) for f in failure.frames)
    file = failure.file and failure.file.removeprefix(f"{root}/")
    return replace(failure, file=file, frames=frames)


def with_mentions(report: Report, tree: Tree, root: Path, directory: str) -> Report:
    """Where no reader knows the command's output, the places that it names are the only clue."""
    failure = report.failures.get(COMMAND)
    if not failure or failure.file or failure.frames:
        return report
    frames = mentions(report.output.replace(f"{root}/", ""), Files(tree), directory)
    return replace(report, failures=report.failures | {COMMAND: replace(failure, frames=frames)})


def require_tests(command: Command, report: Report) -> None:
    """Pass if tests ran, or if something that a patch could mend kept them from running."""
    if not all(map(is_step, (report.passed | report.failed) - {COMMAND})):
        return
    said = _last_words(report.output)
    if report.exit_status in _NOT_FOUND:
        remedy = "If it is the wrong command, start a new run. Otherwise install what it needs."
        raise FixitError(f"`{command}` cannot be started in the sandbox.{said}", remedy)
    if report.stopped_by:
        cause = f"The sandbox's {report.stopped_by} limit ended `{command}` before any test."
        raise FixitError(cause, "Raise --max-minutes or memory_mb, or run fewer tests.")
    failure = report.failures.get(COMMAND)
    misused = (
        failure and not (failure.file or failure.frames) and _BAD_USAGE.search(report.output[:200])
    )
    if report.complete or misused or not (failure or parse_output(report.output).recognised):
        remedy = "Give the project's test command after `--`."
        raise UsageError(f"`{command}` ran no tests.{said}", remedy)


def _last_words(output: str) -> str:
    lines = [words for line in printable(output).splitlines() if (words := line.strip("= "))]
    telling = [line for line in lines if "error" in line.lower()] or lines
    return f" It said: {telling[-1][:300]}" if telling else ""
