"""Removes what terminals, CI services and task runners add to a tool's output."""

import re

LONGEST_LINE = 8000

_STYLE = r"\[[0-9;:?]{0,60}[A-Za-z]"
_ESCAPES = {
    "\x1b": rf"\x1b(?:{_STYLE}|[\]_][^\x07\x1b\n]{{0,2000}}(?:\x07|\x1b\\)|\(B)?",
    "^[": rf"\^\[{_STYLE}",  # as `gh` and `cat -v` print it
}
_CLOCK = r"\d\d:\d\d:\d\d(?:[.,]\d{1,9})?"
_INSTANT = rf"\d{{4}}-\d\d-\d\dT{_CLOCK}(?:Z|[+-]\d\d:?\d\d)"
_TIMESTAMPS = (
    rf"(?:[^\t\n]{{1,300}}\t[^\t\n]{{1,300}}\t)?{_INSTANT}"  # `gh run view` adds job and step
    r"(?: [0-9a-f]{2}[OE][ +]| |$)",  # GitLab adds the stream
    rf"\[(?:{_INSTANT}|{_CLOCK})\](?: |$)",
    rf"{_CLOCK}(?: |$)",
)
_TASK = r"(?:test|lint|build|check|type-?check)[\w:-]{0,40}"
_LABELS = (
    r"[A-Za-z][\w.-]{1,80}+(?:(?<=[_-]\d) | {2}) {0,80}\|(?: |$)",  # Compose
    r"#\d{1,4} \d{1,6}\.\d{1,3}(?: |$)",  # BuildKit
    r"\[[^\]\n]{1,100}\] {1,80}\|(?: |$)",  # act
    rf"[@a-z][\w./-]{{0,80}}[: ]{_TASK}:(?: |$)",  # Turborepo, pnpm
)
_PREFIX = rf"(?m)\n(?:{'|'.join(_TIMESTAMPS)})?(?:{'|'.join(_LABELS)})?"
_PADDING = r"(?m)[ \t](?<![ \t]{2})[ \t]*+$"


def without_colour(text: str) -> str:
    for start, escape in _ESCAPES.items():
        if start in text:
            text = re.sub(escape, "", text)
    return text


def plain_lines(text: str) -> str:
    """Lines of bounded length that end in LF, without timestamps, labels or padding."""
    # A terminal in a container doubles the CR. A bare CR ends a line that was then overwritten.
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    text = re.sub(rf"(\n.{{{LONGEST_LINE}}}).+", r"\1", "\n" + text.replace("\ufeff", ""))
    # Consoles pad lines, and text that was copied from a web page has non-breaking spaces.
    return re.sub(_PADDING, "", re.sub(_PREFIX, "\n", text.replace("\xa0", " ")))[1:]
