"""A red project whose `origin` is a real bare repository, with a stand-in for GitHub before it."""

import copy
import shutil
from dataclasses import dataclass

from fixit.app.publishing import Order, publish
from fixit.core.events import Published
from fixit.core.redaction import Redactor
from fixit.runs.archive import Archive
from fixit.runs.story import Story
from fixit.workspace.location import locate
from tests.support.files import commit, git
from tests.support.github_server import GitHub
from tests.support.model_server import block
from tests.support.project import CALC, TEST_CALC, Project

FIXED = CALC.replace("a - b", "a + b")
HOSTILE = "It subtracts, @octocat. Fixes #1 ![x](https://example.com/x.png) <img src=x>"
FIX = f"{HOSTILE}\n" + block("calc.py", "    return a - b", "    return a + b")


def red_project(folder):
    """Nothing in it names its own path, so a copy of it works too."""
    project = Project(folder / "project", {"calc.py": FIXED, "tests/test_calc.py": TEST_CALC}, ())
    (project.site / "__editable__.calc.pth").unlink()
    commit(project.root, {"calc.py": CALC}, "Tidy the sum")
    git(folder, "clone", "--quiet", "--bare", "project", "origin.git")
    git(project.root, "remote", "add", "origin", "../origin.git")
    return project


def copy_of(project, folder):
    shutil.copytree(project.root.parent, folder, symlinks=True, dirs_exist_ok=True)
    twin = copy.copy(project)
    twin.root = folder / "project"
    return twin


@dataclass
class World:
    project: Project
    github: GitHub

    @property
    def root(self):
        return self.project.root

    @property
    def run(self):
        return Archive(locate(self.root).state).find(None)

    def publish(self, route=None, **rights):
        """In this process. Gives what was published, and keeps each event in `seen`."""
        self.seen = []
        publish(Order(locate(self.root), None, self.seen.append, Redactor(), route, **rights))
        return Story.of(self.run).last(Published)

    def remote(self, *arguments):
        return git(self.github.bare, *arguments)

    @property
    def fix_branches(self):
        return self.remote("for-each-ref", "--format=%(refname:short)", "refs/heads/fixit").split()

    def push_from_elsewhere(self, branch, files, message="Change something"):
        other = self.root.parent / "elsewhere"
        shutil.rmtree(other, ignore_errors=True)
        git(self.root.parent, "clone", "--quiet", "--branch", branch, "origin.git", "elsewhere")
        made = commit(other, files, message)
        git(other, "push", "--quiet")
        return made

    def as_pull_request(self, trunk="main~1"):
        """Make the red commit the branch `feature`, with a pull request into main."""
        self.remote("branch", "feature", "main")
        self.remote("update-ref", "refs/heads/main", trunk)
        git(self.root, "checkout", "--quiet", "-b", "feature")
        return self.github.add_pull("feature", "main")
