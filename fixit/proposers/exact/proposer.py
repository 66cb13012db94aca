"""Offers the one answer to an error. Where two pass the tests, a person has to choose."""

import re
from collections.abc import Iterator, Sequence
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
        while candidate := next(
            (c for c in self._offers(task, failures) if c.changes not in tried), None
        ):
            tried.add(candidate.changes)
            yield candidate
            if task.feedback and task.feedback.applied:
                failures = task.feedback.failures or task.failures

    def _offers(self, task: Task, failures: Sequence[Failure]) -> Iterator[Candidate]:
        site, menders = _site(task), [each.mender for each in LANGUAGES if each.mender]
        for error in _errors(failures):
            mend = _answer(task, [mend for mender in menders for mend in mender(error, site)])
            if mend and (mend.is_sure or self._may_doubt):
                ceiling = Outcome.FIXED if mend.is_sure else Outcome.PROPOSED
                changes = mend.changes(task.tree)
                yield Candidate(task.tree, changes, ORIGIN, mend.reason, ceiling, is_free=True)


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
    rivals = {changes: mend for mend in reversed(mends) if (changes := mend.changes(task.tree))}
    if len(rivals) > _MOST_RIVALS:
        return None
    left = [rivals[c] for c in reversed(rivals) if len(rivals) == 1 or task.screen(c)]
    if len(left) > 1:
        others = " ".join(mend.reason for mend in left[1:])
        return replace(left[0], reason=f"{left[0].reason} Or else: {others}", is_sure=False)
    return next(iter(left), None)
