"""Anthropic's Messages API."""

from functools import partial
from typing import Any

import anthropic
import msgspec
from msgspec import UNSET, Struct, UnsetType

from fixit.core.conversation import Ending, Prompt, Reply, Request, Tool, ToolCall, Usage
from fixit.models.endpoint import Endpoint
from fixit.models.transport import exchange
from fixit.models.wire import EMPTY_TURN, Answer, arguments_of

_ENDINGS: dict[str | None, Ending] = {
    "max_tokens": Ending.CUT_OFF,
    "model_context_window_exceeded": Ending.CUT_OFF,
    "pause_turn": Ending.CUT_OFF,
    "schema_enforcement_failed": Ending.CUT_OFF,
    "refusal": Ending.REFUSED,
}


class _Block(Struct):
    """Any kind of block. Fields that it lacks stay unset, so it goes back as it came."""

    type: str
    text: str | UnsetType = UNSET
    thinking: str | UnsetType = UNSET
    signature: str | UnsetType = UNSET
    data: str | UnsetType = UNSET
    id: str | UnsetType = UNSET
    name: str | UnsetType = UNSET
    input: Any = UNSET


class _Usage(Struct):
    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None


class _Message(Struct):
    content: list[_Block]
    stop_reason: str | None = None
    usage: _Usage | None = None


class Client:
    def __init__(self, endpoint: Endpoint) -> None:
        self._model = endpoint.model
        sdk = anthropic.Anthropic(api_key=endpoint.credential, base_url=endpoint.url, max_retries=0)
        self._create = sdk.messages.with_streaming_response.create

    def send(self, request: Request, deadline: float, capped: bool) -> Answer:
        body: dict[str, Any] = {
            "model": self._model,
            "max_tokens": request.max_output_tokens,  # this API has no call without a cap
            "system": request.system,
            "messages": _messages(request),
        }
        if request.tools:
            body["tools"] = [_tool(tool) for tool in request.tools]
        message = exchange(anthropic, partial(self._create, **body), _Message, deadline)
        counts = message.usage or _Usage()
        read, written = counts.cache_read_input_tokens or 0, counts.cache_creation_input_tokens or 0
        usage = Usage((counts.input_tokens or 0) + read + written, counts.output_tokens or 0, read)
        return Answer(_reply(message, usage), written)


def _tool(tool: Tool) -> dict[str, Any]:
    return {"name": tool.name, "description": tool.description, "input_schema": tool.schema}


def _messages(request: Request) -> list[dict[str, Any]]:
    messages = [_user(t) if isinstance(t, Prompt) else _assistant(t) for t in request.turns]
    # One mark caches all that comes before it, and the next call finds it by looking back.
    messages[-1]["content"][-1]["cache_control"] = {"type": "ephemeral"}
    return messages


def _user(prompt: Prompt) -> dict[str, Any]:
    answers = [
        {"type": "tool_result", "tool_use_id": call, "content": answer or EMPTY_TURN}
        for call, answer in prompt.answers
    ]
    return {"role": "user", "content": answers + _text(prompt.text, needed=not answers)}


def _assistant(reply: Reply) -> dict[str, Any]:
    calls = [
        {"type": "tool_use", "id": call.id, "name": call.name, "input": arguments_of(call)}
        for call in reply.calls
    ]
    text = _text(reply.text, needed=not calls)
    return {"role": "assistant", "content": [*reply.echo, *text, *calls]}


def _text(text: str, needed: bool) -> list[dict[str, str]]:
    if text.strip():
        return [{"type": "text", "text": text}]
    return [{"type": "text", "text": EMPTY_TURN}] if needed else []


def _reply(message: _Message, usage: Usage) -> Reply:
    blocks = message.content
    thoughts = [block for block in blocks if block.type in ("thinking", "redacted_thinking")]
    return Reply(
        text="".join(block.text or "" for block in blocks if block.type == "text"),
        usage=usage,
        calls=tuple(_call(block) for block in blocks if block.type == "tool_use"),
        ending=_ENDINGS.get(message.stop_reason, Ending.COMPLETE),
        reasoning="\n\n".join(block.thinking for block in thoughts if block.thinking),
        echo=tuple(msgspec.to_builtins(thoughts)),
    )


def _call(block: _Block) -> ToolCall:
    arguments = msgspec.json.encode(block.input or {}).decode()
    return ToolCall(block.id or "", block.name or "", arguments)
