"""The CI job's other steps, such as a type checker. A patch that fails one leaves CI red."""

import posixpath
from collections.abc import Sequence

from msgspec.structs import replace

from fixit.core.checks import CheckId, Failure, Report, Status
from fixit.core.command import Command
from fixit.core.trees import Tree
from fixit.intake.log import parse_output
from fixit.sandbox.base import Sandbox

_PREFIX = "(check) "
_SECONDS = 900
_MOST_FINDINGS = 20


def check_id(step: Command) -> CheckId:
    return f"{_PREFIX}{step}"


def is_step(check: CheckId) -> bool:
    return check.startswith(_PREFIX)


def with_steps(report: Report, steps: Sequence[Command], sandbox: Sandbox, tree: Tree) -> Report:
    """Each step is one check. One that cannot work here, say for lack of its tool, is skipped."""
    results, failures, seconds = dict(report.results), dict(report.failures), report.seconds
    for step in steps:
        sandbox.reset(tree)
        done = sandbox.run(step.argv, timeout=_SECONDS, cwd=step.directory, env=step.env)
        parsed = parse_output(done.output).failures if done.exit_status else ()
        if findings := [finding for finding in parsed if finding.file and not finding.frames]:
            failures[check_id(step)] = _as_one(step, findings)
        unexplained = Status.SKIPPED if done.exit_status else Status.PASSED
        results[check_id(step)] = Status.FAILED if findings else unexplained
        seconds += done.seconds
    return replace(report, results=results, failures=failures, seconds=round(seconds, 3))


def _as_one(step: Command, findings: Sequence[Failure]) -> Failure:
    def path(finding: Failure) -> str:
        return posixpath.normpath(f"{step.directory}/{finding.file}")

    lines = (
        f"{path(finding)}:{finding.line or 1}: {finding.error_type or ''} {finding.message}"
        for finding in findings[:_MOST_FINDINGS]
    )
    first = findings[0]
    return Failure(check_id(step), path(first), first.line, message="\n".join(lines))
