"""Decides why one step failed."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fixit.core.checks import Category, Failure
from fixit.intake.outages import network_fault, stoppage
from fixit.intake.services import Step
from fixit.languages.log_format import LogFormat
from fixit.languages.log_text import after, numbered

# What a command's words say of its purpose. The first match wins.
_PURPOSES = {
    Category.LINT: r"lint|clippy|\bvet\b|fmt|format|style|pre-?commit|prek|type-?check|noEmit",
    Category.TEST: r"test|spec\b|\b[nt]ox\b",
    Category.BUILD: r"build|compile",
    Category.DEPENDENCY: r"\b(?:install|sync)\b",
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
    return next((c for c, words in _PURPOSES.items() if re.search(words, command or "")), None)


def distinct(failures: Iterable[Failure]) -> tuple[Failure, ...]:
    """Each failure once, however often it was printed, and under a name of its own."""
    unique: dict[tuple[str, str | None, int | None], Failure] = {}
    for failure in failures:
        unique.setdefault((failure.name, failure.file, failure.line), failure)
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
    return Verdict(Category.INFRASTRUCTURE, cause=outage) if outage else crash


def _read(step: Step, formats: Sequence[LogFormat], text: str) -> dict[Category, list[Failure]]:
    found: dict[Category, list[Failure]] = {}
    for each in formats:
        cued = not each.cues or any(cue in text for cue in each.cues)
        if cued and (failures := list(each.read(text))):
            named = each.also if each.also is purpose(step.command) else None
            found.setdefault(named or each.category, []).extend(failures)
    return found


def _weightiest(found: dict[Category, list[Failure]]) -> Verdict | None:
    # Failing tests print compiler errors, and scripts often let a linter's complaints pass.
    return next((Verdict(each, distinct(found[each])) for each in Category if each in found), None)
