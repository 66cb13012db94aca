"""The CI job's other steps, such as a type checker. A patch that fails one leaves CI red."""

import posixpath
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from fixit.core.checks import STEP, CheckId, Failure, Report, Status
from fixit.core.command import Command
from fixit.core.trees import Tree
from fixit.intake.log import parse_output
from fixit.languages.running.runner import Runner
from fixit.sandbox.base import Sandbox

_SECONDS = 900
_MOST_FINDINGS = 20
_OUTPUT_SHOWN = 1500


def check_id(step: Command) -> CheckId:
    return f"{STEP}{step}"


def is_step(check: CheckId) -> bool:
    return check.startswith(STEP)


def with_steps(
    report: Report, steps: Sequence[Command], runner: Runner, sandbox: Sandbox, tree: Tree
) -> Report:
    """Each step is one more check."""
    results, failures, seconds = dict(report.results), dict(report.failures), report.seconds
    for step in steps:
        runner.lay_out(sandbox, tree)
        done = sandbox.run(step.argv, timeout=_SECONDS, cwd=step.directory, env=step.env)
        if done.exit_status:
            failures[check_id(step)] = _failure(step, done.output, sandbox.root)
        results[check_id(step)] = Status.FAILED if done.exit_status else Status.PASSED
        seconds += done.seconds
    return replace(report, results=results, failures=failures, seconds=round(seconds, 3))


def without_broken_steps(baseline: Report) -> Report:
    """A step that fails before any patch, and points at no code, cannot work here."""
    broken = [c for c, failure in baseline.failures.items() if is_step(c) and not failure.file]
    failures = {check: f for check, f in baseline.failures.items() if check not in broken}
    results = baseline.results | dict.fromkeys(broken, Status.SKIPPED)
    return replace(baseline, results=results, failures=failures)


def in_tree(finding: Failure, root: Path, directory: str) -> Failure:
    """A checker prints a path in full, or from where it ran."""
    if not finding.file:
        return finding
    path = posixpath.normpath(root / directory / finding.file).removeprefix(f"{root}/")
    return replace(finding, name=finding.name.replace(finding.file, path, 1), file=path)


def _failure(step: Command, output: str, root: Path) -> Failure:
    found = (f for f in parse_output(output).failures if f.file and not f.frames)
    if not (findings := [in_tree(finding, root, step.directory) for finding in found]):
        return Failure(check_id(step), message=output[-_OUTPUT_SHOWN:].strip())
    lines = (
        f"{finding.file}:{finding.line or 1}: {finding.error_type or ''} {finding.message}"
        for finding in findings[:_MOST_FINDINGS]
    )
    return Failure(check_id(step), findings[0].file, findings[0].line, message="\n".join(lines))
