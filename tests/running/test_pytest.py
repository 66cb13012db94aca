"""What the recorder makes of a pytest run."""

import pytest

from fixit.core.coverage import span
from fixit.languages.running.orders import Selection
from tests.support.files import commit
from tests.support.running import PYTEST, rigged, statuses

CALC = '''\
def half(n):
    """
    >>> half(4)
    3
    """
    if n < 0:
        raise ValueError("negative")
    return n // 2
'''
EVERY_KIND = """\
import subprocess, sys, unittest
import pytest
import calc

def test_passes():
    assert calc.half(4) == 2

def test_raises():
    n = -2
    calc.half(n)

@pytest.mark.skip
def test_skipped(): pass

@pytest.mark.xfail
def test_xfail(): assert False

@pytest.mark.xfail
def test_xpass(): pass

@pytest.mark.xfail(strict=True)
def test_strict_xpass(): pass

@pytest.fixture
def broken(): raise KeyError("set-up")

@pytest.fixture
def untidy():
    yield
    raise OSError("tear-down")

def test_set_up(broken): pass
def test_tear_down(untidy): pass
def test_no_fixture(absent): pass

@pytest.mark.parametrize("text", ["a::b", "é #2"])
def test_each(text): assert text == "a::b"

class Sub(unittest.TestCase):
    def test_subtests(self):
        for n in (1, 2, 3):
            with self.subTest(n=n):
                self.assertNotEqual(n, 2)

    def test_one_subtest_skips(self):
        with self.subTest():
            self.skipTest("not this one")
        self.assertTrue(calc.half(2))
"""
FILES = {"calc.py": CALC, "test_kinds.py": EVERY_KIND, "test_unloadable.py": "import calk\n"}
EXPECTED = {
    "test_unloadable.py": "failed",
    "calc.half": "failed",
    "test_passes": "passed",
    "test_raises": "failed",
    "test_skipped": "skipped",
    "test_xfail": "skipped",
    "test_xpass": "passed",
    "test_strict_xpass": "failed",
    "test_set_up": "failed",
    "test_tear_down": "failed",
    "test_no_fixture": "failed",
    "b]": "passed",
    "test_each[\\xe9 #2]": "failed",
    "test_subtests": "failed",
    "test_one_subtest_skips": "passed",
}
PASSES, RAISES = "test_kinds.py::test_passes", "test_kinds.py::test_raises"


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    root = tmp_path_factory.mktemp("pytest")
    commit(root, FILES)
    with rigged(root, f"{PYTEST} --doctest-modules") as rig:
        yield rig


@pytest.fixture(scope="module")
def report(rig):
    return rig.traced()[0]


def only(source, options=""):
    """A patch that leaves one module of tests."""
    others = {"test_unloadable.py": None, "calc.py": CALC.replace("    3\n", "    2\n")}
    return others | {"test_kinds.py": source, "pytest.ini": f"[pytest]\naddopts = {options}\n"}


def test_each_kind_of_result_has_its_status(report):
    assert statuses(report) == EXPECTED
    assert (report.complete, report.exit_status) == (True, 1)


def test_a_failure_has_its_line_stack_and_values(report):
    failure = report.failures[RAISES]
    assert (failure.file, failure.line) == ("test_kinds.py", 10)
    assert (failure.error_type, failure.message) == ("ValueError", "negative")
    assert [(f.file, f.line, f.function, f.values) for f in failure.frames] == [
        ("test_kinds.py", 10, "test_raises", {"n": "-2"}),
        ("calc.py", 7, "half", {"n": "-2"}),
    ]


@pytest.mark.parametrize(
    ("check", "told"),
    [
        ("calc.py::calc.half", "half(4) gave 2, not 3\n"),
        ("test_kinds.py::test_strict_xpass", "XPASS(strict)"),
        ("test_kinds.py::test_set_up", "set-up"),
        ("test_kinds.py::test_tear_down", "tear-down"),
        ("test_kinds.py::test_no_fixture", "fixture 'absent' not found"),
        ("test_kinds.py::Sub::test_subtests", "2 == 2"),
        ("test_unloadable.py", "No module named 'calk'"),
    ],
)
def test_a_failure_says_what_went_wrong(report, check, told):
    assert told in report.failures[check].message


def test_a_module_that_cannot_be_imported_hides_its_tests(report):
    assert report.failures["test_unloadable.py"].hides == "test_unloadable.py::"


def test_xdist_gives_the_same_results(rig, report):
    shared = rig.run({"pytest.ini": "[pytest]\naddopts = -n 2\n"})
    assert (shared.results, shared.complete) == (report.results, True)
    assert shared.failures[RAISES].frames[-1].function == "half"
    assert "calk" in shared.failures["test_unloadable.py"].message


def test_chosen_tests_run_in_the_order_given_each_with_its_own_lines(rig):
    report, coverage = rig.traced(selection=Selection((RAISES, PASSES)))
    assert list(report.results) == [RAISES, PASSES]
    assert coverage.failing[RAISES] == {"calc.py": span(6, 7), "test_kinds.py": span(9, 10)}
    assert coverage.passing[PASSES] == {"calc.py": span(6, 6)}


def test_a_coverage_threshold_judges_the_whole_suite_only(rig):
    patch = only("import calc\ndef test_passes(): pass\n", "--cov=calc --cov-fail-under=99")
    whole, part = rig.run(patch), rig.run(patch, selection=Selection((PASSES,)))
    assert (whole.exit_status, whole.failed, part.exit_status) == (1, set(), 0)


@pytest.mark.parametrize("ending", ["os._exit(0)", "os.abort()"])
def test_a_process_that_dies_fails_its_test_and_proves_nothing(rig, ending):
    report = rig.run(only(f"import os\ndef test_dies(): {ending}\ndef test_later(): pass\n"))
    assert statuses(report) == {"calc.half": "passed", "test_dies": "failed"}
    assert report.failures["test_kinds.py::test_dies"].error_type == "Crash"
    assert not report.complete


def test_a_pytest_that_a_test_starts_is_not_the_projects(rig):
    source = """\
import subprocess, sys, pytest
INNER = ["-p", "no:hypothesispytest", "inner.py"]
def test_in_a_child(): assert subprocess.call([sys.executable, "-m", "pytest", *INNER]) == 1
def test_in_process(): assert pytest.main(INNER) == 1
"""
    patch = only(source, "--ignore=inner.py") | {"inner.py": "def test_inner(): assert False\n"}
    chosen = Selection(prefixes=("test_kinds.py::",))
    report = rig.run(patch, selection=chosen)
    assert statuses(report) == {"test_in_a_child": "passed", "test_in_process": "passed"}


def test_a_case_whose_id_depends_on_the_hash_seed_can_be_run_again(rig):
    source = """\
import pytest
@pytest.mark.parametrize("name, value", [(name, []) for name in set("abcdef")])
def test_each(name, value): pass
"""
    cases = tuple(check for check in rig.run(only(source)).results if "[" in check)
    assert tuple(rig.run(only(source), selection=Selection(cases), seed=2).results) == cases


def test_two_runs_of_one_test_get_two_ids(tmp_path):
    commit(tmp_path, {"test_a.py": "import os\ndef test_a(): assert os.environ['N'] == '1'\n"})
    with rigged(tmp_path, f"N=1 {PYTEST} && N=2 {PYTEST}") as rig:
        assert statuses(rig.run()) == {"test_a": "passed", "test_a #2": "failed"}


TALKATIVE = """\
import logging, subprocess, sys

def test_logs():
    password = "open sesame"
    logging.error("the handler crashed")
    assert [500] == [200]

def test_starts_a_program():
    subprocess.run([sys.executable, "-c", "exit('no such flag')"], capture_output=True, check=True)
"""


def test_a_failure_has_what_was_logged_but_no_secret_value_or_advice_on_options(tmp_path):
    commit(tmp_path / "repo", {"test_a.py": TALKATIVE})
    with rigged(tmp_path / "repo") as rig:
        logs, starts = rig.traced()[0].failures.values()
    assert (logs.logged.endswith("the handler crashed"), starts.logged) == (True, "no such flag")
    assert logs.frames[0].values == {"password": "<hidden>"}
    assert logs.message.endswith("500 != 200")


MOCKING = """\
import subprocess, sys
from unittest import mock
import pytest

@pytest.fixture(scope="module", autouse=True)
def everything_exists():
    with mock.patch("os.path.exists", return_value=True):
        yield

def test_mock_for_stderr():
    raise subprocess.CalledProcessError(1, "git", stderr=mock.Mock())

def test_program_with_no_folder_and_no_open():
    code = "import os; os.mkdir('d'); os.chdir('d'); os.rmdir('../d'); __builtins__.open = None; "
    code += "exec(compile('1', 'template', 'exec'))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).stderr == b""
"""


def test_tracing_is_not_upset_by_what_tests_mock(tmp_path):
    commit(tmp_path / "repo", {"test_a.py": MOCKING})
    with rigged(tmp_path / "repo") as rig:
        report, _ = rig.traced(selection=Selection(prefixes=("test_a.py::",)))
    assert [failure.error_type for failure in report.failures.values()] == ["CalledProcessError"]
    assert len(report.passed) == 1


def test_a_probe_can_run_the_tests(tmp_path):
    commit(tmp_path / "repo", {"test_a.py": "def test_a(): pass\n"})
    with rigged(tmp_path / "repo") as rig:
        code = "import pytest; pytest.main(['-p', 'no:hypothesispytest', '-p', 'no:anyio'])"
        assert "1 passed" in rig.runner.probe(rig.sandbox, rig.tree, code, 60).output


def test_lines_that_a_program_runs_count_for_the_test_that_started_it(tmp_path):
    tests = """\
import subprocess, sys

def test_program():
    code = "import sys, calc; assert 'threading' not in sys.modules; calc.half(-1)"
    subprocess.run([sys.executable, "-c", code], check=True)

def test_next():
    assert False
"""
    commit(tmp_path / "repo", {"calc.py": CALC, "test_a.py": tests})
    with rigged(tmp_path / "repo") as rig:
        ran = rig.traced(selection=Selection(prefixes=("test_a.py::",)))[1].failing
    assert ran["test_a.py::test_program"]["calc.py"] >> 2 << 2 == span(6, 7)
    assert "calc.py" not in ran["test_a.py::test_next"]
