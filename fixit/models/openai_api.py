"""OpenAI's Chat Completions, which Ollama and most other servers speak too."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Annotated, Any

import msgspec
import openai
from msgspec import Meta, Struct

from fixit.core.conversation import Ending, Prompt, Reply, Request, Tool, ToolCall, Usage
from fixit.models.endpoint import Endpoint
from fixit.models.transport import exchange
from fixit.models.wire import EMPTY_TURN, Answer, arguments_of

_ENDINGS: dict[str | None, Ending] = {
    "length": Ending.CUT_OFF,
    "error": Ending.CUT_OFF,  # a gateway lost the model in mid-reply
    "content_filter": Ending.REFUSED,
}
# Open models think aloud before they answer, and the drafts in there are not edits.
_THOUGHT = re.compile(r"\s*<think>(.*?)(?:</think>\s*|\Z)", re.DOTALL)


class _Function(Struct):
    name: str
    arguments: Any = None


class _Call(Struct):
    function: _Function
    id: str | None = None


class _Part(Struct):
    text: str = ""


class _Message(Struct):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None
    tool_calls: list[_Call] | None = None


class _Choice(Struct):
    message: _Message
    finish_reason: str | None = None


class _Cache(Struct):
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None


class _Usage(Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    prompt_tokens_details: _Cache | None = None


class _Completion(Struct):
    choices: Annotated[list[_Choice], Meta(min_length=1)]
    usage: _Usage | None = None


class Client:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        sdk = openai.OpenAI(api_key=endpoint.credential, base_url=endpoint.url, max_retries=0)
        self._create = sdk.chat.completions.with_streaming_response.create

    def send(self, request: Request, deadline: float, capped: bool) -> Answer:
        body: dict[str, Any] = {"model": self._endpoint.model, "messages": [*_messages(request)]}
        if capped:
            body[self._endpoint.provider.output_cap] = request.max_output_tokens
        if request.tools:
            body["tools"] = [_tool(tool) for tool in request.tools]
        completion = exchange(openai, partial(self._create, **body), _Completion, deadline)
        counts = completion.usage or _Usage()
        cache = counts.prompt_tokens_details or _Cache()
        usage = Usage(
            counts.prompt_tokens or 0, counts.completion_tokens or 0, cache.cached_tokens or 0
        )
        reply = _reply(completion.choices[0], usage, len(request.turns))
        return Answer(reply, cache.cache_write_tokens or 0)


def _tool(tool: Tool) -> dict[str, Any]:
    function = {"name": tool.name, "description": tool.description, "parameters": tool.schema}
    return {"type": "function", "function": function}


def _messages(request: Request) -> Iterator[dict[str, Any]]:
    yield {"role": "system", "content": request.system}
    for turn in request.turns:
        if isinstance(turn, Prompt):
            for call, answer in turn.answers:
                yield {"role": "tool", "tool_call_id": call, "content": answer or EMPTY_TURN}
            if turn.text:
                yield {"role": "user", "content": turn.text}
        elif turn.calls:
            calls = [_sent_call(call) for call in turn.calls]
            yield {"role": "assistant", "content": turn.text or None, "tool_calls": calls}
        else:
            yield {"role": "assistant", "content": turn.text or EMPTY_TURN}


def _sent_call(call: ToolCall) -> dict[str, Any]:
    function = {"name": call.name, "arguments": _json(arguments_of(call))}
    return {"id": call.id, "type": "function", "function": function}


def _reply(choice: _Choice, usage: Usage, turn: int) -> Reply:
    message = choice.message
    content = message.content or message.refusal or ""
    text = content if isinstance(content, str) else "".join(part.text for part in content)
    reasoning = message.reasoning or message.reasoning_content or ""
    if thought := _THOUGHT.match(text):
        reasoning, text = thought[1].strip(), text[thought.end() :]
    calls = tuple(
        ToolCall(call.id or f"call_{turn}_{n}", call.function.name, _json(call.function.arguments))
        for n, call in enumerate(message.tool_calls or ())
    )
    ending = _ENDINGS.get(choice.finish_reason, Ending.COMPLETE)
    return Reply(text, usage, calls, Ending.REFUSED if message.refusal else ending, reasoning)


def _json(arguments: object) -> str:
    """Some servers send the object where the API has a string that holds it."""
    return arguments if isinstance(arguments, str) else msgspec.json.encode(arguments).decode()
