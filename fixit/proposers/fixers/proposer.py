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
from fixit.proposers.fixers.flagged import flagged
from fixit.symbols.index import SymbolIndex
from fixit.workspace.store import changes_between

ORIGIN = "fixer"
_MOST_PASSES = 3  # one tool's fix can leave work for another
_MOST_DOUBTS = 5


@dataclass(frozen=True)
class FixerProposer:
    index: SymbolIndex

    def propose(self, task: Task) -> Iterator[Candidate]:
        if not all(failure.is_outside_tests for failure in task.failures):
            return
        modes = _modes(task.commands, task.tree)
        fixers = [fixer for mode in modes for fixer in mode.fixers]
        work = changes_between(task.tree, _settled(task, modes, task.tree))
        allowed = [change for change in work if _is_its_job(change, fixers)]
        if changes := flagged(task, [mode.check for mode in modes], allowed):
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
