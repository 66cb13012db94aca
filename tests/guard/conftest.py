from functools import cache
from textwrap import dedent

import pytest

from fixit.core.checks import Failure, Frame
from fixit.core.trees import Change
from fixit.guard.judge import Scene, judge
from fixit.workspace.store import open_store
from tests.guard.rulings import summary
from tests.support.files import write_files

SOURCE = """\
import math

UNITS = {"g": 1, "t": 100_000}


def total(price, count):
    return price + count


def label(name):
    return name.lower()


def convert(amount, unit):
    if unit == "g":
        return amount
    raise ValueError(unit)


class Money:
    def __init__(self, cents):
        self.cents = cents
"""
TESTS = """\
import os
import unittest

import pytest

from shop import prices
from shop.prices import convert, label, total

CASES = [(7, 6, 42), (3, 5, 15)]


def check_label(name, expected):
    assert label(name) == expected


def test_total():
    assert total(7, 6) == 42
    assert total(0, 6) == 0


@pytest.mark.parametrize("price, count, expected", CASES)
def test_table(price, count, expected):
    result = total(price, count)
    assert result == expected


def test_label():
    check_label("green tea", "Green Tea")
    check_label("", "Unnamed")


def test_convert():
    assert convert(2, "kg") == 2000
    with pytest.raises(ValueError, match="stone"):
        convert(1, "stone")


def test_pollutes():
    os.environ["CURRENCY"] = "EUR"
    prices.UNITS["g"] = 2
    assert prices.UNITS


class TestMoney(unittest.TestCase):
    def test_cents(self):
        self.assertEqual(prices.Money(250).cents, 250)
"""
FILES = {
    "shop/__init__.py": "",
    "shop/prices.py": SOURCE,
    "tests/test_prices.py": TESTS,
    "pyproject.toml": '[project]\ndependencies = ["attrs>=23"]\n',
}
FAILING = ("test_total", "test_table[7-6-42]", "test_label", "test_convert")


def encoded(content):
    return content.encode() if isinstance(content, str) else content


@pytest.fixture(scope="session")
def tree_of(tmp_path_factory):
    """Trees are immutable, and most tests share one, so each is made once."""

    @cache
    def make(items):
        folder, files = tmp_path_factory.mktemp("tree"), dict(items)
        write_files(folder, files)
        return store.snapshot(folder, list(files))

    with open_store(tmp_path_factory.mktemp("store")) as store:
        yield lambda files: make(tuple(files.items()))


@pytest.fixture
def objections(tree_of):
    """Judge edits to a small shop. An edit is (old, new), whole content, or None to delete."""

    def run(edits, files=(), **scene):
        base = {path: encoded(content) for path, content in (FILES | dict(files)).items()}
        changes = [Change(p, base.get(p), edited(base.get(p), e)) for p, e in edits.items()]
        test = "tests/test_prices.py"
        failures = [Failure(f"{test}::{n}", test, frames=(Frame(test, 1),)) for n in FAILING]
        defaults = {"failures": failures, "test_files": {test}, "command": ["pytest"]}
        return judge(changes, Scene(tree_of(base), **defaults | scene))

    def edited(before, edit):
        if not isinstance(edit, tuple):
            return encoded(edit)
        for old, new in zip(edit[::2], edit[1::2], strict=True):
            assert old.encode() in before
            before = before.replace(old.encode(), new.encode()) if old else before + new.encode()
        return before

    return run


@pytest.fixture
def verdict(objections):
    return lambda *edits_and_files, **scene: summary(objections(*edits_and_files, **scene))


@pytest.fixture
def in_total(verdict):
    """Judge lines put at the top of `total`, and others at the end of its module."""

    def run(lines, module="", **scene):
        body = "".join(f"    {line}\n" for line in dedent(lines).splitlines())
        edit = ("    return price + count", f"{body}    return price + count", "", module)
        return verdict({"shop/prices.py": edit}, **scene)

    return run
