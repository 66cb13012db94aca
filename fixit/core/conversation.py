"""A conversation with a model, in no vendor's terms."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, Protocol

from msgspec import Struct

CHARS_PER_TOKEN = 4
Answers = tuple[tuple[str, str], ...]  # to tool calls, each with its call's id


def estimate_tokens(text: str) -> int:
    return -(-len(text) // CHARS_PER_TOKEN)


class Usage(Struct, frozen=True):
    input_tokens: int = 0  # cached ones included
    output_tokens: int = 0
    cached_tokens: int = 0
    cost_usd: float | None = None  # None when the model has no known price


class Ending(StrEnum):
    COMPLETE = "complete"
    CUT_OFF = "cut-off"
    REFUSED = "refused"


class ToolCall(Struct, frozen=True):
    id: str
    name: str
    arguments: str  # JSON as the model wrote it, so possibly invalid


class Reply(Struct, frozen=True, omit_defaults=True):
    text: str
    usage: Usage
    calls: tuple[ToolCall, ...] = ()
    ending: Ending = Ending.COMPLETE
    reasoning: str = ""  # the model's summary of its own thinking, where the API gives one
    echo: tuple[dict[str, Any], ...] = ()  # blocks that the vendor wants back unchanged

    @property
    def estimated_tokens(self) -> int:
        return estimate_tokens(self.text + "".join(call.arguments for call in self.calls))


@dataclass(frozen=True)
class Prompt:
    """The user's turn: an answer to each tool call of the last reply, and then text."""

    text: str = ""
    answers: Answers = ()

    @property
    def estimated_tokens(self) -> int:
        return estimate_tokens(self.text + "".join(answer for _, answer in self.answers))

    def through(self, rewrite: Callable[[str], str]) -> "Prompt":
        answers = tuple((call, rewrite(answer)) for call, answer in self.answers)
        return Prompt(rewrite(self.text), answers)


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    schema: Mapping[str, Any]


@dataclass(frozen=True)
class Request:
    system: str
    turns: Sequence[Prompt | Reply]
    tools: Sequence[Tool] = ()
    max_output_tokens: int = 16_000
    lane: str = ""  # tells apart conversations that go on at the same time

    @property
    def estimated_tokens(self) -> int:
        return estimate_tokens(self.system) + sum(turn.estimated_tokens for turn in self.turns)

    def with_prompts_through(self, rewrite: Callable[[str], str]) -> "Request":
        """The model's own turns stay as it wrote them."""
        turns = [t.through(rewrite) if isinstance(t, Prompt) else t for t in self.turns]
        return replace(self, turns=turns)


class Model(Protocol):
    @property
    def name(self) -> str:
        """As the user would write it, such as `anthropic:claude-sonnet-5-6`."""

    def complete(self, request: Request, timeout: float = 1800) -> Reply:
        """Reply within `timeout` seconds, retries included, or raise ModelError."""

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        """Dollars for a call of this size with nothing cached, if known."""
