"""A tool rewrites all the files that it can. Only those that a check complains of are kept."""

import re
from collections.abc import Sequence

from fixit.core.command import Command
from fixit.core.trees import Change, Tree
from fixit.proposers.base import Task
from fixit.workspace.store import changes_between

_SEPARATOR = re.compile(r"[\s:,'\"`()]+")


def flagged(task: Task, checks: Sequence[Command], work: Sequence[Change]) -> tuple[Change, ...]:
    """The changes to the files that the checks name. Some checks name none, and get them all."""
    told = "\n".join(f"{failure.file}\n{failure.message}" for failure in task.failures)
    chosen = _named(work, told)
    # A wrapper stops at its first failing tool, so the next one's complaints come only later.
    while len(chosen) < len(work):
        tree = task.tree.changed(chosen)
        if not (complaints := [text for c in checks for text in _complaints(task, c, tree)]):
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
    words = {re.sub(r"^(\.\.?/)+", "", word) for word in _SEPARATOR.split(output)}

    def is_named(path: str) -> bool:
        parts = _SEPARATOR.split(path)[-1].split("/")
        return any("/".join(parts[start:]) in words for start in range(len(parts)))

    return tuple(change for change in work if is_named(change.path))
