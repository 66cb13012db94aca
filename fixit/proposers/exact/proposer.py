"""Offers the one answer to an error. Where two pass the tests, a person has to choose."""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace

from fixit.core.checks import STEP, Failure
from fixit.core.command import Command
from fixit.core.outcome import Outcome
from fixit.core.trees import Change
from fixit.languages.mending import Mend, Site
from fixit.languages.registry import LANGUAGES
from fixit.proposers.base import Candidate, Task

ORIGIN = "exact"
_MOST_ERRORS = 20  # different ones, looked at for each round
_MOST_RIVALS = 8
_FINDING = re.compile(r"(?m)^(.+?):(\d+): (.*)")


class ExactProposer:
    def __init__(self, may_doubt: bool) -> None:
        """A doubtful repair is offered only where no model would follow."""
        self._may_doubt = may_doubt

    def propose(self, task: Task) -> Iterator[Candidate]:
        failures: Sequence[Failure] = task.failures
        tried: set[tuple[Change, ...]] = set()
        while candidate := self._next_offer(task, failures, tried):
            tried.add(candidate.changes)
            yield candidate
            if task.feedback and task.feedback.applied:
                failures = task.feedback.failures or task.failures

    def _next_offer(
        self, task: Task, failures: Sequence[Failure], tried: Container[tuple[Change, ...]]
    ) -> Candidate | None:
        site, menders = _site(task), [each.mender for each in LANGUAGES if each.mender]
        for error in _errors(failures):
            mend = _answer(task, [mend for mender in menders for mend in mender(error, site)])
            if not mend or not (mend.is_sure or self._may_doubt):
                continue
            if (changes := mend.changes(task.tree)) not in tried:
                ceiling = Outcome.FIXED if mend.is_sure else Outcome.PROPOSED
                return Candidate(task.tree, changes, ORIGIN, mend.reason, ceiling, is_free=True)
        return None


def _site(task: Task) -> Site:
    tree = task.tree

    def history() -> Sequence[Change]:
        return [*dict.fromkeys([*(task.breakage.changes if task.breakage else ()), *task.recent])]

    def run(argv: Sequence[str]) -> str:
        return task.execute(Command(tuple(argv), task.commands[0].directory), tree)[0].output

    return Site(tree, history, task.probe, run)


def _errors(failures: Sequence[Failure]) -> list[Failure]:
    """Each once. A step of the CI job lists its findings in its message."""
    errors = [failure for failure in failures if not failure.name.startswith(STEP)]
    for step in (failure for failure in failures if failure.name.startswith(STEP)):
        rows = _FINDING.findall(step.message)
        errors += [Failure(step.name, path, int(line), message=text) for path, line, text in rows]
    distinct = {(e.message, *((f.file, f.line) for f in e.frames[-1:])): e for e in errors}
    return [*distinct.values()][:_MOST_ERRORS]


def _answer(task: Task, mends: Sequence[Mend]) -> Mend | None:
    rivals: dict[tuple[Change, ...], Mend] = {}
    for mend in mends:
        if changes := mend.changes(task.tree):
            rivals.setdefault(changes, mend)
    if len(rivals) > _MOST_RIVALS:
        return None
    left = [mend for changes, mend in rivals.items() if len(rivals) == 1 or task.screen(changes)]
    if len(left) > 1:
        others = " ".join(mend.reason for mend in left[1:])
        return replace(left[0], reason=f"{left[0].reason} Or else: {others}", is_sure=False)
    return next(iter(left), None)
