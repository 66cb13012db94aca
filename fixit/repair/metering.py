"""The model as the loop sees it: within budget, with no secrets, and never asked twice."""

import threading
import time
from collections import Counter
from dataclasses import dataclass, field, replace

from fixit.core.conversation import Model, Prompt, Reply, Request, Usage, estimate_tokens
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
    calls: Counter[str] = field(default_factory=Counter)  # by lane
    in_flight: dict[str, Usage] = field(default_factory=dict)  # the most that each lane may use
    lock: threading.Lock = field(default_factory=threading.Lock)


class MeteredModel:
    def __init__(self, model: Model, meter: Meter, is_last: bool) -> None:
        self._model, self._is_last, self.name = model, is_last, model.name
        self._settings, self._journal, self._redact = meter.settings, meter.journal, meter.redact
        self._meter, self._replies = meter, meter.replies

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        return self._model.price(input_tokens, output_tokens)

    def complete(self, request: Request, timeout: float = 1800) -> Reply:
        self._meter.calls[request.lane] += 1
        key = f"call:{self._meter.calls[request.lane]}{request.lane and ':'}{request.lane}"
        try:
            answer = self._journal.step(key, lambda: self._ask(request, timeout))
            self._replies += [answer.reply] if isinstance(answer, Replied) else []
        finally:
            with self._meter.lock:
                self._meter.in_flight.pop(request.lane, None)
        match answer:
            case Overflowed():
                raise ContextOverflow(answer.cause, answer.remedy)
            case Unanswered() if self._is_last:  # the run was resumed with another model
                return self.complete(request, timeout)
            case Unanswered():
                raise ModelError(answer.cause, answer.remedy)
        return answer.reply

    def _ask(self, request: Request, timeout: float) -> Replied | Overflowed | Unanswered:
        with self._meter.lock:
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
        usages = [*(reply.usage for reply in self._replies), *self._meter.in_flight.values()]
        used = sum(usage.input_tokens + usage.output_tokens for usage in usages)
        room = min(request.max_output_tokens, self._settings.max_tokens - used - sent)
        if room < _SMALLEST_USEFUL_REPLY:
            raise BudgetSpent(f"{self._settings.max_tokens:,} tokens", "--max-tokens")
        dollars = self._settings.max_cost - sum(usage.cost_usd or 0 for usage in usages)
        while (self.price(sent, room) or 0) > dollars:
            room = room * 3 // 4
            if room < _SMALLEST_USEFUL_REPLY:
                raise BudgetSpent(f"${self._settings.max_cost:g}", "--max-cost")
        self._meter.in_flight[request.lane] = Usage(sent, room, cost_usd=self.price(sent, room))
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
