import ast
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fixit.languages.python.edits import rows
from fixit.languages.registry import language_of


def edited(source, path="a.py", messages=""):
    """Each text that an edit gives, with its odds."""
    data = source if isinstance(source, bytes) else source.encode()
    edits = language_of(path).edits.edits(path, data, set(range(1, 100)), messages)
    return {edit.made_in(data): edit.odds for edit in sorted(edits, key=lambda edit: edit.odds)}


def function(body, keyword="def"):
    return f"{keyword} f(self, a, b):\n    {body}\n".encode()


@pytest.mark.parametrize(
    ("slip", "meant"),
    [
        ("return a < b", "return a <= b"),
        ("return 0 < a < b", "return 0 < a <= b"),
        ("return a not in b", "return a in b"),
        ("return a is b", "return a is not b"),
        ("return a or b", "return a and b"),
        ("a -= b", "a += b"),
        ("return a / b", "return a // b"),
        ("return a[1]", "return a[0]"),
        ("return a[0]", "return a[-1]"),
        ("return a[-1]", "return a[0]"),
        ("return a[-1]", "return a[-2]"),
        ("return a * 1.5", "return a * 0.5"),
        ("return a[:b]", "return a[:b + 1]"),
        ("return range(len(a) - 1)", "return range(len(a))"),
        ("return True", "return False"),
        ("return min(a, b)", "return max(a, b)"),
        ("return a.lstrip()", "return a.rstrip()"),
        ("return MAX_SIZE", "return MIN_SIZE"),
        ("return not a", "return a"),
        ("if a.ok(): pass", "if not a.ok(): pass"),
        ("return 1 if a else 2", "return 1 if a is not None else 2"),
        ("return g(a, b, key=1)", "return g(b, a, key=1)"),
        ("return a - b", "return b - a"),
        ("return a * a", "return a * b"),
        ("return self.x * self.x + self.y", "return self.x * self.y + self.y"),
        ("a.total()", "return a.total()"),
        ("for c in a: break", "for c in a: continue"),
    ],
)
def test_a_slip_is_undone(slip, meant):
    assert function(meant) in edited(function(slip))


@pytest.mark.parametrize(
    ("slip", "message", "meant"),
    [
        ("return 60", "assert 60 == 3600", "return 3600"),
        ("return 'grey'", "assert 'grey' == 'gray'", "return 'gray'"),
        ("if a.x: pass", "'NoneType' object", "if a is not None and a.x: pass"),
        ("return a.x", "'NoneType' object", "if a is None:\n        return None\n    return a.x"),
    ],
)
def test_some_edits_are_made_only_when_the_failure_hints_at_them(slip, message, meant):
    assert function(meant) in edited(function(slip), messages=message)
    assert function(meant) not in edited(function(slip))


def test_await_is_added_only_in_a_coroutine_and_comes_first_when_the_error_names_one():
    found = edited(function("return g(a + 1).x", "async def"), messages="'coroutine' object")
    assert max(found, key=found.get) == function("return (await g(a + 1)).x", "async def")
    assert not any(b"await" in text for text in edited(function("return g(a).x")))


def test_a_variable_that_nothing_reads_is_the_likelier_one():
    found = edited("def f(a, b, c):\n    return a * a + c\n")
    unread, read = (b"def f(a, b, c):\n    return a * %s + c\n" % name for name in (b"b", b"c"))
    assert found[unread] > found[read]


def test_a_variable_is_not_used_before_it_has_a_value():
    found = edited("def f(a):\n    b = a\n    c = a\n")
    assert list(found) == [b"def f(a):\n    b = a\n    c = b\n"]


@pytest.mark.parametrize("clumsy", [b"-0", b"- 0", b"+ 0", b"1 - 1", b"--"])
def test_what_nobody_would_write_is_not_tried(clumsy):
    found = edited(function("return a[-1], len(a) - 1, b + 1, -0.5"))
    assert not any(clumsy in text.replace(b"0.5", b"") for text in found)


def test_comments_annotations_and_imports_are_left_alone():
    assert not edited("from a import first\ndef f(a: Literal[1]):\n    pass  # 1 < 2\n")


def test_line_endings_tabs_a_bom_and_bytes_that_are_not_utf_8_are_kept():
    head = b"\xef\xbb\xbfdef f(a):\r\n\tg('\xe9', '\xc3\xa9')\r\n\t"
    found = edited(head + b"return a.x < 1\r\n", messages="NoneType")
    assert head + b"return a.x <= 1\r\n" in found
    assert head + b"if a is None:\r\n\t\treturn None\r\n\treturn a.x < 1\r\n" in found
    assert all(b"'\xe9'" in text for text in found)


@pytest.mark.parametrize(
    ("path", "frame"),
    [
        ("a.js", "function f(a, b) { %s }"),
        ("a.ts", "function f(a: number, b: number) { %s }"),
        ("a.go", "package a\nfunc f(a, b int) { %s }"),
        ("a.rs", "fn f(a: i32, b: i32) { %s }"),
        ("A.java", "class A { void f(int a, int b) { %s } }"),
    ],
)
@pytest.mark.parametrize(
    ("slip", "meant"),
    [
        ("g(a < b);", "g(a <= b);"),
        ("g(a && b);", "g(a || b);"),
        ("a += b;", "a -= b;"),
        ("g(2);", "g(1);"),
        ("g(true);", "g(false);"),
        ("g(!a);", "g(a);"),
        ("g(a, b);", "g(b, a);"),
        ("if (a) { g(); }", "if (!a) { g(); }"),
    ],
)
def test_other_languages_share_the_rows(path, frame, slip, meant):
    assert (frame % meant).encode() in edited(frame % slip, path)


def test_a_division_never_becomes_a_comment():
    assert not any(b"//" in text for text in edited("x = a / b\ny /= 2\n", "a.js"))


def test_every_edit_of_real_code_is_valid_python():
    source = Path(rows.__file__).read_bytes()
    wanted = next(n for n in ast.parse(source).body if getattr(n, "name", "") == "_guarded")
    found = edited(ast.unparse(wanted), messages="NoneType 3 'a'")
    assert len(found) > 30
    for text in found:
        ast.parse(text)


_PIECES = [
    "def f(a, b):\n ",
    "if ",
    "(",
    ")",
    "[",
    "a",
    "1",
    ",",
    " not ",
    "<",
    "=",
    ".",
    ":",
    "\n",
]
_PIECES += [" else ", "#", "'", "{", "}", "!", "for ", " in ", "-", "é"]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(_PIECES), max_size=25), st.sampled_from(["a.py", "a.js", "a.rs"]))
def test_any_text_is_read_and_no_edit_leaves_it_as_it_was(pieces, path):
    source = "".join(pieces).encode()
    assert source not in edited(source, path, "NoneType coroutine 2 'b'")
