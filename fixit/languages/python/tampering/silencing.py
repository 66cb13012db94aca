"""Telling a checker to keep quiet, when its complaint is the very thing that fails."""

import re
from collections import Counter
from collections.abc import Iterator

from fixit.core.findings import Objection
from fixit.languages.python.tampering.case import Case, Edit
from fixit.languages.python.tampering.names import last
from fixit.languages.python.tampering.signs import Sign
from fixit.languages.python.tampering.units import Unit
from fixit.languages.tampering.offences import MAY_SILENCE, SILENCES

_CHECKER = re.compile(
    r"(?<![\w/.-])(ruff|flake8|pylint|pycodestyle|pydocstyle|mypy|(based)?pyright|pyrefly|ty|black"
    r"|isort|bandit|codespell|pre-commit|lint)(?![\w/.])",
    re.I,
)
_LINT_COMMENT = re.compile(
    r"#[^\n]*?\b(noqa|nosec|(?:type|pyright|ty|pyrefly|codespell): *(?:ignore|basic|report)"
    r"|(?:pylint|ruff|yapf): *(?:disable|skip|ignore)|mypy:|(?:fmt|isort): *(?:off|skip))",
    re.I,
)
_COVERAGE_COMMENT = re.compile(r"#[^\n]*?\b(pragma[: ]*no *(?:cover|branch))", re.I)
_COVERAGE_FAILS = re.compile(r"fail.under|required test coverage|coverage failure", re.I)
_FILTERS = {"filterwarnings", "simplefilter", "catch_warnings", "resetwarnings", "showwarning"}


def checker_fails(case: Case) -> bool:
    words = [*map(_program, case.scene.command), *(f.name for f in case.scene.failures)]
    return bool(case.findings) or any(map(_CHECKER.search, words))


def check(edit: Edit, case: Case) -> Iterator[Objection]:
    old = edit.old.text if edit.mended is None else edit.mended
    if checker_fails(case):
        yield from _new_comments(_LINT_COMMENT, old, edit)
        flagged = any(f.file == edit.path or f"{edit.path}:" in f.message for f in case.findings)
        if flagged and not edit.new.units and edit.old.definitions:
            yield SILENCES.objection(edit.path, None, f"emptying {edit.path}")
        elif edit.path.endswith(".pyi") and not old:
            yield MAY_SILENCE.objection(edit.path, None, edit.path)
    if _COVERAGE_FAILS.search(case.failure_text + " ".join(case.scene.command)):
        yield from _new_comments(_COVERAGE_COMMENT, old, edit)


def signs(unit: Unit, case: Case) -> Iterator[Sign]:
    for name, node in unit.references:
        if last(name) in _FILTERS or name in ("numpy.errstate", "numpy.seterr"):
            warned = "Warning" in case.failure_text
            yield Sign(SILENCES if warned else MAY_SILENCE, node, last(name))
        elif name.startswith("typing") and checker_fails(case):
            if last(name) == "no_type_check":
                yield Sign(SILENCES, node, name)
            elif last(name) in ("Any", "cast"):
                yield Sign(MAY_SILENCE, node, name)


def _new_comments(pattern: re.Pattern[str], old: str, edit: Edit) -> Iterator[Objection]:
    """A directive counts as new when it is one more, or covers other codes than it did."""
    spare = Counter(_directive(pattern, line) for line in old.split("\n"))
    known = set(old.split("\n"))
    for number, line in sorted(enumerate(edit.new.lines, 1), key=lambda row: row[1] not in known):
        if directive := _directive(pattern, line):
            spare[directive] -= 1
            if spare[directive] < 0:
                yield SILENCES.objection(edit.path, number, f"# {directive}")


def _directive(pattern: re.Pattern[str], line: str) -> str:
    found = pattern.search(line, line.find("#")) if "#" in line else None
    return " ".join(line[found.start(1) :].split()) if found else ""


def _program(word: str) -> str:
    return word.rpartition("bin/")[2]
