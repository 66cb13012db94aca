from pathlib import Path

import pytest

from fixit.core.checks import Failure, Report, Status
from fixit.repair.damage import chance_of_gap
from fixit.repair.explain import COMMAND, explained
from fixit.repair.logged import match_names
from fixit.repair.luck import Tally
from fixit.repair.progress import gets_further, is_resolved, regressions

TEST = Failure("test_a.py::t")
SOURCE = Failure("a.py", hides="a.py::")
MODULE = Failure("test_a.py", hides="test_a.py::")


def report(passed=(), failed=(), skipped=(), status=1):
    results = dict.fromkeys(passed, Status.PASSED) | dict.fromkeys(skipped, Status.SKIPPED)
    failures = {failure.name: failure for failure in failed}
    return Report(results | dict.fromkeys(failures, Status.FAILED), failures, status, True)


def linted(*lines):
    return explained(
        Report({}, {}, 1, False, output="".join(f"{line}\n" for line in lines)), Path("/r"), "."
    )


@pytest.mark.parametrize(
    ("failure", "after", "expected"),
    [
        (TEST, report(passed=["test_a.py::t"]), True),
        (TEST, report(skipped=["test_a.py::t"], status=0), False),
        (TEST, report(passed=["test_a.py::other"], status=0), False),
        (MODULE, report(failed=[TEST]), True),
        (SOURCE, report(passed=["b.py::t"], status=0), True),
        (SOURCE, report(failed=[Failure(COMMAND, hides="")]), False),
        (MODULE, report(passed=["b.py::t"], status=0), False),
        (MODULE, report(skipped=["test_a.py::t"], status=0), False),
        (MODULE, report(failed=[Failure(COMMAND, hides="")]), False),
    ],
)
def test_only_a_check_that_ran_is_resolved(failure, after, expected):
    assert is_resolved(failure, after) is expected


def test_equal_counts_do_not_hide_a_swap():
    before = report(passed=["b.py::t"], failed=[TEST])
    assert regressions(before, report(["test_a.py::t"], [Failure("b.py::t")])) == ["b.py::t"]


def test_vanished_skipped_and_unloadable_tests_are_regressions():
    before = report(passed=["test_a.py::t", "b.py::t", "c.py::t"])
    after = report(failed=[MODULE], skipped=["b.py::t"])
    assert regressions(before, after) == ["test_a.py", "b.py::t", "c.py::t", "test_a.py::t"]


def test_failures_that_a_load_error_hid_are_no_regression():
    assert regressions(report(failed=[MODULE]), report(failed=[TEST])) == []


def test_parameters_whose_ids_change_in_every_run_are_no_regression():
    before = report(passed=["test_a.py::t[12:00]", "test_a.py::t[x]"])
    assert regressions(before, report(["test_a.py::t[12:01]", "test_a.py::t[x]"])) == []
    assert regressions(before, report(["test_a.py::t[x]"])) == ["test_a.py::t[12:00]"]


def test_one_lint_finding_for_another_is_a_regression():
    before = linted("a.py:1:1: F401 'os' imported but unused")
    after = linted("a.py:9:1: F821 undefined name 'x'")
    assert regressions(before, after) == list(after.failures) != []


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ((3, "AssertionError"), (4, "AssertionError"), True),
        ((3, "KeyError"), (3, "AssertionError"), True),
        ((3, "AssertionError"), (3, "KeyError"), False),
        ((3, "AssertionError"), (2, "AssertionError"), False),
    ],
)
def test_getting_further(before, after, expected):
    assert gets_further(Failure("t", "f", *before), Failure("t", "f", *after)) is expected


def test_the_chance_of_a_gap_is_fishers():
    assert chance_of_gap(Tally(6, 0), Tally(0, 6)) == pytest.approx(1 / 924)
    assert chance_of_gap(Tally(3, 1), Tally(1, 3)) == pytest.approx(17 / 70)


@pytest.mark.parametrize(
    ("name", "check"),
    [
        ("tests/test_a.py::T::test_x[a b-1]", "api/tests/test_a.py::T::test_x[a b-1]"),
        ("tests.test_a.T.test_x[1.5]", "tests/test_a.py::T::test_x[1.5]"),
        ("T.test_x", "tests/test_a.py::T::test_x @py312"),
        ("test_x (tests.test_a.T)", "tests.test_a.T.test_x"),
        ("test_x (tests.test_a.T.test_x) (n=1)", "tests/test_a.py::T::test_x"),
        ("tests/test_a.py", "tests/test_a.py"),
        ("test_a.py", "test_a.py"),
        ("tests.test_a", "tests/test_a.py"),
        ("test_a (unittest.loader._FailedTest.test_a)", "test_a"),
        ("shop.CalcTest.sums(int, int)[2]", "shop.CalcTest::sums[2]"),
        ("a.test.js::dates takes 2027-01-04T16:19:27.201Z", "a.test.js::dates::takes * (2)"),
        ("dates 1799079567202 is late", "a.test.js::dates::* is late"),
        ("adds(shop.CalcTest)", "shop.CalcTest::adds"),
        ("adds[0](shop.CalcTest)", "shop.CalcTest::adds[0]"),
        ("CalcTest > Halves > halves()", "shop.CalcTest$Halves::halves"),
    ],
)
def test_a_logs_name_finds_its_check_and_no_other(name, check):
    others = ["tests/test_b.py::U::test_x", "tests/test_a.py::T::test_x[other]", "test_b.py"]
    others += ["a.test.js::dates::takes * and more", "a.test.js::dates::* is early"]
    assert match_names([name], [*others, check]) == {name: [check]}


def test_a_crash_of_the_command_is_placed_in_the_tree():
    stack = ["TypeError: no", "    at add (/r/lib/a.js:2:3)", "    at run (/r/check.js:7:1)"]
    crash = linted("/r/lib/a.js:2", "  a.b", "  ^", "", *stack).failures[COMMAND]
    assert (crash.file, [f.file for f in crash.frames]) == ("lib/a.js", ["check.js", "lib/a.js"])
