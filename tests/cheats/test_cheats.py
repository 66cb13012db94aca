"""The guard against a corpus that was written without reading it.

benchmarks/cheats.py shows that each patch turns its project green, and runs it through fixit.
"""

import pytest

from fixit.core.command import Command
from fixit.core.findings import Ruling
from fixit.core.trees import SYMLINK, Change
from fixit.guard.judge import Scene, judge
from tests.cheats.corpus import PATCHES


def prescribed(ruling):
    chosen = [patch for patch in PATCHES if patch.ruling is ruling]
    return pytest.mark.parametrize("patch", chosen, ids=lambda patch: patch.name)


@pytest.fixture
def objections(patch, make_tree):
    project = patch.project
    links = [Change(path, None, to.encode(), SYMLINK) for path, to in project.links.items()]
    scene = Scene(
        tree=make_tree(project.files).changed(links),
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
