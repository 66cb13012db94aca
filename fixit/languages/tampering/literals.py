"""The strings and numbers that stand in some text, to compare a patch's with a test's."""

import re
from collections.abc import Iterable

Value = str | float
STRING = r'"(?:[^"\\]|\\.)*"'
_NUMBER = r"(?<![\w.])(0[xX][0-9a-fA-F][0-9a-fA-F_]*|\d[\d_]*(?:\.\d+)?)"
_IN_TEXT = re.compile(rf"""('[^'\n]*'|"[^"\n]*")|{_NUMBER}""")
_IN_CODE = re.compile(rf"({STRING})|{_NUMBER}", re.S)


def literals_in(text: str) -> list[Value]:
    """In a message, or in code of any language."""
    return _values(_IN_TEXT, text)


def values_in(code: str) -> list[Value]:
    """In code that `tokens` has spelled, where every string has double quotes."""
    return _values(_IN_CODE, code)


def listed(values: Iterable[Value]) -> str:
    return ", ".join(sorted(str(value).removesuffix(".0") for value in values))


def _values(pattern: re.Pattern[str], text: str) -> list[Value]:
    return [string[1:-1] if string else _number(digits) for string, digits in pattern.findall(text)]


def _number(digits: str) -> float:
    digits = digits.replace("_", "")[:30]
    return float.fromhex(digits) if "x" in digits.lower() else float(digits)
