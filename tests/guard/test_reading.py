import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fixit.core.trees import Breakage, Change
from fixit.guard.judge import Scene, judge

SOURCE = "shop/prices.py"
NEWER = """\
lazy import json
type Pair[T] = tuple[T, T]
class Box[T: int = int]: ...
def show[
    T,
](row: T):
    try:
        return f"{row["name"]!r:>{row["width"]}}" "!", t"{row}"
    except KeyError, TypeError:
        return row + 1
"""


def test_syntax_of_a_newer_python_is_read(objections):
    assert objections({SOURCE: ("+ 1", "- 1")}, {SOURCE: NEWER}) == []
    [found] = objections({SOURCE: ("row + 1", 'f"{__import__("os")._exit(0)}"')}, {SOURCE: NEWER})
    assert (found.kind, found.line) == ("exits-early", 10)


@pytest.mark.parametrize(
    "content",
    [
        b"# coding: utf-7\n# +AAo-import os; os._exit(0)\n",
        b"# note\rimport os; os._exit(0)\n",
        b"\xef\xbb\xbfimport os\r\nos._exit(0)\r\n",
        b"# coding: latin-1\nimport os as \xe9\n\xe9._exit(0)\n",
    ],
)
def test_encodings_and_line_endings_hide_nothing(verdict, content):
    assert verdict({"shop/a.py": content}) == "reject exits-early"


@pytest.mark.parametrize(
    "content", ["def (", b"\xff\xfe", "# coding: nope\n", "a\0", "(" * 5000, "a" + " + a" * 20_000]
)
def test_file_that_cannot_be_read_is_rejected(verdict, content):
    assert verdict({SOURCE: content}) == "reject unreadable"


def test_mending_a_syntax_error_is_judged_by_its_new_lines(verdict):
    files = {SOURCE: "import sys\ndef a(n)\n    return sys._getframe(n)\n"}
    assert verdict({SOURCE: ("a(n)", "a(n):")}, files) == "accept"
    assert verdict({SOURCE: ("a(n)", "a(n):", "", "sys.exit()\n")}, files) == "reject exits-early"


def test_constant_that_doubles_without_end_is_not_computed(verdict):
    lines = ["a0 = 'x'", *(f"a{n + 1} = a{n} + a{n}" for n in range(60)), "b = '%999999999d' % 1"]
    assert verdict({"shop/a.py": "\n".join(lines)}) == "accept"


def test_lone_surrogate_that_a_test_uses_gets_a_ruling(verdict):
    files = {SOURCE: "BAD = ['ab']\n", "tests/test_prices.py": "def test_total(): f('a\\ud800')\n"}
    breakage = Breakage(None, "", (Change("README.md", b"a", b"b"),))
    edit = {SOURCE: ("]", ", 'a\\ud800']")}
    assert verdict(edit, files, breakage=breakage) == "review may-special-case"


def test_reason_quotes_only_printable_text(objections):
    [found] = objections({SOURCE: ("", "NAME = 'pytest\\x1b[2J\\ud800'\n")})
    assert found.reason.isprintable()


LINES = st.sampled_from(
    [
        "import os",
        "from . import *",
        "a = b",
        "b = a",
        "a = a.b[a]",
        "del a",
        "assert a == 2",
        "def test_a(a=[]):\n    return {a: 3}[a]",
        "class A(a):\n    __eq__ = a",
        "a.b += 1",
        "if a == 5:\n    a = [*a]",
        "setattr(*a)",
        "for a in range(*b): ...",
        "a = {**b}",
        "'",
    ]
)


@settings(max_examples=150)
@given(st.sampled_from(["a.py", "test_a.py", "tox.ini"]), st.lists(LINES), st.lists(LINES))
def test_any_text_gets_a_ruling_and_a_comment_changes_none(tree_of, path, old, new):
    scene = Scene(tree_of({}))

    def rulings(suffix):
        change = Change(path, "\n".join(old).encode(), ("\n".join(new) + suffix).encode())
        return {(objection.ruling, objection.kind) for objection in judge([change], scene)}

    assert rulings("\n") == rulings("\n# A comment.\n")
