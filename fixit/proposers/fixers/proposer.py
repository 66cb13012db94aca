"""Offers what the project's own tools make of the files that its checks flag."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from fixit.core.command import Command
from fixit.core.outcome import Outcome
from fixit.core.text import counted
from fixit.core.trees import Change, Tree
from fixit.languages.fixing import HOOKS, Fixer
from fixit.languages.grammar import Files
from fixit.languages.inspector import TEST_FOLDER
from fixit.proposers.base import Candidate, Task
from fixit.proposers.fixers.fix_mode import FixMode
from fixit.symbols.index import SymbolIndex
from fixit.workspace.store import changes_between

ORIGIN = "fixer"
_EXPECTED = re.compile(rf"{TEST_FOLDER.pattern}|snap|golden|expected|testdata|fixture", re.I)
_MOST_PASSES = 3  # one tool's fix can leave work for another


class FixerProposer:
    def __init__(self, index: SymbolIndex) -> None:
        self._index = index

    def propose(self, task: Task) -> Iterator[Candidate]:
        if not all(failure.is_outside_tests for failure in task.failures):
            return
        modes = [m for check in task.commands if (m := FixMode.of(check, task.tree)).fixers]
        fixers = [fixer for mode in modes for fixer in mode.fixers]
        work = changes_between(task.tree, _settled(task, modes))
        if changes := _flagged(task, modes, [c for c in work if _is_its_job(c, fixers)]):
            tools = ", ".join(dict.fromkeys(fixer.name for fixer in fixers))
            account = f"{counted(len(changes), 'file')} as rewritten by {tools}."
            doubts = list(_losses(changes, fixers))
            if any(fixer.drops_imports for fixer in fixers):
                doubts += self._dropped_modules(task.tree, changes)
            ceiling = Outcome.PROPOSED if doubts else Outcome.FIXED
            rationale = " ".join([account, *doubts[:5]])
            yield Candidate(
                task.tree, changes, ORIGIN, rationale, ceiling, by_tool=True, is_free=True
            )

    def _dropped_modules(self, tree: Tree, changes: Sequence[Change]) -> Iterator[str]:
        """A linter takes an import for unused even where importing is all that it is for."""
        after, files = tree.changed(changes), Files(tree)
        for path in (c.path for c in changes if c.before and c.after is not None):
            old, new = (self._index.module(each, path) for each in (tree, after))
            kept = {item.alias for item in new.outline.imports}
            for item in (i for i in old.outline.imports if i.alias not in kept):
                places = old.grammar.modules(item.target[1:], path, files) if old.grammar else ()
                if any(not member for _, member in places):
                    yield f"{path} no longer imports {item.alias}: check that it has no effect."


def _settled(task: Task, modes: Sequence[FixMode]) -> Tree:
    tree = task.tree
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
    """Each tool prints paths from a folder of its own, so a file's name has to do."""
    words = set(re.split(r"[\s/:,'\"()]+", output))
    return tuple(c for c in work if posixpath.basename(c.path).split()[-1] in words)


def _losses(changes: Sequence[Change], fixers: Sequence[Fixer]) -> Iterator[str]:
    for change in changes if any(fixer.generates for fixer in fixers) else ():
        if _EXPECTED.search(change.path):
            yield f"{change.path} may be what a test expects: check that the code is right."
        text = (change.after or b"").decode(errors="replace") if change.before is None else ""
        for found in filter(None, (re.search(f.destroys, text) for f in fixers if f.destroys)):
            yield f"{change.path} has {found[0]}: check that no data is lost."
