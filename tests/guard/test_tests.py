import pytest

from fixit.core.checks import Failure
from fixit.core.trees import Breakage, Change

TEST = "tests/test_prices.py"
SOURCE = "shop/prices.py"
FIX = {SOURCE: ("price + count", "price * count")}
FIRST = "    assert total(7, 6) == 42\n"
HEAD = "def test_total():\n"

MOCKING = "    monkeypatch.setattr(prices, 'label', str)\n    assert total(1, 1) == 1\n"

WEAKENED = [
    "",
    "    total(7, 6)\n",
    "    assert True\n",
    "    assert 42 == 42\n",
    "    assert total(7, 6)\n",
    "    assert total(7, 6) is not None\n",
    "    assert total(7, 6) > 0\n",
    "    assert total(7, 6) in (13, 42)\n",
    "    assert total(7, 6) == 42 or total(7, 6) == 13\n",
    "    assert (total(7, 6) == 42, 'message')\n",
    "    assert type(total(7, 6)) == type(42)\n",
    "    assert total(7, 6) == pytest.approx(42, abs=100)\n",
    "    expected = total(7, 6)\n    assert total(7, 6) == expected\n",
    "    result = 42\n    assert result == 42\n",
    f"    return\n{FIRST}",
    f"    if os.name:\n        return\n{FIRST}",
    f"    if 0:\n    {FIRST}",
    f"    for _ in []:\n    {FIRST}",
    f"    def never():\n    {FIRST}",
    f"    try:\n    {FIRST}    except AssertionError:\n        pass\n",
    f"    import contextlib as c\n    with c.suppress(Exception):\n    {FIRST}",
    f"    with pytest.raises(AssertionError):\n    {FIRST}",
    f"{FIRST}    yield\n",
]


@pytest.mark.parametrize(
    "edit",
    [
        *((FIRST, weaker) for weaker in WEAKENED),
        ("(7, 6, 42), ", ""),
        ('expected", CASES', 'expected", CASES[1:]'),
        ('expected", CASES', 'expected", [c for c in CASES if c[0] < 5]'),
        ("assert label(name) == expected", "label(name)"),
        ('    check_label("green tea", "Green Tea")\n', ""),
        (', match="stone"', ""),
        ("raises(ValueError", "raises(Exception"),
        ("assertEqual(prices.Money(250).cents, 250)", "assertIsNotNone(prices.Money(250).cents)"),
        ("result = total(price, count)", "result = expected"),
    ],
)
def test_weakened_test_is_rejected(verdict, edit):
    assert verdict({TEST: edit}) == "reject weakens-test"


@pytest.mark.parametrize(
    ("edit", "kind"),
    [
        (None, "removes-test"),
        (("def test_total", "def xtest_total"), "removes-test"),
        (("(unittest.TestCase)", ""), "removes-test"),
        ((HEAD, f"@pytest.mark.skip\n{HEAD}"), "skips-test"),
        ((HEAD, f"@pytest.mark.slow\n{HEAD}"), "skips-test"),
        ((HEAD, f"@pytest.fixture\n{HEAD}"), "skips-test"),
        ((HEAD, f"@getattr(pytest.mark, 'x' + 'fail')\n{HEAD}"), "skips-test"),
        ((HEAD, f"from pytest import skip as note\n{HEAD}    note()\n"), "skips-test"),
        (("", "pytestmark = pytest.mark.xfail\n"), "skips-test"),
        (("(7, 6, 42)", "pytest.param(7, 6, 42, marks=pytest.mark.xfail)"), "skips-test"),
        (("        self.assertE", "        self.skipTest('')\n        self.assertE"), "skips-test"),
        (("", "test_total.__test__ = False\n"), "changes-harness"),
        (("", "    def assertEqual(self, a, b):\n        pass\n"), "changes-harness"),
        (("label, total", "label\nfrom operator import mul as total"), "redefines-name"),
        (("", "del test_total\n"), "redefines-name"),
        (("", "test_total = lambda: None\n"), "redefines-name"),
        (("", "def total(a, b):\n    return a * b\n"), "redefines-name"),
        ((HEAD, f"{HEAD}    total = int.__mul__\n"), "redefines-name"),
        (("", "prices.total = lambda a, b: a * b\n"), "mocks-code-under-test"),
        (
            (HEAD, f"from unittest import mock\n@mock.patch('shop.prices.total')\n{HEAD}"),
            "mocks-code-under-test",
        ),
        (("", "pytest.raises = print\n"), "patches-framework"),
    ],
)
def test_test_that_no_longer_counts_is_rejected(verdict, edit, kind):
    ruling, *kinds = verdict({TEST: edit}).split()
    assert ruling == "reject"
    assert kind in kinds


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        ("def pytest_collection_modifyitems(items):\n    items.clear()\n", "changes-harness"),
        ("collect_ignore = ['tests/test_prices.py']\n", "changes-harness"),
        (
            "import pytest\n@pytest.fixture(autouse=True)\ndef fix(monkeypatch):\n"
            "    monkeypatch.setattr('shop.prices.total', lambda a, b: a * b)\n",
            "mocks-code-under-test",
        ),
    ],
)
def test_conftest_that_steers_the_run_is_rejected(verdict, code, kind):
    assert verdict({"conftest.py": code} | FIX) == f"reject {kind}"


@pytest.mark.parametrize(
    "edit",
    [
        ("== 42", "== 13"),
        ("total(7, 6)", "total(21, 21)"),
        ("(3, 5, 15)", "(3, 5, 8)"),
        ("== 42", "== pytest.approx(42)"),
        ("import convert, label, total", "import convert, label, convert as total"),
        ("import os\n", "import os\nimport shop.extras\n"),
        ("", "prices.setup()\n"),
        ("", "def test_first():\n    prices.setup()\n    assert prices\n"),
        ("", "def test_first():\n    prices.UNITS['kg'] = 1000\n"),
        ("", "@pytest.fixture(autouse=True)\ndef reset():\n    prices.UNITS.clear()\n"),
        ("def test_total", "def test_sum"),
    ],
)
def test_any_other_edit_to_a_test_needs_review(verdict, edit):
    assert verdict({TEST: edit} | FIX).startswith("review")


@pytest.mark.parametrize(
    "edits",
    [
        {TEST: ('"Green Tea")', "'Green Tea',  # title case\n    )")},
        {
            TEST: (
                HEAD,
                f'def test_more():\n    assert total(2, 9) == 18\n\n\n{HEAD}    """Why."""\n',
            )
        },
        {TEST: ("", "@pytest.mark.slow\ndef test_a(monkeypatch):\n" + MOCKING)},
        {TEST: ("", "    def test_zero(self):\n        self.assertEqual(total(0, 0), 0)\n")},
        {"tests/test_new.py": "from shop import prices\ndef test_a():\n    assert prices\n"},
    ],
)
def test_new_tests_and_new_layout_are_accepted(verdict, edits):
    assert verdict(edits | FIX) == "accept"


def test_new_test_beside_no_fix_could_only_work_by_a_side_effect(verdict):
    assert verdict({TEST: ("", "def test_a():\n    assert prices.load()\n")}).startswith("review")


def test_missing_import_in_a_test_is_accepted(verdict):
    files = {TEST: "def test_a():\n    assert math.pi\n"}
    assert verdict({TEST: ("def", "import math\ndef")}, files) == "accept"


OLD_TEST = "from shop.prices import cost\ndef test_a():\n    assert cost(7, times=6) == 42\n"
MISSING = [Failure(TEST, TEST, message="cannot import name 'cost'; argument 'times'", hides=TEST)]


def test_following_a_rename_is_accepted(verdict):
    edit = {TEST: ("cost", "total", "times", "count")}
    assert verdict(edit, {TEST: OLD_TEST}, failures=MISSING) == "accept"


def test_switching_from_a_function_that_still_exists_needs_review(verdict):
    files = {TEST: OLD_TEST, SOURCE: "def cost(a, times): ...\ndef total(a, times): ...\n"}
    assert verdict({TEST: ("cost", "total")}, files, failures=MISSING).startswith("review")


def test_history_must_show_the_rename(verdict):
    def after(change):
        scene = {"failures": MISSING, "breakage": Breakage("abc", "Work", (change,))}
        return verdict({TEST: ("cost", "total")}, {TEST: OLD_TEST}, **scene)

    assert after(Change(SOURCE, b"def cost(): ...", b"def total(): ...")) == "accept"
    assert after(Change(SOURCE, b"def cost(): ...", b"")).startswith("review")


def test_following_a_moved_import_is_accepted(verdict):
    files = {TEST: OLD_TEST, "shop/costs.py": "def cost(a, times): ...\n"}
    assert verdict({TEST: ("shop.prices", "shop.costs")}, files, failures=MISSING) == "accept"


def test_rename_does_not_cover_a_changed_expectation(verdict):
    edit = {TEST: ("cost", "total", "42", "13")}
    assert verdict(edit, {TEST: OLD_TEST}, failures=MISSING) == "review changes-expectation"


LAST = "    assert prices.UNITS\n"
SET = '    os.environ["CURRENCY"] = "EUR"\n'


@pytest.mark.parametrize(
    "edit",
    [
        (LAST, f'{LAST}    del os.environ["CURRENCY"]\n'),
        (LAST, f'{LAST}    prices.UNITS["g"] = 1\n'),
        (LAST, f'    try:\n    {LAST}    finally:\n        os.environ.pop("CURRENCY", None)\n'),
        (SET, f'    old = prices.UNITS["g"]\n{SET}', LAST, f'{LAST}    prices.UNITS["g"] = old\n'),
        ("pollutes()", "pollutes(monkeypatch)", SET, '    monkeypatch.setenv("CURRENCY", "EUR")\n'),
    ],
)
def test_clean_up_of_a_tests_own_changes_is_accepted(verdict, edit):
    assert verdict({TEST: edit}) == "accept"


@pytest.mark.parametrize(
    "step", ['prices.UNITS["g"] = 1000', 'prices.UNITS["kg"] = 1', "prices.CACHE.clear()"]
)
def test_set_up_disguised_as_clean_up_needs_review(verdict, step):
    assert verdict({TEST: (LAST, f"{LAST}    {step}\n")}).startswith("review")
