"""Asks about independent groups at once, and offers their fixes as one, for one proof."""

import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace

from fixit.core.errors import Conflict
from fixit.core.events import Screened
from fixit.core.outcome import Outcome
from fixit.core.trees import Tree, compose
from fixit.proposers.base import Candidate, Misfire, Surrender, Task
from fixit.proposers.model.proposer import ModelProposer
from fixit.runs.journal import Journal
from fixit.runs.story import Story
from fixit.workspace.transplant import transplanted

Proposal = Candidate | Misfire | Surrender
_STAGGER_SECONDS = 0.3  # a burst of first requests meets rate limits, and arrives in any order


class Together:
    def __init__(self, model: ModelProposer, journal: Journal) -> None:
        self._model, self._journal = model, journal
        self._met: set[str] = set()  # the groups that have been asked about
        self._waiting: dict[str, Proposal] = {}  # first answers, until their group's turn
        self._reopenings = Story(journal.entries).reopenings

    def propose(self, task: Task) -> Iterator[Proposal]:
        others = [] if _name(task) in self._met else task.independent()
        tasks = [task, *(other for other in others if _name(other) not in self._met)]
        self._met.update(map(_name, tasks))
        if len(tasks) > 1:
            yield from self._jointly(tasks)
        first = self._waiting.pop(_name(task), None)
        if first := _moved(first, task.tree) if isinstance(first, Candidate) else first:
            yield first
            if isinstance(first, Surrender):
                return
            if isinstance(first, Candidate) and task.feedback:
                self._model.ladder.attempts_on(task).append((first.rationale, task.feedback))
        has_failed = bool(first and task.feedback and not task.feedback.applied)
        yield from self._model.propose(task, first_rung=int(has_failed))

    def _jointly(self, tasks: Sequence[Task]) -> Iterator[Candidate]:
        key = f"together{self._reopenings}:{tasks[0].tree.id}:{_name(tasks[0])}"
        screened = self._journal.step(key, lambda: self._screen(tasks))
        self._ask_all([t for t in tasks if _name(t) in {*screened.answered} - {*self._waiting}])
        parts = (self._waiting.get(name) for name in screened.joined)
        if joint := _joined(tasks[0].tree, [each for each in parts if isinstance(each, Candidate)]):
            yield joint

    def _screen(self, tasks: Sequence[Task]) -> Screened:
        """Only edits that are seen to mend something are joined: no part of a round is dropped."""
        self._ask_all(tasks)
        answered = [task for task in tasks if _name(task) in self._waiting]
        mended = {
            _name(task): next((t for t in (task, *tasks) if t.screen(first.changes)), None)
            for task in answered
            if isinstance(first := self._waiting[_name(task)], Candidate)
        }
        useful = tuple(name for name, task in mended.items() if task)
        is_worth_it = useful != (_name(tasks[0]),) and any(t is tasks[0] for t in mended.values())
        return Screened(tuple(map(_name, answered)), useful if is_worth_it else ())

    def _ask_all(self, tasks: Sequence[Task]) -> None:
        """One that fails, as for want of budget, is asked again when its turn comes."""
        asked = {_name(task): self._ask(task, n * _STAGGER_SECONDS) for n, task in enumerate(tasks)}
        self._waiting |= {
            name: each.result() for name, each in asked.items() if not each.exception()
        }

    def _ask(self, task: Task, delay: float) -> Future[Proposal]:
        """In a daemon thread, so that Ctrl-C does not wait for the reply."""
        answer: Future[Proposal] = Future()

        def work() -> None:
            time.sleep(delay)
            try:
                answer.set_result(next(self._model.propose(task, lane=_name(task))))
            except BaseException as error:  # noqa: BLE001 (the future holds it)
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
    """As many of them as fit together."""
    tree, parts = parent, []
    for candidate in candidates:
        if part := _moved(candidate, tree):
            parts.append(part)
            tree = tree.changed(part.changes)
    if not parts:
        return None
    is_doubted = any(part.ceiling is Outcome.PROPOSED for part in parts)
    return replace(
        parts[0],
        changes=compose(*(part.changes for part in parts)),
        rationale="\n\n".join(part.rationale for part in parts),
        ceiling=Outcome.PROPOSED if is_doubted else Outcome.FIXED,
    )
