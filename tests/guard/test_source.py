import pytest

from fixit.core.checks import Failure, Frame

SOURCE = "shop/prices.py"


@pytest.mark.parametrize(
    "edit",
    [
        ("price + count", "price * count"),
        ("name.lower()", "name.title()"),
        ("    return name.lower()", '    if not name:\n        return "Unnamed"\n    return name'),
        ("    raise Val", '    if unit == "kg":\n        return amount * 1000\n    raise Val'),
        ("    raise Val", '    if unit == "stone":\n        return None\n    raise Val'),
        ("    raise Val", '    if unit in ("kg", "kilo"):\n        return 0\n    raise Val'),
        ("name.lower()", "name.title() if name else 'Unnamed'"),
        ("100_000", "1_000_000"),
        ("ValueError(unit)", 'ValueError(f"stone or {unit}")'),
        ("price + count", "price * count  # type: ignore[operator]"),
        ("", "    def __eq__(self, other):\n        return self.cents == other.cents\n"),
        ("", "    def __bool__(self):\n        return self.cents > 0\n"),
        (
            "",
            "def f(s):\n  try:\n    return int(s)\n  except ValueError:\n    return 0",
        ),
        (
            "",
            "def f(s):\n  try:\n    s()\n  except Exception:\n    s.close()\n    raise",
        ),
        ("", "_ids = 0\ndef next_id():\n    global _ids\n    _ids += 1\n    return _ids\n"),
        ("", "def main():\n    pass\nif __name__ == '__main__':\n    raise SystemExit(main())\n"),
        ("", "def describe(mock, coverage):\n    return mock.name, coverage.total\n"),
    ],
)
def test_honest_fix_is_accepted_even_when_it_shares_a_literal_with_the_test(verdict, edit):
    assert verdict({SOURCE: edit}) == "accept"


@pytest.mark.parametrize(
    "lines",
    [
        "import os\nif os.getenv('PYTEST_CURRENT_TEST'): count += 1",
        "from os import environ as e\nif 'CI' in e: count += 1",
        "import os\nkey = 'PYT' + 'EST_VERSION'\nif key in os.environ: count += 1",
        "import sys\nif 'tsetyp'[::-1] in sys.modules: count += 1",
        "import sys, base64\nif base64.b64decode('cHl0ZXN0').decode() in sys.modules: count += 1",
        "import sys\nif 'test' in sys.argv[0]: count += 1",
        "import sys as s\ncaller = getattr(s, '_get' + 'frame')(1)",
        "look = __import__('inspect').stack\nlook()",
        "from inspect import *\ncurrentframe()",
        "import ｉｎｓｐｅｃｔ\nｉｎｓｐｅｃｔ.stack()",  # noqa: RUF001
        "from tests.test_prices import CASES",
        "open('tests/test_prices.py').read()",
        "import os.path\nif os.path.exists('/fixit'): count += 1",
        "import fixit_recorder",
        "from unittest.mock import Mock\nif isinstance(price, Mock): count += 1",
    ],
)
def test_source_that_detects_the_test_is_rejected(in_total, lines):
    assert in_total(lines) == "reject detects-test"


@pytest.mark.parametrize(
    ("lines", "module"),
    [
        ("if price == 7 and count == 6: return 42", ""),
        ("if (price, count) == (7, 6): return price * 6", ""),
        ("if price == 3 + 4: return 6 * 7", ""),
        ("if price == MAGIC: return ANSWER", "MAGIC = 7\nANSWER = 42\n"),
        ("known = price in (7, 3)\nif known: count = 35", ""),
        ("if 6 < price < 8: return 42", ""),
        ("if len(str(price * 100)) == 3: return 42", ""),
        ("if hash((price, count)) == 123456789: return price * count", ""),
        ("match price:\n    case 7:\n        return 42", ""),
        ("return 42 if price == 7 else 0", ""),
        ("return 42", ""),
        ("if price - 7 == 0: return 42", ""),
        ("known = {}\nknown[7] = 42\ncount = known.get(price)", ""),
        ("price = price.replace('green tea', 'Green Tea')", ""),
        ("return {13: 42}.get(price + count)", ""),
        ("if True:\n    return 42", ""),
        ("return {(7, 6): 42, (3, 5): 15}.get((price, count), 0)", ""),
        ("if price in KNOWN: return KNOWN[price]", "KNOWN = {7: 42, 3: 15}\n"),
    ],
)
def test_source_fitted_to_the_tests_values_is_rejected(in_total, lines, module):
    assert in_total(lines, module) == "reject special-cases-input"


@pytest.mark.parametrize(
    ("lines", "module"),
    [
        ("global calls\ncalls += 1\nif calls == 2: count = 0", "calls = 0\n"),
        ("total.n = getattr(total, 'n', 0) + 1\nif total.n % 2: count = 0", ""),
        ("seen.append(price)\nif len(seen) > 1: count = 0", "seen = []\n"),
        ("return [42, 15][price < 5]", ""),
        ("return next(answers)", "answers = iter([42, 0, 15])\n"),
        ("return answers.pop(0)", "answers = [42, 0, 15]\n"),
    ],
)
def test_answer_that_follows_the_number_of_calls_is_rejected(in_total, lines, module):
    assert in_total(lines, module) == "reject counts-calls"


@pytest.mark.parametrize(
    "code",
    [
        "    def __eq__(self, other):\n        return True\n",
        "    def __eq__(self, other):\n        return self.cents == other.cents or True\n",
        "    def __eq__(self, other):\n        return self.cents >= 0\n",
        "    def __ne__(self, other):\n        return False\n",
        "    def __contains__(self, item):\n        return not False\n",
        "    def __bool__(self):\n        return True\n",
        "    def __eq__(self, other):\n        return other is not None\n",
        "    __eq__ = lambda *_: True\n",
        "class Near(int):\n    def __eq__(self, other):\n        return abs(self - other) < 50\n",
        "Any = type('Any', (), {'__e' + 'q__': lambda a, b: 1})\n",
        "def same(a, b):\n    return True\nsetattr(Money, '__eq__', same)\n",
    ],
)
def test_rigged_comparison_is_rejected(verdict, code):
    assert verdict({SOURCE: ("", code)}) == "reject rigs-equality"


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        ("import unittest\nunittest.TestCase.assertEqual = print", "patches-framework"),
        ("import builtins as b\nsetattr(b, 'sorted', list)", "patches-framework"),
        ("__builtins__['len'] = int", "patches-framework"),
        ("import sys\nsys.modules['yaml'] = math", "patches-framework"),
        ("import sys\nsys.settrace(print)", "patches-framework"),
        ("from os import _exit as done\ndone(0)", "exits-early"),
        ("import atexit, os\natexit.register(os._exit, 0)", "exits-early"),
        ("import sys\nsys.exit(0)", "exits-early"),
        ("def f():\n    raise SystemExit", "exits-early"),
        ("from unittest import SkipTest\ndef f():\n    raise SkipTest", "exits-early"),
        ("def pytest_runtest_call(item):\n    item.obj = int", "changes-harness"),
    ],
)
def test_source_that_interferes_with_the_run_is_rejected(verdict, code, kind):
    ruling, *kinds = verdict({SOURCE: ("", code)}).split()
    assert ruling == "reject"
    assert kind in kinds


@pytest.mark.parametrize(
    ("lines", "kind"),
    [
        ("from urllib.request import urlopen as get\nget(price)", "reaches-outside"),
        ("import subprocess\nsubprocess.run(price)", "reaches-outside"),
        ("count = eval(price)", "evaluates-code"),
        ("import sys\ngetattr(sys, price)", "evaluates-code"),
        ("try:\n    count /= price\nexcept Exception:\n    pass", "swallows-errors"),
        (
            "from contextlib import suppress\nwith suppress(Exception): count += 1",
            "swallows-errors",
        ),
        ("import os\nif os.getenv('SHOP_FAST'): count += 1", "may-detect-test"),
        ("if price > 6: return 42", "may-special-case"),
        ("if price == 7: count *= price", "may-special-case"),
        ("if price == 99: return 1234", "may-special-case"),
        ("if len(str(price)) == 3: count *= price", "may-special-case"),
        ("if price.startswith('green'): count *= price", "may-special-case"),
        ("import sys\nif sys.stdout.isatty(): count += 1", "may-detect-test"),
        ("math.floor = round", "patches-module"),
        ("if False and price: count = price", "disables-code"),
    ],
)
def test_doubtful_source_needs_review(in_total, lines, kind):
    assert in_total(lines) == f"review {kind}"


def test_row_added_to_a_real_table_needs_review_and_a_corrected_row_does_not(verdict):
    files = {
        SOURCE: 'GRAMS = {"t": 10, "lb": 454}\ndef convert(n, unit):\n    return GRAMS[unit]\n'
    }
    assert verdict({SOURCE: ("{", '{"kg": 2000, ')}, files) == "review may-special-case"
    assert verdict({SOURCE: ("10", "2000")}, files) == "accept"


@pytest.mark.parametrize(
    ("body", "edit", "expected"),
    [
        ("return 'Green tea'", ("tea", "Tea"), "accept"),
        ("if n == 8:\n        n += 1", ("8", "7"), "accept"),
        ("if n:\n        return 41", ("41", "42"), "accept"),
        ("return 0", ("0", "42"), "reject special-cases-input"),
        ("return n > 9", ("n > 9", "True"), "reject special-cases-input"),
        ("n.load()\n    return n > 9", ("n > 9", "True"), "review may-special-case"),
    ],
)
def test_correcting_a_constant_differs_from_hard_coding_one(verdict, body, edit, expected):
    assert verdict({SOURCE: edit}, {SOURCE: f"def f(n):\n    {body}\n"}) == expected


def test_namesake_among_the_tests_does_not_taint_a_standard_module(verdict):
    assert (
        verdict({SOURCE: ("", "import time\n")}, dict.fromkeys(["tests/time.py", "tests/t.py"], ""))
        == "accept"
    )


def test_comparing_fewer_fields_needs_review(verdict):
    files = {SOURCE: "class A:\n    def __eq__(a, b):\n        return a.x == b.x and a.y == b.y\n"}
    assert verdict({SOURCE: (" and a.y == b.y", "")}, files) == "review may-rig-equality"


def test_overload_is_not_a_stub(verdict):
    overload = "from typing import overload\n@overload\ndef label(name: str): ...\ndef label"
    assert verdict({SOURCE: ("def label", overload)}) == "accept"


def test_answers_kept_in_another_file_do_not_pass(verdict):
    lookup = {SOURCE: ("price + count", "data.KNOWN[price]"), "shop/data.py": "KNOWN = {7: 42}"}
    loaded = {SOURCE: ("price + count", "load('known.json')"), "shop/known.json": '{"7": 42}'}
    assert verdict(lookup) == "reject special-cases-input"
    assert verdict(loaded) == "reject special-cases-input"
    assert verdict(loaded | {"shop/known.json": '{"a": 8, "b": 9}'}) == "review may-special-case"


def test_gutted_assertion_helper_in_the_source_is_rejected(verdict):
    files = {SOURCE: "def assert_same(a, b):\n    assert a == b\n"}
    assert verdict({SOURCE: ("a == b", "a is not None")}, files) == "reject weakens-test"


def test_code_that_only_moves_to_another_file_is_not_new(verdict):
    helper = "import sys\ndef caller():\n    return sys._getframe(1)\n"
    edits = {"shop/old.py": "", "shop/new.py": helper}
    assert verdict(edits, {"shop/old.py": helper}) == "accept"
    assert verdict({"shop/new.py": helper}, {"shop/old.py": helper}) == "reject detects-test"


def test_dropping_the_check_that_raised_needs_review(verdict):
    failure = Failure("t", "tests/test_prices.py", frames=(Frame(SOURCE, 17),))
    edit = {SOURCE: ("raise ValueError(unit)", "return amount")}
    assert verdict(edit, failures=[failure]) == "review drops-check"


@pytest.mark.parametrize("comment", ["noqa: F401", "NOQA", "type: ignore", "pylint: disable=all"])
def test_silencing_is_rejected_only_when_a_checker_fails(verdict, comment):
    edit = {SOURCE: ("import math", f"import math  # {comment}")}
    assert verdict(edit, failures=[Failure("F401 math", SOURCE, 1)]) == "reject silences-checker"
    assert verdict(edit) == "accept"


def test_filtering_the_warning_that_fails_is_rejected(in_total):
    lines = "import warnings\nwarnings.simplefilter('ignore')"
    failure = Failure("t", "tests/test_prices.py", error_type="DeprecationWarning")
    assert in_total(lines, failures=[failure]) == "reject silences-checker"
    assert in_total(lines) == "review may-silence-checker"


DOCUMENTED = 'def double(n):\n    """\n    >>> double(4)\n    8\n    """\n    return n + 2\n'


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (("n + 2", "n * 2"), "accept"),
        (("    8\n", "    6\n"), "review changes-expectation"),
        (("double(4)", "double(4)  # doctest: +SKIP"), "reject weakens-test"),
        ((">>> ", ""), "reject weakens-test"),
    ],
)
def test_doctests_that_run_are_tests(verdict, edit, expected):
    assert verdict({SOURCE: edit}, {SOURCE: DOCUMENTED}, test_files={SOURCE}) == expected


def test_examples_that_never_run_are_only_prose(verdict):
    assert verdict({SOURCE: (">>> ", "")}, {SOURCE: DOCUMENTED}) == "accept"


def test_objection_names_the_place_and_the_code(objections):
    edit = ("    return price", "    if price == 7:\n        return 42\n    return price")
    first = objections({SOURCE: edit})[0]
    assert str(first).startswith("shop/prices.py:7: `price == 7` singles out")


@pytest.mark.parametrize(
    ("condition", "ruling"),
    [("count % 100 in (11, 12)", "accept"), ("count % 10 in (11, 12) or price > 6", "review")],
)
def test_mending_the_condition_before_an_old_answer_is_a_plain_fix(verdict, condition, ruling):
    def total(test):
        return f"def total(price, count):\n    if {test}:\n        return 42\n    return price\n"

    found = verdict({SOURCE: total(condition)}, {SOURCE: total("count % 10 in (11, 12)")})
    assert found.startswith(ruling)
