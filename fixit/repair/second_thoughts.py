"""Before a group is given up, the patches that failed a warm trial get a cold one."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from fixit.proposers.base import Candidate, Task
from fixit.repair.gate import Gate


@dataclass
class SecondThoughts:
    gate: Gate
    failed: list[Candidate] = field(default_factory=list)

    def propose(self, task: Task) -> Iterator[Candidate]:
        candidates, self.failed = self.failed, []
        for candidate in candidates:
            is_current = candidate.parent.id == task.tree.id
            if task.failures and is_current and self.gate.misjudged(candidate, task.failures):
                yield replace(candidate, is_free=True)
