"""The tools that a model may call, and their arguments."""

import re
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from fixit.core.conversation import Tool, ToolCall
from fixit.proposers.base import Obstacle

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


class Stop(Struct, forbid_unknown_fields=True):
    obstacle: Obstacle
    reason: Text


Call = Read | Search | Probe | Stop

_DESCRIPTIONS: dict[type[Call], str] = {
    Read: "Show a symbol (Class.method), or lines of a file.",
    Search: "Grep the repository.",
    Probe: "Run a script in the project's language, in a throwaway sandbox.",
    Stop: "Give up.",
}
_SHAPES = {shape.__name__.lower(): shape for shape in _DESCRIPTIONS}
_STOP_LINE = re.compile(
    rf"^[ *`]*STOP[ *`:]+({'|'.join(Obstacle)})\b[ *`:-]*(.*)", re.MULTILINE | re.DOTALL | re.I
)


class CallError(Exception):
    """A call that cannot be answered. The message tells the model how to correct it."""


def tools() -> list[Tool]:
    return [Tool(name, _DESCRIPTIONS[shape], _schema(shape)) for name, shape in _SHAPES.items()]


def validated(call: ToolCall) -> Call:
    shape = _SHAPES.get(call.name)
    if shape is None:
        known = ", ".join(_SHAPES)
        raise CallError(
            f"There is no tool {call.name}, only {known}. Edits go in your reply's text."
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


def written_stop(prose: str) -> Stop | None:
    """The way out for a model that cannot call tools."""
    line = _STOP_LINE.search(prose)
    if line is None or line[2].startswith("|"):  # the instructions, quoted
        return None
    return Stop(Obstacle(line[1].lower()), line[2].strip(" *`\n") or prose[: line.start()].strip())


def _schema(shape: type[Call]) -> dict[str, Any]:
    """msgspec's own schema has titles, defaults and references, which cost tokens."""
    fields = msgspec.structs.fields(shape)
    properties: dict[str, dict[str, Any]] = {
        field.name: {"type": "integer" if field.type == Line else "string"} for field in fields
    }
    if shape is Stop:
        properties["obstacle"]["enum"] = [obstacle.value for obstacle in Obstacle]
    required = [field.name for field in fields if field.required]
    return {"type": "object", "properties": properties} | (
        {"required": required} if required else {}
    )
