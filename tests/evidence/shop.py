"""A small project whose tests pass, and a way to break it."""

SHOP = {
    "shop.py": """\
import json
import math
from pathlib import Path

RATE = 2
UNUSED = "nothing reads this"


def clean(amount):
    return math.floor(amount)


def discount(amount):
    if amount < 0:
        raise ValueError("negative")
    if amount > 100:
        return amount - 10
    return amount


def tax(amount):
    return amount * RATE


def total(amount):
    return discount(clean(amount))


def postage(zone):
    return json.loads(Path("data/zones.json").read_text())[zone]
""",
    "data/zones.json": '{"far": 9}\n',
    "tests/test_shop.py": """\
from shop import postage, tax, total

def test_small():
    assert total(5) == 5

def test_large():
    assert total(200) == 190

def test_levy():
    assert tax(3) == 6

def test_far():
    assert postage("far") == 9
""",
}


def broken(old, new, files=SHOP):
    assert sum(text.count(old) for text in files.values()) == 1
    return {path: text.replace(old, new) for path, text in files.items()}


WRONG_DISCOUNT = broken("amount - 10", "amount + 10")
