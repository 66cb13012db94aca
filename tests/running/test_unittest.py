"""What the recorder makes of unittest's runner, and of Django's."""

import pytest

from fixit.core.coverage import span
from fixit.languages.running.orders import Selection
from tests.support.files import commit
from tests.support.running import rigged, statuses

EVERY_KIND = """\
import unittest

class Plain(unittest.TestCase):
    def test_fails(self):
        self.assertEqual(1, 2)

    def test_passes(self):
        self.assertEqual(1, 1)

    @unittest.skip("no")
    def test_skipped(self): pass

    @unittest.expectedFailure
    def test_expected(self): self.fail()

    @unittest.expectedFailure
    def test_unexpected(self): pass

    def test_subtests(self):
        for n in (1, 2, 3):
            with self.subTest(n=n):
                self.assertNotEqual(n, 2)

class Broken(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise KeyError("set-up")
    def test_hidden(self): pass

class Unwanted(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise unittest.SkipTest("no")
    def test_unwanted(self): pass
"""
FAILS, PASSES = "test_kinds.Plain.test_fails", "test_kinds.Plain.test_passes"
DJANGO = {
    "manage.py": "import os\nfrom django.core.management import execute_from_command_line\n"
    "os.environ['DJANGO_SETTINGS_MODULE'] = 'settings'\n"
    "if __name__ == '__main__':\n    execute_from_command_line()\n",
    "settings.py": "SECRET_KEY = 'x'\n",
    "test_shop.py": """\
from django.test import SimpleTestCase

class Cart(SimpleTestCase):
    def test_total(self):
        self.assertEqual(1, 2)

class Till(SimpleTestCase):
    def test_opens(self): pass
""",
}
TOTAL, OPENS = "test_shop.Cart.test_total", "test_shop.Till.test_opens"


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    root = tmp_path_factory.mktemp("unittest")
    commit(root, {"test_kinds.py": EVERY_KIND, "test_unloadable.py": "x = 1\nimport calk\n"})
    with rigged(root, "python -m unittest --failfast") as rig:
        yield rig


@pytest.fixture(scope="module")
def report(rig):
    return rig.run()


def test_each_kind_of_result_has_its_status(report):
    assert statuses(report) == {
        "setUpClass (test_kinds.Broken)": "failed",
        FAILS: "failed",
        PASSES: "passed",
        "test_kinds.Plain.test_skipped": "skipped",
        "test_kinds.Plain.test_expected": "skipped",
        "test_kinds.Plain.test_unexpected": "failed",
        "test_kinds.Plain.test_subtests": "failed",
        "test_kinds.Unwanted.test_unwanted": "skipped",
        "test_unloadable": "failed",
    }
    assert report.complete


def test_a_failure_has_its_place_and_message(report):
    failure = report.failures[FAILS]
    assert (failure.file, failure.line, failure.message) == ("test_kinds.py", 5, "1 != 2")
    assert report.failures["test_kinds.Plain.test_subtests"].message == "2 == 2"


def test_a_broken_class_hides_its_tests(report):
    assert report.failures["setUpClass (test_kinds.Broken)"].hides == "test_kinds.Broken."


def test_an_import_error_is_told_as_itself(report):
    failure = report.failures["test_unloadable"]
    assert (failure.hides, failure.error_type) == ("test_unloadable.", "ModuleNotFoundError")
    assert (failure.frames[-1].file, failure.frames[-1].line) == ("test_unloadable.py", 2)


def test_chosen_tests_run_in_the_order_given_each_with_its_own_lines(rig):
    report, coverage = rig.traced(selection=Selection((PASSES, FAILS)))
    assert list(report.results)[:2] == [PASSES, FAILS]
    assert coverage.failing[FAILS] == {"test_kinds.py": span(5, 5)}


@pytest.mark.parametrize("options", ["", "--parallel 2"])
def test_djangos_runner_is_heard(tmp_path, options):
    commit(tmp_path, DJANGO)
    with rigged(tmp_path, f"python manage.py test {options}") as rig:
        report, (chosen, coverage) = rig.run(), rig.traced(selection=Selection((TOTAL,)))
    assert (statuses(report), report.complete) == ({TOTAL: "failed", OPENS: "passed"}, True)
    assert (report.failures[TOTAL].line, report.failures[TOTAL].message) == (5, "1 != 2")
    assert list(chosen.results) == [TOTAL]
    assert coverage.failing[TOTAL] == {"test_shop.py": span(5, 5)}
