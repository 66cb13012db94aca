import pytest

from fixit.symbols.graph import Graph
from fixit.symbols.index import SymbolIndex

PACKAGE = {
    "src/shop/__init__.py": "from .cart import Cart\nfrom .tax import *\nfrom .pay import pay\n",
    "src/shop/tax.py": "RATE = 2\ndef tax(): ...\n",
    "src/shop/pay.py": "def pay(): ...\n",
    "src/shop/json.py": "def loads(): ...\n",
    "src/shop/base.py": "class Base:\n    def add(self): ...\n    def clear(self): ...\n",
    "src/shop/cart.py": (
        "from . import base\n"
        "class Cart(base.Base):\n"
        "    def add(self): ...\n"
        "def new_cart():\n    return Cart()\n"
        "DEFAULT = Cart()\n"
    ),
    "src/spaced/deep/tool.py": "def tool(): ...\n",
}


@pytest.fixture
def graph_of(make_tree):
    return lambda files: Graph(SymbolIndex(), make_tree(PACKAGE | files))


def targets(graph, path, name):
    """Where the last line of a definition leads."""
    definition = graph.module(path).named(name)[-1]
    uses = [use for use in graph.uses(definition) if use.line == definition.last_line]
    return [f"{u.trail[-1].path.rpartition('/')[2]}:{u.trail[-1].name}" for u in uses if u.trail]


@pytest.mark.parametrize(
    ("imports", "body", "expected"),
    [
        ("from shop.tax import tax as t", "t()", ["tax.py:tax"]),
        ("from ..shop.tax import RATE", "RATE", ["tax.py:RATE"]),
        ("import shop.cart", "shop.cart.DEFAULT", ["cart.py:DEFAULT"]),
        ("import shop.base as b", "b.Base.add", ["base.py:Base.add"]),
        ("from shop import *", "tax()", ["tax.py:tax"]),
        ("from shop import pay", "pay()", ["pay.py:pay"]),
        ("from shop import Cart", "Cart().clear()", ["base.py:Base.clear"]),
        ("from shop import Cart", "c = Cart()\n    c.add()", ["cart.py:Cart.add"]),
        ("from shop import Cart", "with Cart() as c:\n        c.add()", ["cart.py:Cart.add"]),
        ("from shop import Cart", "c: 'Cart' = g()\n    c.add()", ["cart.py:Cart.add"]),
        ("from shop.cart import new_cart", "new_cart().add()", ["cart.py:Cart.add"]),
        ("from shop.cart import DEFAULT", "DEFAULT.add()", ["cart.py:Cart.add"]),
        ("from spaced.deep import tool", "tool.tool()", ["tool.py:tool"]),
        ("", "from shop import tax\n    f'{tax()}'", ["tax.py:tax"]),
        ("from shop.pay import gone", "gone()", ["pay.py:<module>"]),
        ("import json", "json.loads()", []),
        ("from shop import tax", "tax = g()\n    tax()", []),
        ("from shop import tax", "g(tax=1)", []),
        ("from shop import *", "len([])", []),
    ],
)
def test_names_lead_to_their_definitions(graph_of, imports, body, expected):
    graph = graph_of({"src/app/main.py": f"{imports}\ndef f():\n    {body}\n"})
    assert targets(graph, "src/app/main.py", "f") == expected


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("self.add()", "main.py:Big.add"),
        ("super().add()", "cart.py:Cart.add"),
        ("self.clear()", "base.py:Base.clear"),
        ("self.size", "main.py:Big.size"),
        ("self.spare.add()", "cart.py:Cart.add"),
    ],
)
def test_methods_lead_through_their_class(graph_of, call, expected):
    source = (
        "from shop import Cart\nclass Big(Cart):\n    size = 1\n"
        "    def __init__(self):\n        self.spare = Cart()\n"
        f"    def add(self):\n        {call}\n"
    )
    assert targets(graph_of({"main.py": source}), "main.py", "Big.add") == [expected]


def test_circles_of_imports_aliases_and_bases_end(graph_of):
    files = {
        "a.py": "from b import *\nx = x.y\nclass A(B): ...\ndef f():\n    A.gone, x.z, nowhere\n",
        "b.py": "from a import *\nclass B(A): ...\n",
    }
    assert targets(graph_of(files), "a.py", "f") == ["a.py:A", "a.py:x"]


def test_a_module_is_taken_from_the_importers_own_project(graph_of):
    files = {f"{project}/src/util.py": "def g(): ..." for project in ("api", "web")}
    graph = graph_of(files | {"web/tests/t.py": "from util import g\ndef f(): g()"})
    (use,) = graph.uses(graph.module("web/tests/t.py").named("f")[0])
    assert use.trail[0].path == "web/src/util.py"


SUITE = {
    "conftest.py": (
        "import pytest\n"
        "@pytest.fixture\ndef db(): ...\n"
        "@pytest.fixture(autouse=True)\ndef clock(): ...\n"
        "@pytest.fixture\ndef unused(): ...\n"
        "@pytest.fixture\ndef marked(): ...\n"
        "@pytest.fixture\ndef cart(): ...\n"
    ),
    "tests/conftest.py": (
        "import pytest, shop\n"
        "@pytest.fixture(name='cart')\ndef make_cart(db):\n    yield shop.Cart()\n"
    ),
    "tests/other/conftest.py": "@fixture(autouse=True)\ndef elsewhere(): ...\n",
    "tests/test_cart.py": (
        "class Mixin:\n    def test_shared(self): ...\n"
        "class TestCart(Mixin):\n    def setUp(self): ...\n"
        "@pytest.mark.usefixtures('marked')\n@pytest.mark.parametrize('unused', [1])\n"
        "def test_add(cart, tmp_path, unused):\n    cart.add()\n"
    ),
}


def test_fixtures_come_from_the_nearest_conftest(graph_of):
    graph = graph_of(SUITE)
    fixtures = graph.fixtures(graph.test("tests/test_cart.py::test_add[a::b.c-[]"))
    assert {fixture.name for fixture in fixtures} == {"make_cart", "db", "clock", "marked"}
    assert targets(graph, "tests/test_cart.py", "test_add") == ["cart.py:Cart.add"]


@pytest.mark.parametrize(
    "check",
    [
        "tests/test_cart.py::TestCart::test_shared",
        "tests/test_cart.py::TestCart::test_shared @py3.12 #2",
        "tests.test_cart.TestCart.test_shared",
        "test_cart.TestCart.test_shared (i=1)",
    ],
)
def test_an_inherited_test_gets_the_set_up_of_the_class_it_runs_in(graph_of, check):
    graph = graph_of(SUITE)
    test = graph.test(check)
    assert (test.definition.name, test.suite.name) == ("Mixin.test_shared", "TestCart")
    assert [fixture.name for fixture in graph.fixtures(test)] == ["TestCart.setUp", "clock"]


@pytest.mark.parametrize("check", ["", ".", "tests/test_cart.py", "gone.py::test", "/a b/../c::d"])
def test_an_id_that_names_no_test_gives_none(graph_of, check):
    assert graph_of(SUITE).test(check) is None
