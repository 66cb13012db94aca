"""Writes values down briefly, without running any of their code.

A `__repr__` can be slow, raise or change state, so only those of known types are called.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from enum import Enum
from types import FunctionType, GetSetDescriptorType, MemberDescriptorType
from typing import Any

HIDDEN = "<hidden>"
_ROOM = 100  # characters; a value may pass this by its last item
_DEEPEST = 3
_HUGE = 10**40
_BRACKETS: dict[Any, str] = {list: "[]", tuple: "()", set: "{}", frozenset: "{}"}
_HARMLESS = {
    *("builtins.NoneType", "builtins.bool", "builtins.float", "builtins.complex", "builtins.range"),
    *("datetime.date", "datetime.timedelta", "decimal.Decimal", "fractions.Fraction"),
    *("uuid.UUID", "pathlib.PosixPath", "pathlib._local.PosixPath"),
}
_CLOCKS = ("datetime.datetime", "datetime.time")
_ZONES = ("builtins.NoneType", "datetime.timezone", "zoneinfo.ZoneInfo")
_SECRET = re.compile(
    "passw|secret|credential|authoriz|cookie|(api|private|access)_?(key|token)", re.I
)
# Half of a token would slip past redaction.
_CUT_WORD = re.compile(r"(\w+://\S*|[\w+/=.~-]{8,})$")


def named(name: object, value: object, room: int = _ROOM, depth: int = _DEEPEST) -> str:
    return HIDDEN if is_secret(name, value) else brief(value, room, depth)


def is_secret(name: object, value: object) -> bool:
    """Whether it is text that goes by the name of one."""
    is_text = issubclass(type(value), (str, bytes))
    return is_text and type(name) is str and bool(_SECRET.search(name[:_ROOM]))


def brief(value: Any, room: int = _ROOM, depth: int = _DEEPEST) -> str:
    kind = type(value)
    origin = _origin(value)
    if origin in ("builtins.str", "builtins.bytes", "builtins.bytearray"):
        return _text(value, max(room, 20))
    if kind is int:
        return repr(value) if -_HUGE < value < _HUGE else f"<int of {value.bit_length()} bits>"
    if origin in _HARMLESS:
        return repr(value)
    if origin in _CLOCKS and _origin(value.tzinfo) in _ZONES:  # another is the project's code
        return repr(value)
    if issubclass(kind, type):
        return _name(value)
    if issubclass(kind, Enum):
        return f"{_name(kind)}.{dict(_fields(value)).get('_name_')}"
    if kind is FunctionType:
        return str(value.__name__)
    return _compound(value, room, depth - 1) if depth else "..."


def _origin(value: object) -> str:
    return f"{_read(type(value), '__module__')}.{_name(type(value))}"


def _name(kind: type) -> str:
    return str(_read(kind, "__name__"))


def _read(kind: type, attribute: str) -> Any:
    """Past any metaclass."""
    return vars(type)[attribute].__get__(kind)


def _text(value: Any, room: int) -> str:
    if len(value) <= room:
        return repr(value)
    start = repr(value[:room]).rstrip(")")
    return f"{_CUT_WORD.sub('', start[:-1])}...{start[-1]}"


def _compound(value: Any, room: int, depth: int) -> str:
    kind = type(value)
    if (content := _content(value, room, depth)) is None:
        fields = (f"{name}={named(name, item, room // 2, depth)}" for name, item in _fields(value))
        inside = joined(fields, room // 2) if depth else ""
        return f"{_name(kind)}({inside})" if inside else f"<{_name(kind)}>"
    return content if _read(kind, "__module__") == "builtins" else f"{_name(kind)}({content})"


def _content(value: Any, room: int, depth: int) -> str | None:
    """Of a built-in container or text, also when a subclass overrides its methods."""
    kind, half = type(value), room // 2
    if issubclass(kind, dict):
        pairs = dict.items(value)
        entries = (f"{brief(k, half, depth)}: {named(k, v, half, depth)}" for k, v in pairs)
        return f"{{{joined(entries, room)}}}"
    for base, brackets in _BRACKETS.items():
        if issubclass(kind, base):
            items = (brief(item, half, depth) for item in base.__iter__(value))
            comma = "," if base is tuple and tuple.__len__(value) == 1 else ""
            return brackets[0] + joined(items, room) + comma + brackets[1]
    if issubclass(kind, str):
        return _text(str.__str__(value), room)
    return brief(int.__int__(value)) if issubclass(kind, int) else None


def _fields(value: object) -> Iterator[tuple[str, object]]:
    """What an instance stores, without asking a property or `__getattr__`."""
    for base in _read(type(value), "__mro__"):
        for name, holder in _read(base, "__dict__").items():
            if name == "__dict__" and type(holder) is GetSetDescriptorType:
                stored = dict.items(holder.__get__(value))
                yield from (pair for pair in stored if type(pair[0]) is str and pair[0][:2] != "__")
            elif type(holder) is MemberDescriptorType and name[:2] != "__":
                with suppress(AttributeError):  # an empty slot
                    yield name, holder.__get__(value)


def joined(items: Iterable[str], room: int) -> str:
    kept: list[str] = []
    for item in items:
        if room <= 0:
            return ", ".join([*kept, "..."])
        kept.append(item)
        room -= len(item) + 2
    return ", ".join(kept)
