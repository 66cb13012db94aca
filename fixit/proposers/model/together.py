"""Asks about independent groups at once, and offers their fixes as one, for one proof."""

import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import replace

from fixit.core.errors import Conflict
from fixit.core.outcome import Outcome
from fixit.core.trees import Tree, compose
from fixit.proposers.base import Candidate, Misfire, Surrender, Task
from fixit.proposers.model.proposer import ModelProposer
from fixit.workspace.transplant import transplanted

Proposal = Candidate | Misfire | Surrender
_STAGGER_SECONDS = 0.3  # a burst of first requests meets rate limits, and arrives in any order


class Together:
    def __init__(self, model: ModelProposer) -> None:
        self._model = model
        self._first: dict[str, Proposal | None] = {}  # by group; None once it has been offered

    def propose(self, task: Task) -> Iterator[Proposal]:
        others = [] if _name(task) in self._first else task.independent()
        if others := [other for other in others if _name(other) not in self._first]:
            yield from self._jointly([task, *others])
        first, self._first[_name(task)] = self._first.get(_name(task)), None
        if first := _moved(first, task.tree) if isinstance(first, Candidate) else first:
            yield first
            if isinstance(first, Surrender):
                return
            if isinstance(first, Candidate) and task.feedback:
                self._model.ladder.attempts_on(task).append((first.rationale, task.feedback))
        yield from self._model.propose(task)

    def _jointly(self, tasks: Sequence[Task]) -> Iterator[Candidate]:
        asked = [self._ask(task, n * _STAGGER_SECONDS) for n, task in enumerate(tasks)]
        wait(asked)
        self._first |= {_name(t): answer.result() for t, answer in zip(tasks, asked, strict=True)}
        # Only edits that are seen to mend something, since no part of a round is ever dropped.
        useful = [
            first
            for task in tasks
            if isinstance(first := self._first[_name(task)], Candidate)
            and any(each.screen(first.changes) for each in (task, *tasks))
        ]
        if joint := _joined(tasks[0].tree, useful):
            yield joint

    def _ask(self, task: Task, delay: float) -> Future[Proposal]:
        """In a daemon thread, so that Ctrl-C does not wait for the reply."""
        answer: Future[Proposal] = Future()

        def work() -> None:
            time.sleep(delay)
            try:
                answer.set_result(next(self._model.propose(task, lane=_name(task))))
            except BaseException as error:  # noqa: BLE001 (`result` raises it again)
                answer.set_exception(error)

        threading.Thread(target=work, daemon=True).start()
        return answer


def _name(task: Task) -> str:
    return task.failures[0].name


def _moved(candidate: Candidate, onto: Tree) -> Candidate | None:
    with suppress(Conflict):
        if changes := transplanted(candidate.changes, onto):
            return replace(candidate, parent=onto, changes=changes)
    return None


def _joined(parent: Tree, candidates: Sequence[Candidate]) -> Candidate | None:
    """None unless at least two of them fit together."""
    tree, parts = parent, []
    for candidate in candidates:
        if part := _moved(candidate, tree):
            parts.append(part)
            tree = tree.changed(part.changes)
    if len(parts) < 2:
        return None
    is_doubted = any(part.ceiling is Outcome.PROPOSED for part in parts)
    return replace(
        parts[0],
        changes=compose(*(part.changes for part in parts)),
        rationale="\n\n".join(part.rationale for part in parts),
        ceiling=Outcome.PROPOSED if is_doubted else Outcome.FIXED,
    )
