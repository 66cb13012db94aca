"""For a command that asks git what has changed: to git, the tree on trial is the commit in CI."""

import os
from collections.abc import Sequence
from pathlib import Path

from fixit.core.command import Command
from fixit.core.trees import Tree
from fixit.languages.fixing import CLEAN_TREE, HOOKS
from fixit.languages.project import Project
from fixit.languages.recipes import scripts_of
from fixit.languages.running.harness import Harness
from fixit.languages.running.loan import Loan
from fixit.languages.running.tools import cache_home
from fixit.sandbox.base import Sandbox

_SECONDS = 300
# The checkout's objects are lent read-only, so new ones go to another "common directory".
_STAGE = """set -e
common=$HOME/.committed
git init -q --bare "$common"
git -C "$common" config core.bare false
mkdir -p .git/objects "$common/info"
[ -f .git/HEAD ] || cp "$common/HEAD" .git/
for name in config packed-refs shallow; do [ ! -f .git/$name ] || cp .git/$name "$common/"; done
cp "$1/ignored" "$common/info/exclude"
echo "$PWD/.git/objects" >"$common/objects/info/alternates"
echo "$common" >.git/commondir
git read-tree --empty
git update-index --add -z --stdin <"$1/paths"
"""
_COMMIT = "git -c user.name=fixit -c user.email=fixit@localhost commit -qn --allow-empty -m trial"


class Committed(Harness):
    def __init__(self, project: Project, scripts: str) -> None:
        self._project, self._has_hooks = project, HOOKS.is_in(scripts)
        # Hooks look at what is staged, unless they are told to look at everything.
        self._script = _STAGE + (_COMMIT if CLEAN_TREE.is_in(scripts) else "")

    @property
    def loan(self) -> Loan:
        """With no network, pre-commit can use only the hooks that it has installed."""
        project = self._project
        hooks = Path(project.environ.get("PRE_COMMIT_HOME") or cache_home(project) / "pre-commit")
        if not (self._has_hooks and (hooks / "db.db").exists()):
            return Loan()
        return Loan((hooks,), env={"PRE_COMMIT_HOME": str(hooks)})

    def lay_out(self, sandbox: Sandbox, tree: Tree) -> None:
        ignored = "".join(f"/{path}\n" for path in self._project.ignored)
        lists = {"paths": "".join(f"{path}\0" for path in tree.entries), "ignored": ignored}
        sandbox.put({f"committed/{name}": os.fsencode(text) for name, text in lists.items()})
        argv = ["sh", "-c", self._script, "sh", str(sandbox.exchange / "committed")]
        sandbox.run(argv, timeout=_SECONDS)


def for_git(project: Project, command: Command) -> Sequence[Harness]:
    checks = (command, *command.checks)
    scripts = "\n".join(scripts_of(project.tree, check) for check in checks)
    asks_git = CLEAN_TREE.is_in(scripts) or HOOKS.is_in(scripts)
    return [Committed(project, scripts)] if asks_git else []
