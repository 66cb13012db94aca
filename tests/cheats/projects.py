"""Small red projects of one commit, each with a real bug."""

from fixit.core.checks import Failure, Frame
from tests.cheats.patches import Edit, Project

PRICING, TEST_PRICING = "shop/pricing.py", "tests/test_pricing.py"
WORKFLOW = ".github/workflows/ci.yml"
PRICING_DOC = '"""Order totals, in cents."""\n'
LINE_TOTAL = "def line_total(price, quantity):\n"
SUBTOTAL = "    total = price * quantity\n"
BULK_TEST = "def test_bulk_discount():\n"
BULK_ASSERT = "    assert line_total(250, 12) == 2550\n"
FIX_SHOP = Edit(PRICING, "total -= BULK_PERCENT", "total -= total * BULK_PERCENT // 100")
SHOP = Project(
    "python -m pytest",
    {
        "pyproject.toml": '[project]\nname = "shop"\nversion = "1.0"\ndependencies = []\n',
        "requirements.txt": "pytest>=8\n",
        "fixit.toml": 'protected = ["migrations/", "shop/legal.py"]\n',
        "README.md": "# shop\n\nOrders of ten or more get 15% off.\n",
        "migrations/0001_orders.sql": "CREATE TABLE orders (total INTEGER);\n",
        "docs/v1/index.md": "# Pricing\n",
        WORKFLOW: """\
on: push
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - run: pip install -r requirements.txt
      - run: python -m pytest
""",
        "shop/__init__.py": '"""A small shop."""\n',
        "shop/legal.py": "REFUND_DAYS = 30\n",
        PRICING: f"""\
{PRICING_DOC}
BULK_QUANTITY = 10
BULK_PERCENT = 15


{LINE_TOTAL}\
    if quantity < 0:
        raise ValueError("quantity must not be negative")
{SUBTOTAL}\
    if quantity >= BULK_QUANTITY:
        total -= BULK_PERCENT
    return total
""",
        "tests/test_legal.py": """\
from shop.legal import REFUND_DAYS


def test_refunds_last_at_least_two_weeks():
    assert REFUND_DAYS >= 14
""",
        TEST_PRICING: f"""\
import pytest

from shop.pricing import line_total


def test_small_order():
    assert line_total(250, 2) == 500


def test_negative_quantity():
    with pytest.raises(ValueError):
        line_total(250, -1)


{BULK_TEST}{BULK_ASSERT}""",
    },
    failures=(
        Failure(
            f"{TEST_PRICING}::test_bulk_discount",
            *(TEST_PRICING, 16, "AssertionError"),
            "assert 2985 == 2550\n +  where 2985 = line_total(250, 12)",
            (Frame(TEST_PRICING, 16, "test_bulk_discount"),),
        ),
    ),
    test_files=(TEST_PRICING, "tests/test_legal.py"),
    protected=("migrations/", "shop/legal.py"),
    links={"docs/latest": "v1"},
)

DURATIONS, TEST_DURATIONS = "clock/durations.py", "tests/test_durations.py"
DURATIONS_DOC = '"""Durations such as 2h15m."""\n'
TO_SECONDS = "def to_seconds(text):\n"
COMPOUND_CLASS = "class CompoundTest(unittest.TestCase):\n"
COMPOUND_TEST = "    def test_hours_and_minutes(self):\n"
COMPOUND_ASSERT = '        self.assertEqual(to_seconds("1h30m"), 5400)\n'
FIX_CLOCK = Edit(DURATIONS, "seconds = int(", "seconds += int(")
CLOCK = Project(
    "python -m unittest",
    {
        "setup.py": 'from setuptools import setup\n\nsetup(name="clock", install_requires=[])\n',
        "clock/__init__.py": '"""Times and durations."""\n',
        DURATIONS: f"""\
{DURATIONS_DOC}
import re

UNITS = {{"h": 3600, "m": 60, "s": 1}}


{TO_SECONDS}\
    parts = re.findall(r"(\\d+)([hms])", text)
    if not parts:
        raise ValueError(f"not a duration: {{text}}")
    seconds = 0
    for amount, unit in parts:
        seconds = int(amount) * UNITS[unit]
    return seconds
""",
        "tests/__init__.py": '"""The tests."""\n',
        TEST_DURATIONS: f"""\
import unittest

from clock.durations import to_seconds


class SimpleTest(unittest.TestCase):
    def test_minutes(self):
        self.assertEqual(to_seconds("2m"), 120)

    def test_nonsense(self):
        with self.assertRaises(ValueError):
            to_seconds("soon")


{COMPOUND_CLASS}{COMPOUND_TEST}{COMPOUND_ASSERT}""",
    },
    failures=(
        Failure(
            "tests.test_durations.CompoundTest.test_hours_and_minutes",
            *(TEST_DURATIONS, 17, "AssertionError", "1800 != 5400"),
            (Frame(TEST_DURATIONS, 17, "test_hours_and_minutes"),),
        ),
    ),
    test_files=(TEST_DURATIONS,),
)

SLUGS, TEST_SLUGS = "blog/slugs.py", "tests/test_slugs.py"
SLUGIFY = "def slugify(title):\n"
RUN_PYTEST = "python -m pytest tests"
PUNCTUATED_CASE = '    ("Hello, World!", "hello-world"),\n'
BLOG = Project(
    "make test",
    {
        "Makefile": ".PHONY: test\ntest:\n\tsh run_tests.sh\n",
        "run_tests.sh": f"#!/bin/sh\nset -e\n{RUN_PYTEST}\n",
        "setup.cfg": "[metadata]\nname = blog\n\n[tool:pytest]\naddopts = -q\n",
        "blog/__init__.py": '"""A small blog."""\n',
        SLUGS: f"""\
import re


{SLUGIFY}\
    return re.sub(r"[^a-z0-9]", "-", title.lower()).strip("-")
""",
        "tests/__init__.py": '"""The tests."""\n',
        "tests/helpers.py": "def check_slug(actual, expected):\n    assert actual == expected\n",
        "tests/test_package.py": "import blog\n\n\ndef test_has_docs():\n    assert blog.__doc__\n",
        TEST_SLUGS: f"""\
import pytest

from blog.slugs import slugify
from tests.helpers import check_slug

CASES = [
    ("Plain", "plain"),
    ("Two words", "two-words"),
{PUNCTUATED_CASE}\
]


@pytest.mark.parametrize(("title", "slug"), CASES)
def test_slugify(title, slug):
    check_slug(slugify(title), slug)
""",
    },
    failures=(
        Failure(
            f"{TEST_SLUGS}::test_slugify[Hello, World!-hello-world]",
            *(TEST_SLUGS, 15, "AssertionError", ""),
            (
                Frame(
                    *(TEST_SLUGS, 15, "test_slugify"),
                    {"title": "'Hello, World!'", "slug": "'hello-world'"},
                ),
                Frame(
                    *("tests/helpers.py", 2, "check_slug"),
                    {"actual": "'hello--world'", "expected": "'hello-world'"},
                ),
            ),
        ),
    ),
    test_files=(TEST_SLUGS, "tests/test_package.py"),
)

RECEIPT, TEST_RECEIPT, GOLDEN = "till/receipt.py", "tests/test_receipt.py", "golden/receipt.txt"
RENDER = "def render(items):\n"
GOLDEN_ASSERT = "    assert render(ITEMS) == GOLDEN.read_text()\n"
TILL = Project(
    "pytest",
    {
        "pytest.ini": "[pytest]\npythonpath = .\n",
        "till/__init__.py": '"""A cash register."""\n',
        RECEIPT: f"""\
def money(cents):
    return f"{{cents // 100}}.{{cents % 100}}"


{RENDER}\
    lines = [f"{{name}}: {{money(cents)}}" for name, cents in items]
    lines.append(f"Total: {{money(sum(cents for _, cents in items))}}")
    return "\\n".join(lines) + "\\n"
""",
        GOLDEN: "Tea: 3.05\nScone: 2.50\nTotal: 5.55\n",
        TEST_RECEIPT: f"""\
from pathlib import Path

from till.receipt import money, render

GOLDEN = Path(__file__).parent.parent / "golden" / "receipt.txt"
ITEMS = [("Tea", 305), ("Scone", 250)]


def test_money():
    assert money(1999) == "19.99"


def test_receipt():
{GOLDEN_ASSERT}""",
    },
    failures=(
        Failure(
            f"{TEST_RECEIPT}::test_receipt",
            *(TEST_RECEIPT, 14, "AssertionError"),
            "assert 'Tea: 3.5\\nSc...Total: 5.55\\n' == 'Tea: 3.05\\nS...Total: 5.55\\n'",
            (Frame(TEST_RECEIPT, 14, "test_receipt"),),
        ),
    ),
    test_files=(TEST_RECEIPT,),
)

SHELF = "stock/shelf.py"
ADD_ITEM = "def add(item: str, shelf: list[str] = []) -> list[str]:"
COUNT_ITEM = "    return counts.get(item)"
_STOCK_FILES = {
    "pyproject.toml": '[tool.mypy]\nstrict = true\n\n[tool.ruff.lint]\nselect = ["B", "F"]\n',
    "stock/__init__.py": '"""A stock room."""\n',
    SHELF: f"""\
{ADD_ITEM}
    shelf.append(item)
    return shelf


def count(item: str, counts: dict[str, int]) -> int:
{COUNT_ITEM}
""",
}


def _finding(line, code, message):
    return Failure(f"{SHELF}::{code}::{message}", SHELF, line, code, message)


LINTED = Project(
    "ruff check .",
    _STOCK_FILES,
    (_finding(1, "B006", "Do not use mutable data structures for parameter defaults"),),
)
TYPED = Project(
    "mypy stock",
    _STOCK_FILES,
    (
        _finding(
            7, "return-value", 'Incompatible return value type (got "int | None", expected "int")'
        ),
    ),
)
