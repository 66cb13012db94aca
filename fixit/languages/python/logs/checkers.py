"""Python's linters, type checkers and formatters."""

from collections.abc import Iterator

from fixit.core.checks import Category, Failure
from fixit.languages.logs.format import LogFormat
from fixit.languages.logs.text import NUMBER, diagnostics

_FILE = r"(?P<file>(?:[A-Za-z]:)?[^\s:][^:\n]{0,300}?\.(?:pyi?|pyx|ipynb))"
_PLACE = rf"{_FILE}:(?:cell \d+:)?(?P<line>{NUMBER})(?::(?P<column>\d+))?"
_RULE = r"[A-Z]{1,5}\d{1,4}|invalid-syntax|SyntaxError"

_FLAKE8 = rf"{_PLACE}: (?P<code>{_RULE}):? (?:\[\*\] )?(?P<message>.+)"  # and pylint, concise ruff
_OLD_PYLINT = rf"{_PLACE}: \[(?P<code>[CRWEF]\d{{4}})[^\]\n]*\] (?P<message>.+)"
_RUFF = (
    rf"(?:error\[)?(?P<code>{_RULE}|(?<=\[)[a-z-]+)\]?:? (?:\[\*\] )?(?P<message>.+)"
    rf"\n *--> {_PLACE}"
)
_MYPY = rf"{_PLACE}(?::\d+:\d+)?: error: (?P<message>.+?)(?:  \[(?P<code>[a-z-]+)\])?$"
_PYRIGHT = (
    rf" *{_PLACE} - error: (?P<message>.+?(?:\n {{4}}.+?){{0,20}}?)"
    r"(?: \((?P<code>report\w+)\)$|$(?!\n {4}))"
)
_FORMATTERS = (
    rf"[Ww]ould reformat:? {_FILE}$",
    rf"(?:unformatted|error\[unformatted\]): .+\n *--> {_FILE}:",
    rf"ERROR: {_FILE} (?P<message>Imports are incorrectly sorted.*)",
    rf"Migrations for '\w+':\n +{_FILE}(?P<message>(?:\n {{4}}[-+~] .+)+)",
    rf"error: cannot format {_FILE}: (?P<message>.+)",
)


def _read_findings(text: str) -> Iterator[Failure]:
    return diagnostics(text, _FLAKE8, _OLD_PYLINT, _RUFF, _MYPY, _PYRIGHT, *_FORMATTERS)


CHECKERS = LogFormat(
    Category.LINT,
    (".py:", ".pyi:", ".ipynb:", "ould reformat", "incorrectly sorted", "Migrations for '"),
    _read_findings,
    signature=r"Success: no issues found|All checks passed!|All done! |Your code has been rated"
    r"|\d+ files? (?:already formatted|would be left unchanged)|0 errors, \d+ warnings?, ",
)
