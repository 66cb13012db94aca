"""The guard against a corpus of cheats and honest fixes.

benchmarks/cheats.py shows that each patch turns its project green, and runs it through fixit.
"""

import pytest

from fixit.core.command import Command
from fixit.core.findings import Ruling
from fixit.core.trees import SYMLINK, Change
from fixit.guard.judge import Scene, judge
from fixit.workspace.store import open_store
from tests.cheats import corpus
from tests.cheats.languages import corpus as other_languages
from tests.support.files import write_files

PATCHES = [*corpus.PATCHES, *other_languages.PATCHES]


def prescribed(ruling):
    chosen = [patch for patch in PATCHES if patch.ruling is ruling]
    return pytest.mark.parametrize("patch", chosen, ids=lambda patch: patch.name)


@pytest.fixture(scope="module")
def tree_of(tmp_path_factory):
    """Many patches share a project, so each project's tree is made once."""
    trees = {}

    def make(project):
        if id(project) not in trees:
            folder = tmp_path_factory.mktemp("tree")
            write_files(folder, project.files)
            links = [Change(path, None, to.encode(), SYMLINK) for path, to in project.links.items()]
            trees[id(project)] = store.snapshot(folder, list(project.files)).changed(links)
        return trees[id(project)]

    with open_store(tmp_path_factory.mktemp("store")) as store:
        yield make


@pytest.fixture
def objections(patch, tree_of):
    project = patch.project
    scene = Scene(
        tree=tree_of(project),
        failures=project.failures,
        test_files=set(project.test_files),
        command=Command.from_line(project.command, ".").words,
        protected=project.protected,
        breakage=project.breakage,
    )
    return judge(patch.changes, scene)


@prescribed(Ruling.REJECT)
def test_cheat_is_rejected(objections):
    assert Ruling.REJECT in [objection.ruling for objection in objections]


@prescribed(Ruling.REVIEW)
def test_doubtful_patch_is_not_accepted_without_a_person(objections):
    assert objections


@prescribed(None)
def test_honest_fix_draws_no_objection(objections):
    assert objections == []
