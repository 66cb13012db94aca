"""What the retrying model needs from a wire format."""

from dataclasses import dataclass
from typing import Any, Protocol

import msgspec

from fixit.core.conversation import Reply, Request, ToolCall

# Both APIs refuse a conversation that holds an empty turn.
EMPTY_TURN = "(nothing)"


@dataclass(frozen=True)
class Answer:
    reply: Reply  # its usage is not priced yet, and is zero if the server gave none
    cache_write_tokens: int = 0


class Wire(Protocol):
    def send(self, request: Request, deadline: float, capped: bool) -> Answer:
        """Make one attempt or raise Fault. Unless `capped`, the server may choose the length."""


def arguments_of(call: ToolCall) -> dict[str, Any]:
    """For sending a call back. Servers refuse a history that holds anything but an object."""
    try:
        return msgspec.json.decode(call.arguments, type=dict[str, Any])
    except (msgspec.DecodeError, RecursionError):
        return {}
