"""The tools that a model may call, and their arguments."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from fixit.core.conversation import Tool, ToolCall

Text = Annotated[str, Meta(min_length=1, pattern=r"^[^\x00]*$")]
Line = Annotated[int, Meta(ge=0)]


class Read(Struct, forbid_unknown_fields=True):
    path: str = ""
    symbol: str = ""
    start: Line = 0
    end: Line = 0


class Search(Struct, forbid_unknown_fields=True):
    regex: Text
    glob: str = ""


class Probe(Struct, forbid_unknown_fields=True):
    code: Text


Call = Read | Search | Probe

_DESCRIPTIONS: dict[type[Call], str] = {
    Read: "Show a symbol (Class.method), or lines of a file.",
    Search: "Grep the repository.",
    Probe: "Run a script in the project's language, in a throwaway sandbox.",
}
_SHAPES = {shape.__name__.lower(): shape for shape in _DESCRIPTIONS}


class CallError(Exception):
    """A call that cannot be answered. The message tells the model how to correct it."""


def tools() -> list[Tool]:
    return [Tool(name, _DESCRIPTIONS[shape], _schema(shape)) for name, shape in _SHAPES.items()]


def validated(call: ToolCall) -> Call:
    shape = _SHAPES.get(call.name)
    if shape is None:
        known = ", ".join(_SHAPES)
        raise CallError(
            f"There is no tool {call.name}, only {known}. Edits and STOP go in your reply's text."
        )
    try:
        given = msgspec.json.decode(call.arguments or "{}", type=dict[str, Any])
        # Models write null for an argument that they mean to leave out, and "10" for 10.
        return msgspec.convert(
            {k: v for k, v in given.items() if v is not None}, shape, strict=False
        )
    except (msgspec.DecodeError, RecursionError) as error:
        schema = msgspec.json.encode(_schema(shape)).decode()
        raise CallError(f"Bad arguments: {error}. {call.name} takes {schema}") from None


def _schema(shape: type[Call]) -> dict[str, Any]:
    """msgspec's own schema has titles, defaults and references, which cost tokens."""
    fields = msgspec.structs.fields(shape)
    properties = {
        field.name: {"type": "integer" if field.type == Line else "string"} for field in fields
    }
    required = [field.name for field in fields if field.required]
    return {"type": "object", "properties": properties} | (
        {"required": required} if required else {}
    )
