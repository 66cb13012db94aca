"""The models of a run, cheapest first, and what they have been told and have tried."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from fixit.core.conversation import Model
from fixit.proposers.base import Feedback, Task

Attempt = tuple[str, Feedback]  # the rationale, and what became of the edit


@dataclass
class Ladder:
    models: list[Model]  # without those that stayed down
    hints: Sequence[str] = ()
    before_the_hint: Sequence[Attempt] = ()
    _attempts: list[tuple[set[str], list[Attempt]]] = field(default_factory=list)

    def attempts_on(self, task: Task) -> list[Attempt]:
        """One list for each group of failures, which every conversation about it adds to."""
        names = {failure.name for failure in task.failures}
        for group, attempts in self._attempts:
            if names <= group:
                return attempts
        self._attempts.append((names, attempts := [*self.before_the_hint]))
        return attempts
