import datetime
import enum
from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fixit.languages.python.recorder.values import brief, named


@dataclass(slots=True)
class Point:
    x: int
    password: str = "hunter2"


def _refuse(*_):
    raise AssertionError("the value's own code ran")


class Touchy(type):
    __getattribute__ = __eq__ = __repr__ = __hash__ = _refuse


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ({"a": [1, None, b"x"]}, "{'a': [1, None, b'x']}"),
        (Decimal("1.50"), "Decimal('1.50')"),
        (
            datetime.time(1, tzinfo=datetime.UTC),
            "datetime.time(1, 0, tzinfo=datetime.timezone.utc)",
        ),
        (((1,), zip()), "((1,), <zip>)"),
        (defaultdict(int, a=1), "defaultdict({'a': 1})"),
        (enum.Enum("Colour", "RED").RED, "Colour.RED"),
        (Point(1), "Point(password=<hidden>, x=1)"),
        ({"Authorization": "Basic eDp5"}, "{'Authorization': <hidden>}"),
        ([10**5000], "[<int of 16610 bits>]"),
    ],
)
def test_a_value_is_written_much_as_its_repr(value, text):
    assert brief(value) == text


@pytest.mark.parametrize("base", [object, list, dict, str, int])
def test_none_of_a_values_own_code_runs(base):
    hooks = ["__repr__", "__str__", "__iter__", "__len__", "__getattribute__", "__int__", "items"]
    members = dict.fromkeys(hooks, _refuse) | {"__dict__": property(_refuse)}
    assert brief([Touchy("Odd", (base,), members)()]).startswith(("[Odd(", "[<Odd>"))


def test_an_iterator_is_not_used_up():
    numbers = iter([1, 2])
    brief(numbers)
    assert list(numbers) == [1, 2]


@pytest.mark.parametrize("secret", ["ghp_" + "a1" * 18, "postgres://me:s3cret!pass@db/app"])
def test_text_is_never_cut_inside_what_could_be_a_secret(secret):
    for padding in range(60, 100):
        text = named("line", f"{' ' * padding}{secret} and more")
        assert secret in text or secret[10:16] not in text


@settings(max_examples=15)
@given(st.recursive(st.text() | st.integers(), lambda inner: st.lists(inner, max_size=30)))
def test_a_large_or_circular_value_stays_short(value):
    circle = [value] * 1000
    circle.insert(1, circle)
    assert len(brief(circle).encode("ascii", "replace")) < 800
