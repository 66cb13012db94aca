import pytest
from hypothesis import given
from hypothesis import strategies as st

from fixit.core.trees import Change
from fixit.symbols.index import Module, SymbolIndex

SHOP = """\
import typing
LOW, HIGH = 1, 9
RATE: float = 0.2

class Cart:
    limit = 3

    @property
    def total(self):
        def rounded(x): ...
        return 0

    class Line:
        async def total(self): ...

@typing.overload
def total(cart: Cart) -> int: ...
try:
    def total(cart):
        return cart.total
except ImportError:
    pass
"""


def places(definitions):
    return [(d.path, d.name, d.first_line, d.last_line) for d in definitions]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("total", [("Cart.total", 8, 11), ("Cart.Line.total", 14, 14), ("total", 19, 20)]),
        ("Line.total", [("Cart.Line.total", 14, 14)]),
        ("Cart.total", [("Cart.total", 8, 11)]),
        ("shop.cart.total", [("total", 19, 20)]),
        ("shop.Cart", [("Cart", 5, 14)]),
        ("src/shop/cart.py::Cart::limit", [("Cart.limit", 6, 6)]),
        ("HIGH", [("HIGH", 2, 2)]),
        ("RATE", [("RATE", 3, 3)]),
        ("other.total", []),
        ("rounded", []),
        ("", []),
    ],
)
def test_definitions_are_found_by_any_form_of_their_name(make_tree, name, expected, ending):
    tree = make_tree({"src/shop/cart.py": SHOP.replace("\n", ending).encode(), "a.md": "total"})
    found = SymbolIndex().find(tree, name)
    assert places(found) == [("src/shop/cart.py", *place) for place in expected]


def test_a_patched_tree_shows_its_own_version_and_shares_the_rest(make_tree):
    index = SymbolIndex()
    tree = make_tree({"a.py": "def f(): ...\n", "b.py": "x = 1\n"})
    assert places(index.find(tree, "f")) == [("a.py", "f", 1, 1)]
    patched = tree.changed([Change("a.py", None, b"\n\ndef f(): ...\n")])
    assert places(index.find(patched, "f")) == [("a.py", "f", 3, 3)]
    assert index.module(patched, "b.py") is index.module(tree, "b.py")


def test_a_syntax_error_does_not_hide_the_other_definitions(make_tree):
    tree = make_tree({"a.py": "def broken(:\n    pass\n\ndef fine():\n    pass\n"})
    assert places(SymbolIndex().find(tree, "fine")) == [("a.py", "fine", 4, 5)]


def test_very_deep_expressions_are_read():
    module = Module("a.py", b"def f():\n    return " + b"g() + " * 5000 + b"last\n")
    assert module.usage(module.outline.definitions[0]).references[-1] == (("last",), 2)


@given(st.integers(0, len(SHOP)), st.integers(0, 30), st.text("@(),.:=*#'\"\n\\ ax", max_size=6))
def test_damaged_source_gives_definitions_within_the_file(start, length, junk):
    module = Module("a.py", (SHOP[:start] + junk + SHOP[start + length :]).encode())
    for definition in module.outline.definitions:
        assert 1 <= definition.first_line <= definition.last_line <= len(module.lines)
        assert all(name for name, _ in module.usage(definition).references)


def test_a_method_is_found_by_the_name_of_a_class_that_inherits_it(make_tree):
    tree = make_tree({"a.py": "class Base:\n    def f(self): ...\nclass Child(Base): ...\n"})
    assert places(SymbolIndex().find(tree, "Child.f")) == [("a.py", "Base.f", 2, 2)]


def test_stored_outlines_are_reused_and_a_damaged_one_is_made_again(make_tree, tmp_path):
    tree = make_tree({"a.py": SHOP})
    outline = SymbolIndex(tmp_path).module(tree, "a.py").outline
    (stored,) = tmp_path.iterdir()
    data = stored.read_bytes()
    stored.write_bytes(data.replace(b"RATE", b"KEPT"))
    assert SymbolIndex(tmp_path).module(tree, "a.py").named("KEPT")
    stored.write_bytes(data[:50])
    assert SymbolIndex(tmp_path).module(tree, "a.py").outline == outline
    assert SymbolIndex(tmp_path).module(tree, "a.py").outline == outline
