"""The model as the loop sees it: within budget, with no secrets, and never asked twice."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import count

from fixit.core.conversation import Model, Prompt, Reply, Request, estimate_tokens
from fixit.core.errors import ContextOverflow, ModelError
from fixit.core.events import Asking, Overflowed, Replied, Unanswered
from fixit.core.redaction import Redactor
from fixit.core.settings import Settings
from fixit.runs.journal import Journal
from fixit.runs.story import Story

_SMALLEST_USEFUL_REPLY = 256  # tokens


class BudgetSpent(Exception):
    def __init__(self, budget: str, option: str) -> None:
        super().__init__(f"The budget of {budget} is spent.")
        self.remedy = f"Raise it with {option}."


@dataclass
class Meter:
    """What all of a run's models have used."""

    settings: Settings
    journal: Journal
    redact: Redactor
    replies: list[Reply] = field(default_factory=list)
    calls: Iterator[int] = field(default_factory=lambda: count(1))


class MeteredModel:
    def __init__(self, model: Model, meter: Meter, is_last: bool) -> None:
        self._model, self._is_last, self.name = model, is_last, model.name
        self._settings, self._journal, self._redact = meter.settings, meter.journal, meter.redact
        self._replies, self._calls = meter.replies, meter.calls

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        return self._model.price(input_tokens, output_tokens)

    def complete(self, request: Request, timeout: float = 1800) -> Reply:
        key = f"call:{next(self._calls)}"
        match answer := self._journal.step(key, lambda: self._ask(request, timeout)):
            case Overflowed():
                raise ContextOverflow(answer.cause, answer.remedy)
            case Unanswered() if self._is_last:  # the run was resumed with another model
                return self.complete(request, timeout)
            case Unanswered():
                raise ModelError(answer.cause, answer.remedy)
        self._replies.append(answer.reply)
        return answer.reply

    def _ask(self, request: Request, timeout: float) -> Replied | Overflowed | Unanswered:
        seconds_left, allowed = self._seconds_left(), self._within_budget(request)
        self._journal.record(Asking(self.name))
        began = time.monotonic()
        try:
            reply = self._model.complete(allowed, min(timeout, seconds_left))
        except ContextOverflow as overflow:
            return Overflowed(overflow.cause, overflow.remedy)
        except ModelError as error:
            self._seconds_left()  # if that is why, the run ends with what it has
            if self._is_last:
                raise
            return Unanswered(error.cause, error.remedy)
        return Replied(reply, round(time.monotonic() - began, 3))

    def _within_budget(self, request: Request) -> Request:
        """Cap the reply, so that even the longest one stays inside every budget."""
        turns = [
            self._redacted(turn) if isinstance(turn, Prompt) else turn for turn in request.turns
        ]
        sent = estimate_tokens(request.system + "".join(map(_text_of, turns)))
        usages = [reply.usage for reply in self._replies]
        used = sum(usage.input_tokens + usage.output_tokens for usage in usages)
        room = min(request.max_output_tokens, self._settings.max_tokens - used - sent)
        if room < _SMALLEST_USEFUL_REPLY:
            raise BudgetSpent(f"{self._settings.max_tokens:,} tokens", "--max-tokens")
        dollars = self._settings.max_cost - sum(usage.cost_usd or 0 for usage in usages)
        while (self.price(sent, room) or 0) > dollars:
            room = room * 3 // 4
            if room < _SMALLEST_USEFUL_REPLY:
                raise BudgetSpent(f"${self._settings.max_cost:g}", "--max-cost")
        return replace(request, turns=turns, max_output_tokens=room)

    def _redacted(self, prompt: Prompt) -> Prompt:
        answers = tuple((call, self._redact(answer)) for call, answer in prompt.answers)
        return Prompt(self._redact(prompt.text), answers)

    def _seconds_left(self) -> float:
        story = Story(self._journal.entries)
        left = (
            self._settings.max_minutes * 60 - story.seconds - (time.time() - story.entries[-1].at)
        )
        if left <= 0:
            raise BudgetSpent(f"{self._settings.max_minutes:g} minutes", "--max-minutes")
        return left


def _text_of(turn: Prompt | Reply) -> str:
    if isinstance(turn, Prompt):
        return turn.text + "".join(answer for _, answer in turn.answers)
    return turn.text + "".join(call.arguments for call in turn.calls)
