import sys

import pytest

from fixit.core.checks import Category
from fixit.intake.log import parse_output
from tests.support.logs import output_of, places, write

PROJECT = {
    "test_cart.py": '''
        import json, unittest

        class CartTest(unittest.TestCase):
            def test_total(self):
                """Adds up."""
                print("Traceback (most recent call last):")
                self.assertEqual([1], [2])

            def test_chain(self):
                try:
                    {}["a"]
                except KeyError:
                    json.loads("{")

            def test_each(self):
                for n in (1, 2):
                    with self.subTest(n=n):
                        self.fail()

            def test_group(self):
                raise ExceptionGroup("both", [ValueError("one")])

        class TillTest(unittest.TestCase):
            @classmethod
            def setUpClass(cls):
                raise OSError("jammed")

            def test_opens(self): ...
    ''',
    "test_broken.py": "import os\nimport missing",
}


@pytest.mark.parametrize("options", ["", "-v", "-b --locals"])
def test_failures_keep_their_printed_names(tmp_path, options):
    command = (sys.executable, "-m", "unittest", *options.split())
    log = parse_output(output_of(write(tmp_path, PROJECT), *command))
    cart, broken = "test_cart.CartTest", "test_broken (unittest.loader._FailedTest.test_broken)"
    assert places(log) == {
        f"test_total ({cart}.test_total)": ("test_cart.py", 7, "AssertionError"),
        f"test_chain ({cart}.test_chain)": ("test_cart.py", 13, "JSONDecodeError"),
        f"test_each ({cart}.test_each) (n=1)": ("test_cart.py", 18, "AssertionError"),
        f"test_each ({cart}.test_each) (n=2)": ("test_cart.py", 18, "AssertionError"),
        f"test_group ({cart}.test_group)": ("test_cart.py", 21, "ExceptionGroup"),
        "setUpClass (test_cart.TillTest)": ("test_cart.py", 26, "OSError"),
        broken: ("test_broken.py", 2, "ModuleNotFoundError"),
    }
    assert {f.hides for f in log.failures} == {None, "test_broken", "test_cart.TillTest"}


def test_names_from_before_python_3_11_and_frames_of_the_standard_library():
    log = parse_output(
        f"{'=' * 70}\nFAIL: test_total (shop.tests.CartTest)\n{'-' * 70}\n"
        "Traceback (most recent call last):\n"
        '  File "/usr/lib/python3.8/unittest/mock.py", line 1325, in patched\n    return func()\n'
        '  File "/src/shop/tests.py", line 9, in test_total\n    assert total\n'
        f"AssertionError\n\n{'-' * 70}\nRan 1 test in 0.001s\n\nFAILED (failures=1)\n"
    )
    assert places(log) == {"test_total (shop.tests.CartTest)": ("tests.py", 9, "AssertionError")}
    assert log.failures[0].message == "AssertionError"


@pytest.mark.parametrize(
    ("source", "line", "error_type"),
    [("import json\njson.loads('{')", 2, "JSONDecodeError"), ("x = (", 1, "SyntaxError")],
)
def test_a_crash_is_a_build_failure_at_the_deepest_line_of_the_project(
    tmp_path, source, line, error_type
):
    log = parse_output(output_of(write(tmp_path, {"run.py": source}), sys.executable, "run.py"))
    assert log.category is Category.BUILD
    assert list(places(log).values()) == [("run.py", line, error_type)]
    assert log.failures[0].hides == ""
