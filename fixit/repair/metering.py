"""The model as the loop sees it: within budget, with no secrets, and never asked twice."""

import threading
import time
from collections import Counter
from dataclasses import replace

from fixit.core.conversation import Model, Reply, Request, Usage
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


class Meter:
    """Keeps all of a run's models within its budgets, also when they are called at once."""

    def __init__(self, settings: Settings, journal: Journal) -> None:
        self.settings, self.journal = settings, journal
        self._reopenings = Story(journal.entries).reopenings
        self._calls: Counter[str] = Counter()  # by lane
        self._reserved: dict[str, Usage] = {}  # the most that each lane may be about to use
        self._lock = threading.Lock()

    def next_key(self, lane: str) -> str:
        self._calls[lane] += 1
        return f"call{self._reopenings}:{self._calls[lane]}{lane and ':'}{lane}"

    def reserve(self, request: Request, model: Model) -> int:
        """The longest reply that stays inside every budget."""
        sent = request.estimated_tokens
        with self._lock:
            replies = Story(self.journal.entries).all(Replied)
            usages = [*(each.reply.usage for each in replies), *self._reserved.values()]
            used = sum(usage.input_tokens + usage.output_tokens for usage in usages)
            room = min(request.max_output_tokens, self.settings.max_tokens - used - sent)
            if room < _SMALLEST_USEFUL_REPLY:
                raise BudgetSpent(f"{self.settings.max_tokens:,} tokens", "--max-tokens")
            dollars = self.settings.max_cost - sum(usage.cost_usd or 0 for usage in usages)
            while (price := model.price(sent, room) or 0) > dollars:
                room = room * 3 // 4
                if room < _SMALLEST_USEFUL_REPLY:
                    raise BudgetSpent(f"${self.settings.max_cost:g}", "--max-cost")
            self._reserved[request.lane] = Usage(sent, room, cost_usd=price)
        return room

    def release(self, lane: str) -> None:
        with self._lock:
            self._reserved.pop(lane, None)

    def seconds_left(self) -> float:
        story = Story(self.journal.entries)
        spent = story.seconds + time.time() - story.entries[-1].at
        if (left := self.settings.max_minutes * 60 - spent) <= 0:
            raise BudgetSpent(f"{self.settings.max_minutes:g} minutes", "--max-minutes")
        return left


class MeteredModel:
    def __init__(self, model: Model, meter: Meter, redact: Redactor, is_last: bool) -> None:
        self._model, self._meter, self._redact, self._is_last = model, meter, redact, is_last
        self.name = model.name

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        return self._model.price(input_tokens, output_tokens)

    def complete(self, request: Request, timeout: float = 1800) -> Reply:
        key = self._meter.next_key(request.lane)
        try:
            answer = self._meter.journal.step(key, lambda: self._ask(request, timeout))
        finally:
            self._meter.release(request.lane)
        match answer:
            case Overflowed():
                raise ContextOverflow(answer.cause, answer.remedy)
            case Unanswered() if self._is_last:  # the run was resumed with another model
                return self.complete(request, timeout)
            case Unanswered():
                raise ModelError(answer.cause, answer.remedy)
        return answer.reply

    def _ask(self, request: Request, timeout: float) -> Replied | Overflowed | Unanswered:
        request = request.with_prompts_through(self._redact)
        timeout = min(timeout, self._meter.seconds_left())
        request = replace(request, max_output_tokens=self._meter.reserve(request, self._model))
        self._meter.journal.record(Asking(self.name))
        began = time.monotonic()
        try:
            reply = self._model.complete(request, timeout)
        except ContextOverflow as overflow:
            return Overflowed(overflow.cause, overflow.remedy)
        except ModelError as error:
            self._meter.seconds_left()  # if that is why, the run ends with what it has
            if self._is_last:
                raise
            return Unanswered(error.cause, error.remedy)
        return Replied(reply, round(time.monotonic() - began, 3), self.name)
