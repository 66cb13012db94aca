"""What the recorder notes of the calls in a failing test, and what it leaves out of coverage."""

import pytest

from fixit.core.coverage import span
from fixit.languages.running.orders import Selection
from tests.support.files import commit
from tests.support.running import PYTEST, rigged

CART = """\
class Cart:
    def __repr__(self):
        return "a cart"

    def add(self, items, *, price=1):
        items.append(price)
        if price < 0:
            raise ValueError(price)
        return len(items)
"""
TESTS = """\
import contextlib, unittest
from cart import Cart

class Case(unittest.TestCase):
    def test_add(self):
        cart = Cart()
        with contextlib.suppress(ValueError):
            cart.add([], price=-1)
        for _ in range(3):
            size = cart.add(["tea"])
        assert size == cart
"""


@pytest.fixture
def root(tmp_path):
    commit(tmp_path / "repo", {"cart.py": CART, "test_cart.py": TESTS})
    return tmp_path / "repo"


@pytest.mark.parametrize(
    ("command", "test"),
    [
        (PYTEST, "test_cart.py::Case::test_add"),
        ("python -m unittest", "test_cart.Case.test_add"),
    ],
)
def test_the_last_call_down_each_path_is_noted_with_its_values(root, command, test):
    with rigged(root, command) as rig:
        calls = rig.run(selection=Selection((test,)), watch=True).failures[test].calls
    refused, added = (call for call in calls if call.file == "cart.py")
    assert (refused.arguments, refused.outcome) == ("items=[], price=-1", "raised ValueError")
    assert (added.arguments, added.outcome) == ("items=['tea'], price=1", "returned 2")
    assert added.lines == (6, 7, 9) and added.step > refused.step


def test_coverage_beside_pytest_cov_and_xdist_holds_nothing_that_printed_the_failure(root):
    test = "test_cart.py::Case::test_add"
    with rigged(root, f"{PYTEST} -n 1 --cov=cart --showlocals") as rig:
        # Before Python 3.12 a whole run is not traced, and the chosen tests are.
        coverage = rig.traced()[1].failing or rig.traced(selection=Selection((test,)))[1].failing
    assert coverage[test]["cart.py"] == span(6, 9)
