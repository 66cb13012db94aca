"""Offers what the project's own tools make of the files that its checks flag."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from fixit.core.checks import STEP
from fixit.core.command import Command
from fixit.core.outcome import Outcome
from fixit.core.text import counted
from fixit.core.trees import Change, Tree, compose
from fixit.languages.fixing import HOOKS, Fixer
from fixit.proposers.base import Candidate, Misfire, Proposer, Surrender, Task
from fixit.proposers.fixers.doubts import doubts
from fixit.proposers.fixers.fix_mode import FixMode
from fixit.symbols.index import SymbolIndex
from fixit.workspace.store import changes_between

ORIGIN = "fixer"
_MOST_PASSES = 3  # one tool's fix can leave work for another
_MOST_DOUBTS = 5
_APART = re.compile(r"[\s:,'\"`()]+")


@dataclass(frozen=True)
class FixerProposer:
    index: SymbolIndex

    def propose(self, task: Task) -> Iterator[Candidate]:
        if not all(failure.is_outside_tests for failure in task.failures):
            return
        modes = _modes(task.commands, task.tree)
        fixers = [fixer for mode in modes for fixer in mode.fixers]
        work = changes_between(task.tree, _settled(task, modes, task.tree))
        if changes := _flagged(task, modes, [c for c in work if _is_its_job(c, fixers)]):
            tools = ", ".join(dict.fromkeys(fixer.name for fixer in fixers))
            account = f"{counted(len(changes), 'file')} as rewritten by {tools}."
            offer = Candidate(task.tree, changes, ORIGIN, account, by_tool=True, is_free=True)
            yield _capped(offer, doubts(task, self.index, modes, task.tree, changes))


@dataclass(frozen=True)
class Tidied:
    """A patch that fails only the job's other steps is offered again, as their tools leave it.

    It is still its author's work, so the whole guard reads it. And the tools see it only after a
    trial, so they never run on what the guard has rejected.
    """

    author: Proposer
    index: SymbolIndex

    def propose(self, task: Task) -> Iterator[Candidate | Misfire | Surrender]:
        for proposal in self.author.propose(task):
            yield proposal
            if isinstance(proposal, Candidate) and proposal.parent.id == task.tree.id:
                yield from self._tidied(task, proposal)

    def _tidied(self, task: Task, patch: Candidate) -> Iterator[Candidate]:
        broken = {failure.name for failure in task.feedback.failures} if task.feedback else set()
        steps = [step for step in task.commands[1:] if f"{STEP}{step}" in broken]
        if not steps or len(steps) < len(broken):
            return
        modes, tree = _modes(steps, task.tree), task.tree.changed(patch.changes)
        edited = {change.path for change in patch.changes}
        work = changes_between(tree, _settled(task, modes, tree))
        if tidying := [change for change in work if change.path in edited]:
            offer = replace(patch, changes=compose(patch.changes, tidying), is_free=True)
            yield _capped(offer, doubts(task, self.index, modes, tree, tidying))


def _modes(checks: Sequence[Command], tree: Tree) -> list[FixMode]:
    return [mode for check in checks if (mode := FixMode.of(check, tree)).fixers]


def _capped(offer: Candidate, reasons: Iterator[str]) -> Candidate:
    if not (told := [*islice(reasons, _MOST_DOUBTS)]):
        return offer
    return replace(offer, rationale=" ".join([offer.rationale, *told]), ceiling=Outcome.PROPOSED)


def _settled(task: Task, modes: Sequence[FixMode], tree: Tree) -> Tree:
    tools = [fixer for mode in modes for fixer in mode.fixers if not fixer.generates]
    for _ in range(_MOST_PASSES if len(tools) > 1 or HOOKS in tools else 1):
        before = tree
        for mode in modes:
            tree = mode.run(task, tree)
        if tree.id == before.id:
            break
    return tree


def _is_its_job(change: Change, fixers: Sequence[Fixer]) -> bool:
    """Only a generator makes or deletes files."""
    is_edit = change.before is not None and change.after is not None
    return is_edit or any(f.generates and re.search(f.generates, change.path) for f in fixers)


def _flagged(task: Task, modes: Sequence[FixMode], work: Sequence[Change]) -> tuple[Change, ...]:
    """The changes to the files that the checks name. Some checks name none, and get them all."""
    told = "\n".join(f"{failure.file}\n{failure.message}" for failure in task.failures)
    chosen = _named(work, told)
    # A wrapper stops at its first failing tool, so the next one's complaints come only later.
    while len(chosen) < len(work):
        tree = task.tree.changed(chosen)
        if not (complaints := [text for m in modes for text in _complaints(task, m.check, tree)]):
            break
        told = "\n".join([told, *complaints])
        if (more := _named(work, told)) == chosen:
            return chosen or tuple(work)
        chosen = more
    return chosen


def _complaints(task: Task, check: Command, tree: Tree) -> list[str]:
    """A hook or a generator flags a file by rewriting it."""
    run, left = task.execute(check, tree)
    return [run.output, *(c.path for c in changes_between(tree, left))] if run.exit_status else []


def _named(work: Sequence[Change], output: str) -> tuple[Change, ...]:
    """Each tool prints paths from a folder of its own, so the end of a path has to do."""
    words = {re.sub(r"^(\.\.?/)+", "", word) for word in _APART.split(output)}

    def is_named(path: str) -> bool:
        parts = _APART.split(path)[-1].split("/")
        return any("/".join(parts[start:]) in words for start in range(len(parts)))

    return tuple(change for change in work if is_named(change.path))
