"""A tool may change how tests are written, but not what they expect."""

import pytest

from fixit.core.trees import Change
from fixit.proposers.fixers.expectations import changes_expectations
from fixit.symbols.index import SymbolIndex

RUST = "fn f() -> u8 { %s }\n#[cfg(test)]\nmod tests {\n#[test]\nfn t() { %s; }\n}\n"
DOCTEST = 'def f():\n    """\n    >>> %s\n    %s\n    """\n'
JAVA = "class ATest { @Test void t() { assertEquals(%s, f()); } }"
GO = "package a\nvar cases = []Case{{want: %s}}\n"


@pytest.fixture
def is_doubted(make_tree):
    def ask(path, old, new):
        tree, change = make_tree({path: old}), Change(path, old.encode(), new.encode())
        return changes_expectations(SymbolIndex(), tree, tree.changed([change]), change)

    return ask


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("test_a.py", "assert f() == snapshot()", "assert f() == snapshot(4)"),
        ("test_a.py", "assert f() == 'a b'", "assert f() == 'a  b'"),
        ("test_a.py", "assert f() == [(1, 2)]", "assert f() == [1, 2]"),
        ("test_a.py", "wanted = snapshot(Colour.RED)", "wanted = snapshot(Colour.BLUE)"),
        ("tests/cases.py", "CASES = [1, 2]", "CASES = [2, 1]"),
        ("tests/cases.py", "CASES = ['ab']", "CASES = ['a', 'b']"),
        ("a.py", DOCTEST % ("f()", 1), DOCTEST % ("f()", 2)),
        (
            "a.test.js",
            "expect(f()).toMatchInlineSnapshot(`1`)",
            "expect(f()).toMatchInlineSnapshot(`2`)",
        ),
        ("a.test.ts", r"const wanted = 'a\n';", r"const wanted = 'a\t';"),
        ("a_test.go", GO % "1", GO % "-1"),
        ("a_test.go", GO % "`a`", GO % "`b`"),
        ("src/lib.rs", RUST % (1, 'expect![r#"1"#]'), RUST % (1, 'expect![r#"2"#]')),
        ("src/test/java/ATest.java", JAVA % "RED", JAVA % "BLUE"),
    ],
)
def test_a_recorded_answer_is_doubted(is_doubted, path, old, new):
    assert is_doubted(path, old, new)


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("test_a.py", "assert f(1,2)==[.5,0XFF]", "assert (\n f(1, 2) == [0.5, 0xFF,]  # a\n)"),
        ("test_a.py", r"a = u'it\'s', 'x' 'y', f'{b+c}'", 'a = "it\'s", "xy", f"{b + c}"'),
        ("test_a.py", "a = '''x\r\ny'''\r\n", 'a = """x\ny"""\n'),
        ("test_a.py", "' Doc. '\nimport os\na: List[int] = [1]", '"Doc."\na: list[int] = [1]'),
        ("a.py", "assert f(0, n)", "assert f(n)"),
        ("a.py", DOCTEST % ("f( 'a' )", 1), DOCTEST % ('f("a")', 1)),
        ("a.test.js", "import 'b'\nlet a = {'k': 1.50}", "const a = { k: 1.5 };"),
        ("a.test.js", "expect(x => 'a').toThrow()", 'expect((x) => "a").toThrow();'),
        ("a_test.go", 'package a\nimport "os"\n', "package a\n"),
        ("src/lib.rs", RUST % ("0 + 1", "assert_eq!(f(),1)"), RUST % (1, "assert_eq!(f(), 1)")),
    ],
)
def test_a_formatters_or_a_linters_work_is_not(is_doubted, path, old, new):
    assert not is_doubted(path, old, new)
