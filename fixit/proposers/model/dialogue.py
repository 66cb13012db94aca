"""One task's conversation: what the model is told, and what is done when that no longer fits."""

from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from fixit.core.conversation import Answers, Ending, Model, Prompt, Reply, Request, estimate_tokens
from fixit.core.errors import ContextOverflow
from fixit.core.redaction import Redactor
from fixit.evidence.gather import retell
from fixit.proposers.base import Candidate, Feedback, Obstacle, Task
from fixit.proposers.model.calls import tools
from fixit.proposers.model.ladder import Ladder
from fixit.proposers.model.templates import clip, render
from fixit.symbols.index import SymbolIndex

SMALLEST_BUDGET = 400
_UNUSABLE_KEPT = 600  # characters


class Dialogue:
    """It only grows at its end, so that the vendor's cache holds all but the newest turns."""

    def __init__(
        self,
        model: Model,
        ladder: Ladder,
        task: Task,
        index: SymbolIndex,
        redact: Redactor,
        lane: str,
    ) -> None:
        self._model, self._hints, self._lane = model, ladder.hints, lane
        self._task = task
        self._index = index
        self._redact = redact
        self._render = partial(render, redact=redact)
        self._system = render("system", obstacles=list(Obstacle))
        self._attempts = ladder.attempts_on(task)
        self._budget: int | None = None
        self._begin()

    def ask(self) -> Reply:
        while True:
            try:
                request = Request(self._system, (*self._turns,), tools(), lane=self._lane)
                reply = self._model.complete(request)
            except ContextOverflow:
                if not self._shrink():
                    raise
            else:
                if reply.ending is not Ending.COMPLETE:
                    # Its last call may be cut short too, and its text may fill the whole window.
                    reply = replace(reply, calls=(), text=clip(reply.text, _UNUSABLE_KEPT))
                self._turns.append(reply)
                return reply

    def tell(self, prompt: Prompt) -> None:
        self._turns.append(prompt)

    def report(self, candidate: Candidate, feedback: Feedback, answers: Answers) -> None:
        """Tell the model what became of the edit that it has just made."""
        self._attempts.append((candidate.rationale, feedback))
        if self._failing() != self._opened_with:  # what is left needs evidence of its own
            self._begin(asked_for=[answer for _, answer in answers])
            return
        self._edits += 1
        if feedback.applied:
            self._edit_behind[self._task.tree.id] = self._edits
        base = self._edit_behind.get(self._task.tree.id)
        failures = self._retold(candidate, feedback)
        news = self._render("feedback", feedback=feedback, failures=failures, base=base)
        self.tell(Prompt(news, answers))

    def _retold(self, candidate: Candidate, feedback: Feedback) -> str:
        """Line numbers are those of the tree that was tried, whether or not it was kept."""
        if not feedback.failures:
            return ""
        tried = candidate.parent.changed(candidate.changes)
        failures = [self._redact.within(failure) for failure in feedback.failures]
        known = "\n".join(turn.text for turn in self._turns)
        return self._redact(retell(self._index, tried, failures, known, self._task.probe))

    def _begin(self, asked_for: Sequence[str] = ()) -> None:
        self._context = self._task.evidence(self._budget).context
        told = {"attempts": self._attempts, "hints": self._hints, "asked_for": asked_for}
        opening = self._render("opening", context=self._context, **told)
        self._turns: list[Prompt | Reply] = [Prompt(opening)]
        self._opened_with = self._failing()
        self._edits = 0
        self._edit_behind = {self._task.tree.id: 0}

    def _shrink(self) -> bool:
        """Start afresh with half the evidence. False if that is no shorter."""
        before = self._size()
        self._budget = max(estimate_tokens(self._context) // 2, SMALLEST_BUDGET)
        self._begin()
        return self._size() < before

    def _size(self) -> int:
        return sum(turn.estimated_tokens for turn in self._turns)

    def _failing(self) -> set[str]:
        return {failure.name for failure in self._task.failures}
