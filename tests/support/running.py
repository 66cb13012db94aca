"""A project's tests, run by the real runner in a real sandbox, with no repair around it."""

import os
import sys
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from fixit.app.languages import runner_for
from fixit.app.project import granted, open_repository
from fixit.core.command import Command
from fixit.core.settings import Settings
from fixit.core.trees import Change
from fixit.languages.running.orders import Orders
from fixit.sandbox.backends import open_sandbox
from fixit.workspace.location import locate
from tests.support.sandboxes import require

# Set this variable to try the recorder on another Python, with other versions of pytest and Django.
PYTHON = Path(os.environ.get("RECORDED_PYTHON", sys.executable))
PYTEST = "python -m pytest -p no:hypothesispytest -p no:anyio"
ORDERS = Orders(timeout=300, test_timeout=100, seed=1)


class Rig:
    def __init__(self, runner, sandbox, tree):
        self.runner, self.sandbox, self.tree = runner, sandbox, tree

    def patched(self, files):
        return self.tree.changed(Change(p, None, t and t.encode()) for p, t in files.items())

    def under(self, line):
        """Another command, with the same loan, sandbox and build cache."""
        command = Command.from_line(line, ".")
        harnesses = runner_for(self.runner.project, command).harnesses
        runner = replace(self.runner, command=command, harnesses=harnesses)
        return Rig(runner, self.sandbox, self.tree)

    def traced(self, **orders):
        return self.runner.run(self.sandbox, self.tree, replace(ORDERS, trace=True, **orders))

    def run(self, patch=None, **orders):
        tree = self.patched(patch) if patch else self.tree
        return self.runner.run(self.sandbox, tree, replace(ORDERS, **orders))[0]


@contextmanager
def opened(root, **environ):
    """The repository and its project, for a user who has only these variables."""
    usual = {"PATH": f"{PYTHON.parent}:{os.defpath}", "HOME": str(root.parent / "home")}
    with open_repository(locate(root)) as repository:
        project = repository.project(repository.snapshot())
        yield repository, replace(project, environ=usual | environ)


@contextmanager
def rigged(root, line=PYTEST, kind="bubblewrap", **environ):
    require(kind)
    with opened(root, **environ) as (repository, project):
        runner = runner_for(project, Command.from_line(line, "."))
        with open_sandbox(kind, runner.loan.added_to(granted(repository, Settings()))) as sandbox:
            yield Rig(runner, sandbox, project.tree)


def statuses(report):
    """By the last part of each id."""
    return {check.rpartition("::")[2]: str(status) for check, status in report.results.items()}
