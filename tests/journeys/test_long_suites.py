"""A log says that the suite is slow, so it is run whole only for the proof."""

import pytest

from fixit.core import events
from fixit.core.events import Purpose
from tests.support.model_server import block
from tests.support.project import FIX, RED, UNITTEST, unit_tests

LOG = """\
======================================================================
FAIL: test_add (test_calc.CalcTest.test_add)
----------------------------------------------------------------------
AssertionError: -1 != 5

----------------------------------------------------------------------
Ran 5 tests in 1800.123s

FAILED (failures=1, skipped=1)
"""
FAR = unit_tests("assert calc.double(1) == 2", "self.skipTest('needs a printer')")
CHOSEN_BY_SOURCE = """
import calc, unittest
class Sizes(unittest.TestCase): pass
for size in calc.SIZES:
    setattr(Sizes, f"test_{size}", lambda self: None)
"""
FILES = RED | {
    "src/calc.py": RED["src/calc.py"] + "\n\nSIZES = ['small', 'large']\nLIMIT = 3\n",
    "tests/test_far.py": FAR,
    "tests/test_limit.py": unit_tests("assert calc.LIMIT == 3"),
    "tests/test_sizes.py": CHOSEN_BY_SOURCE,
}


def whole_runs(result):
    runs = (each for each in result.story.all(events.Tested) if each.purpose is not Purpose.LISTING)
    return [run.purpose for run in runs if "test_far.T.test_0" in run.report.results]


def repair(make_project, replies, files=FILES):
    project = make_project(files, packages=())
    return project.repair(replies, "--log", "-", "--proposers", "model", *UNITTEST, stdin=LOG)


def test_only_the_proof_runs_the_whole_suite(make_project):
    result = repair(make_project, [FIX])
    assert result.ending == ("fixed", 0)
    assert whole_runs(result) == [Purpose.PROOF]


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("LIMIT = 3", "LIMIT = 4", "It breaks test_limit.T.test_0."),
        (
            "SIZES = ['small', 'large']",
            "SIZES = ['small']",
            "test_sizes.Sizes.test_large no longer",
        ),
    ],
)
def test_a_far_test_that_fails_or_vanishes_is_checked_on_the_base(make_project, old, new, reason):
    result = repair(make_project, [FIX + block("src/calc.py", old, new), FIX])
    assert result.verdicts == ["worse", "better"]
    assert reason in result.prompts[1]


def test_a_far_test_that_was_red_already_does_not_count_against_the_patch(make_project):
    files = FILES | {"tests/test_limit.py": unit_tests("assert calc.LIMIT == 4")}
    result = repair(make_project, [FIX, block("src/calc.py", "LIMIT = 3", "LIMIT = 4")], files)
    assert result.verdicts == ["better", "better"]
    assert result.json["failing_after"] == []


def test_a_far_test_that_skips_itself_when_alone_is_not_taken_for_skipped_before(make_project):
    needy = unit_tests(
        "calc.SEEN = calc.LIMIT", "if getattr(calc, 'SEEN', 0) != 3: self.skipTest('')"
    )
    harmful = FIX + block("src/calc.py", "LIMIT = 3", "LIMIT = 4")
    result = repair(make_project, [harmful, FIX], FILES | {"tests/test_limit.py": needy})
    assert result.verdicts == ["worse", "better"]
