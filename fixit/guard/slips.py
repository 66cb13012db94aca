"""Whether an edit is as small as a slip of the hand.

A slip is an operator, a name, an index that is off by one, swapped arguments or something left
out. A new value, a rename and new logic are taken as meant.
"""

import re
from collections import Counter
from collections.abc import Sequence
from difflib import get_close_matches

LINES_IN_A_SLIP = 6  # old and new together
_NAMES_IN_A_SLIP = 3
_TOKEN = re.compile(r"""\"[^"\n]*"|'[^'\n]*'|\d[\w.]*|\w+""")
_OPERATORS = {"and", "in", "is", "not", "or"}
_SETTING = re.compile(r"(async )?def |[A-Z][A-Z\d_]+ *[:=]")  # a default or a named constant
_DEFINED = re.compile(r"^(?:(?:async )?def |class |self\.)(\w+)|^([A-Z][A-Z\d_]+) *[:=]", re.M)


def is_slip(old: Sequence[str], new: Sequence[str], source: str, alone: bool) -> bool:
    """The lines `old` became `new` in `source`. `alone` says that little else changed."""
    if len(old) + len(new) > LINES_IN_A_SLIP or _is_renamed(old, source):
        return False
    if not old:
        return len(new) == 1 and not alone  # a stray line in a larger piece of work
    if alone and any(map(_SETTING.match, new)):
        return False
    before, after = (Counter(_TOKEN.findall("\n".join(lines))) for lines in (old, new))
    lost, gained = list((before - after).elements()), list((after - before).elements())
    values = (token for token in gained if not token.isidentifier())
    few_names = _names(gained) <= min(_names(lost), _NAMES_IN_A_SLIP)
    return few_names and all(_is_mistyped(value, lost) for value in values)


def _is_renamed(old: Sequence[str], source: str) -> bool:
    names = map("".join, _DEFINED.findall("\n".join(old)))
    return any(not re.search(rf"\b{name}\b", source) for name in names)


def _names(tokens: Sequence[str]) -> int:
    return sum(token.isidentifier() and token not in _OPERATORS for token in tokens)


def _is_mistyped(value: str, lost: Sequence[str]) -> bool:
    """A number that is off by one, or a key with a wrong letter."""
    if value.isdecimal() and len(value) < 10:
        return value in ("0", "1") or str(int(value) - 1) in lost or str(int(value) + 1) in lost
    is_key = value[0] in "\"'" and value[1:-1].isidentifier()
    return is_key and bool(get_close_matches(value, lost, cutoff=0.8))
