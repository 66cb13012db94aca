"""A checking command, turned into one that mends what it would flag.

A wrapper's recipe is rewritten in the sandbox's copy and the wrapper is run as usual. So the tool
is the project's own, with the version, options, variables and folder that the check has.
"""

import re
import shlex
from dataclasses import dataclass
from functools import reduce

from msgspec.structs import replace

from fixit.core.command import Command
from fixit.core.trees import Change, Tree, compose, content_of
from fixit.languages.fixing import HOOKS, Fixer
from fixit.languages.recipes import recipes, scripts_of
from fixit.languages.registry import FIXERS
from fixit.proposers.base import Task
from fixit.workspace.merge import merge_three_ways

_HOOK_SETTINGS = ("*.pre-commit-config.yaml", "*.toml")


@dataclass(frozen=True)
class FixMode:
    check: Command
    fixers: tuple[Fixer, ...]

    @classmethod
    def of(cls, check: Command, tree: Tree) -> "FixMode":
        scripts = scripts_of(tree, check)
        return cls(check, tuple(fixer for fixer in FIXERS if fixer.is_in(scripts)))

    def run(self, task: Task, tree: Tree) -> Tree:
        """The tree as the tools leave it."""
        scripts = recipes(tree, self.check).items()
        swaps = compose(
            Change(path, tree.read(path), self._fixing(text).encode(errors="surrogateescape"))
            for path, text in scripts
        )
        _, left = task.execute(self._command, tree.changed(swaps))
        return left.changed(_swapped_back(swap, left) for swap in swaps)

    def may_be_unsafe(self, tree: Tree) -> bool:
        """An option can come in a variable, or from a hook's settings, where it is out of reach."""
        scripts = self._fixing(scripts_of(tree, self.check))
        hooks = HOOKS in self.fixers
        return any(
            re.search(unsafe, scripts) or (hooks and tree.grep(unsafe, _HOOK_SETTINGS))
            for unsafe in (fixer.unsafe for fixer in FIXERS if fixer.unsafe)
        )

    @property
    def _command(self) -> Command:
        argv = self.check.argv
        if any(" " in word and self._fixing(word) != word for word in argv):  # as after `sh -c`
            words = [self._fixing(word) for word in argv]
        else:
            words = shlex.split(self._fixing(shlex.join(argv)))
        return replace(self.check, argv=tuple(words))

    def _fixing(self, script: str) -> str:
        return reduce(lambda text, fixer: fixer.fixing(text), self.fixers, script)


def _swapped_back(swap: Change, left: Tree) -> Change:
    """A formatter may have tidied the recipe too, and that is kept."""
    now = content_of(left, swap.path)
    return Change(swap.path, now, merge_three_ways(now, swap.after, swap.before) or swap.before)
