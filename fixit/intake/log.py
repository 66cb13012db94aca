"""Turns a CI log, terminal output or test report into failures and the command behind them."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import BinaryIO

from msgspec import Struct

from fixit.core.checks import Category, Failure
from fixit.intake import junit, stream
from fixit.intake.decoration import plain_lines
from fixit.intake.steps import CUES, Step, suspect_steps, terminal_step
from fixit.intake.verdict import Verdict, distinct, judge, purpose
from fixit.languages.logs.format import LogFormat
from fixit.languages.logs.junit import is_report
from fixit.languages.logs.text import first, once_each, slashed
from fixit.languages.registry import LANGUAGES

_FORMATS = tuple(each for language in LANGUAGES for each in language.log_formats)
_UNCOUNTED = re.compile(r"(\d{1,9}) (?:skipped|xfailed)|(?:skipped|expected failures)=(\d{1,9})")
_CUES = frozenset(chain(CUES, *(each.cues for each in _FORMATS)))


class ParsedLog(Struct, frozen=True):
    category: Category
    command: str | None = None  # the failing step's shell text: untrusted
    directory: str | None = None  # where it ran, relative to the repository's root
    failures: tuple[Failure, ...] = ()
    cause: str | None = None  # the line that explains a dependency or infrastructure failure
    recognised: bool = True  # False when no runner, checker or CI service was seen
    runtimes: dict[str, str] = {}  # versions by language name
    packages: dict[str, str] = {}  # versions by package name
    seconds: int = 0  # that the failing step's tests took, if it says
    skipped: int = 0


def read_log(source: BinaryIO) -> ParsedLog:
    """Read to the end, without seeking. Raises UsageError past the size limit or for broken XML."""
    return _parse(stream.decoded(source))


def parse_output(text: str) -> ParsedLog:
    return _parse(text[at : at + stream.BLOCK] for at in range(0, len(text), stream.BLOCK))


def _parse(pieces: Iterable[str]) -> ParsedLog:
    rest = stream.blocks(pieces)
    start = next(rest) + next(rest, "")
    blocks = chain([start], rest)
    if is_report(start):
        failures = distinct(junit.read_report(blocks, _FORMATS), Category.TEST)
        return ParsedLog(Category.TEST if failures else Category.NONE, failures=failures)
    return _parse_text(plain_lines(stream.condense(blocks, _CUES)))


def _parse_text(log: str) -> ParsedLog:
    steps = suspect_steps(log)
    step, verdict = _blame([terminal_step(log)] if steps is None else steps, log)
    seen = steps is not None or step is not None or any(_ran(each, log) for each in _FORMATS)
    versions = dict(chain(*(each.read_versions(log) for each in _FORMATS if each.read_versions)))
    runtimes = {each.name: versions.pop(each.name) for each in LANGUAGES if each.name in versions}
    seconds, skipped = _totals(step.output if step else "")
    return ParsedLog(
        category=verdict.category,
        command=step.command if step else None,
        directory=(step.directory or _inferred_directory(step, log)) if step else None,
        failures=verdict.failures,
        cause=verdict.cause,
        recognised=seen,
        runtimes=runtimes,
        packages=versions,
        seconds=seconds,
        skipped=skipped,
    )


def _totals(output: str) -> tuple[int, int]:
    """The seconds that the tests took, and how many of them did not count."""
    found = (first(each.totals, output) for each in _FORMATS if each.totals)
    if not (summary := next(filter(None, found), None)):
        return 0, 0
    return int(summary[1]), sum(int(a or b) for a, b in _UNCOUNTED.findall(summary[0]))


def _ran(tool: LogFormat, log: str) -> bool:
    return bool(tool.signature and first(tool.signature, log))


def _blame(steps: Sequence[Step], log: str) -> tuple[Step | None, Verdict]:
    """The step that best explains the red job, with the failures of all steps of its kind."""
    judged = [(step, verdict) for step in steps if (verdict := judge(step, _FORMATS))]
    if not judged:
        return _unexplained(steps, log)
    step, best = next((pair for pair in judged if pair[1].category is Category.TEST), judged[0])
    alike = (each.failures for _, each in judged if each.category is best.category)
    return step, best._replace(failures=tuple(once_each(chain(*alike))))


def _unexplained(steps: Sequence[Step], log: str) -> tuple[Step | None, Verdict]:
    failed = next((step for step in steps if step.failed), None)
    if not failed:
        return None, Verdict(Category.NONE)
    # Some jobs let the tests fail quietly, and leave it to a later step to turn red.
    whole = terminal_step(log)
    verdict = judge(whole, _FORMATS)
    if verdict and verdict.category is Category.TEST:
        return whole, verdict
    return failed, Verdict(purpose(failed.command) or Category.BUILD)


def _inferred_directory(step: Step, log: str) -> str | None:
    """Actions does not print a step's directory, but some tools print their own."""
    root = first(r"Working directory is '(.+)'", log)
    wrapper = r"\b(?:cd|pushd|make|just|[nt]ox|bash|sh|docker)\b|(?:^|\s)\.\S*/|\.(?:sh|py)\s*$"
    if not root or not step.command or re.search(wrapper, step.command, re.MULTILINE):
        return None
    shown = (first(each.directory, step.output) for each in _FORMATS if each.directory)
    path = next((slashed(match[1]) for match in shown if match), "")
    outside, _, directory = path.partition(slashed(root[1]) + "/")
    # A command that names the folder was started above it.
    return None if outside or directory.partition("/")[0] in step.command else directory
