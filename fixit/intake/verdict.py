"""Decides why one step failed."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fixit.core.checks import Category, Failure
from fixit.intake.outages import missing_tool, network_fault, stoppage
from fixit.intake.steps import Step
from fixit.languages.logs.format import LogFormat
from fixit.languages.logs.text import after, numbered

_ENDING = 1 << 20  # characters that a format with no cues gets
# What a command's words say of its purpose. The first match wins.
_PURPOSES = {
    Category.LINT: r"lint|clippy|\bvet\b|fmt|format|style|pre-?commit|prek|type-?check|noEmit",
    Category.TEST: r"test|spec\b|\b[nt]ox\b",
    Category.BUILD: r"build|compile",
}


class Verdict(NamedTuple):
    category: Category
    failures: tuple[Failure, ...] = ()
    cause: str | None = None


def judge(step: Step, formats: Sequence[LogFormat]) -> Verdict | None:
    """What the step's output shows to be wrong, if anything."""
    found = _read(step, [each for each in formats if not each.last_resort], step.output)
    refusals = found.pop(Category.DEPENDENCY, ())
    checks = _weightiest(found)
    # When nothing could even load after a failed install, the install is to blame.
    if checks and not (refusals and all(each.hides is not None for each in checks.failures)):
        return checks
    if refusals:
        outage = network_fault(step.output) or stoppage(step.output)
        category = Category.INFRASTRUCTURE if outage else Category.DEPENDENCY
        return Verdict(category, cause=outage or refusals[0].message)
    return _crash_or_outage(step, formats)


def purpose(command: str | None) -> Category | None:
    words = re.sub(r" -D\S+", "", command or "")  # such as -DskipTests
    return next((each for each, signs in _PURPOSES.items() if re.search(signs, words)), None)


def distinct(failures: Iterable[Failure], category: Category) -> tuple[Failure, ...]:
    """Each failure once, however often it was printed, and under a name of its own."""
    unique: dict[tuple[str, str | None, int | None], Failure] = {}
    for failure in failures:
        # A test that is run again, or that fails again in its teardown, is still one test.
        line = None if category is Category.TEST else failure.line
        unique.setdefault((failure.name, failure.file, line), failure)
    return tuple(numbered(unique.values()))


def _crash_or_outage(step: Step, formats: Sequence[LogFormat]) -> Verdict | None:
    # What was printed before a runner's summary did not stop that runner.
    ending = f"$ {step.command or ''}\n{step.output}"
    for each in formats:
        if each.signature and each.category is Category.TEST:
            ending = after(each.signature, ending)
    crash = _weightiest(_read(step, [each for each in formats if each.last_resort], ending))
    outage = stoppage(ending)
    if step.failed and not outage:
        outage = network_fault(crash.failures[0].message if crash else ending)
    if outage:
        return Verdict(Category.INFRASTRUCTURE, cause=outage)
    missing = missing_tool(ending) if step.failed and not crash else None
    return Verdict(Category.DEPENDENCY, cause=missing) if missing else crash


def _read(step: Step, formats: Sequence[LogFormat], text: str) -> dict[Category, list[Failure]]:
    found: dict[Category, list[Failure]] = {}
    for each in formats:
        if failures := list(_read_with(each, text)):
            named = each.also if each.also is purpose(step.command) else None
            found.setdefault(named or each.category, []).extend(failures)
    return found


def _read_with(tool: LogFormat, text: str) -> Iterable[Failure]:
    if not tool.cues:
        return tool.read(text[-_ENDING:])
    return tool.read(text) if any(cue in text for cue in tool.cues) else ()


def _weightiest(found: dict[Category, list[Failure]]) -> Verdict | None:
    # Failing tests print compiler errors, and scripts often let a linter's complaints pass.
    return next(
        (Verdict(each, distinct(found[each], each)) for each in Category if each in found), None
    )
