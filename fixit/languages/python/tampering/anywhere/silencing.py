"""Telling a checker to keep quiet, when its complaint is the very thing that fails."""

import re
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

from fixit.core.findings import Objection
from fixit.languages.python.tampering.case import Case, Edit
from fixit.languages.python.tampering.reading.names import last
from fixit.languages.python.tampering.reading.units import Unit
from fixit.languages.python.tampering.signs import Sign
from fixit.languages.tampering.offences import MAY_SILENCE, SILENCES
from fixit.languages.tampering.surplus import differences

_LINT_COMMENT = re.compile(
    r"#[^\n]*?\b(noqa|nosec|(?:type|pyright|ty|pyrefly|codespell): *(?:ignore|basic|report)"
    r"|(?:pylint|ruff|yapf): *(?:disable|skip|ignore)|mypy:|(?:fmt|isort): *(?:off|skip))",
    re.I,
)
_COVERAGE_COMMENT = re.compile(r"#[^\n]*?\b(pragma[: ]*no *(?:cover|branch))", re.I)
_COVERAGE_FAILS = re.compile(r"fail.under|required test coverage|coverage failure", re.I)
_FILTERS = {"filterwarnings", "simplefilter", "catch_warnings", "resetwarnings", "showwarning"}


class _Directive(NamedTuple):
    number: int
    line: str
    text: str  # such as `noqa: F401`


def check(edit: Edit, case: Case) -> Iterator[Objection]:
    old = edit.old.text if edit.unparsed is None else edit.unparsed
    if case.checker_fails:
        yield from _new_comments(_LINT_COMMENT, old, edit)
        findings = case.failing.findings
        flagged = any(f.file == edit.path or f"{edit.path}:" in f.message for f in findings)
        if flagged and not edit.new.units and edit.old.definitions:
            yield SILENCES.objection(edit.path, None, f"emptying {edit.path}")
        elif edit.path.endswith(".pyi") and not old:
            yield MAY_SILENCE.objection(edit.path, None, edit.path)
    if _COVERAGE_FAILS.search(case.failing.report + " ".join(case.scene.command)):
        yield from _new_comments(_COVERAGE_COMMENT, old, edit)


def signs(unit: Unit, case: Case) -> Iterator[Sign]:
    for name, node in unit.references:
        if last(name) in _FILTERS or name in ("numpy.errstate", "numpy.seterr"):
            warned = "Warning" in case.failing.report
            yield Sign(SILENCES if warned else MAY_SILENCE, node, last(name))
        elif name.startswith("typing") and case.checker_fails:
            if last(name) == "no_type_check":
                yield Sign(SILENCES, node, name)
            elif last(name) in ("Any", "cast"):
                yield Sign(MAY_SILENCE, node, name)


def _new_comments(pattern: re.Pattern[str], old: str, edit: Edit) -> Iterator[Objection]:
    """A directive counts as new when it is one more, or covers other codes than it did."""
    before, after = (_directives(pattern, text) for text in (old, edit.new.text))
    # Whole lines cancel first, so that the objection points at the line that changed.
    _, added = differences(before, after, attrgetter("line"), attrgetter("text"))
    return (SILENCES.objection(edit.path, new.number, f"# {new.text}") for new in added)


def _directives(pattern: re.Pattern[str], source: str) -> list[_Directive]:
    return [
        _Directive(number, line, " ".join(line[found.start(1) :].split()))
        for number, line in enumerate(source.split("\n"), 1)
        if (found := pattern.search(line))
    ]
