"""A failure's message in one line."""

import re

# As in Jest's `expect(received).toBe(expected) // equality`. The values follow further down.
_PLACEHOLDERS = re.compile(r"((?:expect\(|assert(?:\.\w+)?\(received\b).*?)(?: //.*)?")
_VALUE = re.compile(r"(?m)^ *((?:Expected|Received)[^:\n]*(?::\s+.+|$)|Snapshot: .+)")
_DIFFERENCE = re.compile(r"(?m)^ *- (?:Expected|Snapshot) +- \d+\n *\+ Received.*")
_LONGEST_VALUE = 70


def summary_of(message: str) -> str:
    """Its first line, with the expected and received values where that only names them."""
    heading, _, rest = message.strip().partition("\n")
    if not (call := _PLACEHOLDERS.fullmatch(heading)):
        return heading
    values = _differing(rest) or _VALUE.findall(rest)[:2]
    return "  ".join([call[1], *map(_short, values)])


def _differing(text: str) -> list[str]:
    if not (heading := _DIFFERENCE.search(text)):
        return []
    sides = {"Expected": "-", "Received": r"\+"}
    diff = text[heading.end() :]
    rows = {side: re.findall(rf"(?m)^ *{sign} +(.*)", diff) for side, sign in sides.items()}
    return [f"{side}: {' '.join(own).rstrip(',')}" for side, own in rows.items() if own]


def _short(value: str) -> str:
    line = re.sub(r":\s+", ": ", value, count=1)
    return line if len(line) <= _LONGEST_VALUE else f"{line[: _LONGEST_VALUE - 1]}…"
