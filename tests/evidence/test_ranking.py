import pytest

from fixit.core.checks import Call, Failure, Frame
from fixit.core.coverage import Coverage, span
from fixit.core.trees import Breakage, Change
from fixit.evidence.gather import Clues, gather
from fixit.symbols.index import SymbolIndex
from tests.evidence.shop import SHOP, WRONG_DISCOUNT, broken


def symbols(evidence):
    return [suspect.symbol for suspect in evidence.suspects]


def change(path, before, after):
    return Change(path, before[path].encode(), after[path].encode())


def test_the_function_with_a_line_that_only_the_failing_test_ran_comes_first(diagnose):
    evidence = diagnose(WRONG_DISCOUNT)
    first = evidence.suspects[0]
    assert (first.file, first.symbol, first.line) == ("shop.py", "discount", 13)
    assert "line 17 ran in 1/1 failing tests, 0 passing" in first.why and len(first.why) <= 76
    assert {suspect.file for suspect in evidence.suspects} == {"shop.py"}
    assert first.lines == (17, 14, 16)


def test_without_coverage_what_the_test_calls_comes_before_the_rest_of_its_file(diagnose):
    found = symbols(diagnose(WRONG_DISCOUNT, coverage=Coverage()))
    assert found[0] == "total"
    assert found.index("discount") < found.index("postage")


def test_a_function_that_refused_its_arguments_comes_first_though_it_never_ran(diagnose):
    assert symbols(diagnose(broken("def clean(amount)", "def clean()")))[0] == "clean"


def test_a_constant_follows_the_function_that_reads_it(diagnose):
    assert symbols(diagnose(broken("RATE = 2", "RATE = 3"))) == ["tax", "RATE"]


def test_a_data_file_is_a_suspect_and_is_shown(diagnose):
    evidence = diagnose(broken('"far": 9', '"far": 8'))
    assert [suspect.file for suspect in evidence.suspects] == ["shop.py", "data/zones.json"]
    assert '{"far": 8}' in evidence.context


@pytest.mark.parametrize(
    ("source", "culprit"),
    [
        ("import re\nWORD = '[a-z]'\nFOUND = re.compile(WORD)\ndef f(): return FOUND", "WORD"),
        ("def load(): return open('n.txt').read()\nN = load()\ndef f(): return N", "n.txt"),
        ("class A:\n  def g(self): return self.n\nclass B(A):\n  n = 1\nf = B", "B.n"),
    ],
    ids=["pattern", "file loaded on import", "attribute of a subclass"],
)
def test_data_that_a_function_reads_indirectly_is_a_suspect(diagnose, source, culprit):
    call = "m.B().g()" if "class" in source else "m.f()"
    test = f"import m\ndef test_it():\n    assert {call} == 2\n"
    evidence = diagnose({"m.py": source, "n.txt": "1", "tests/test_m.py": test})
    assert any(culprit in (s.symbol, s.file) and "used by" in s.why for s in evidence.suspects[:4])


def test_a_constructor_is_blamed_for_the_field_that_it_left_unset(diagnose):
    files = {
        "m.py": "class Box:\n    def __init__(self):\n        self.width = 1\n"
        "    def area(self):\n        return self.width * self.depth\n",
        "tests/test_m.py": "import m\ndef test_new():\n    m.Box()\n"
        "def test_area():\n    m.Box().area()\n",
    }
    suspects = diagnose(files).suspects[:2]
    assert ("Box.__init__", True) in [(s.symbol, "names its class" in s.why) for s in suspects]


@pytest.mark.parametrize("order", ["abc", "cba"])
def test_what_ran_long_before_the_failure_comes_last_and_calls_are_shown(make_tree, order):
    source = "".join(f"def {name}(x):\n    return x\n" for name in "abc")
    line = {"a": (2,), "b": (4,), "c": (6,)}
    calls = [Call("m.py", f, line[f], step, "x=7", "returned 7") for step, f in enumerate(order)]
    coverage = Coverage({"t": {"m.py": span(1, 6)}})
    clues = Clues([Failure("t", calls=tuple(calls))], coverage)
    evidence = gather(SymbolIndex(), make_tree({"m.py": source}), clues)
    assert symbols(evidence)[-1] == order[0]
    assert f"  {order[-1]}(x=7) returned 7" in evidence.context.splitlines()


def test_with_one_footprint_for_all_passing_tests_the_unshared_line_still_leads(diagnose):
    failing = {"tests/test_shop.py::test_large": {"shop.py": span(10, 17) | span(26, 26)}}
    coverage = Coverage(failing, {"all": {"shop.py": span(10, 16) | span(18, 30)}})
    assert symbols(diagnose(WRONG_DISCOUNT, coverage=coverage))[0] == "discount"


def test_code_that_ran_only_to_print_the_failure_is_no_suspect(diagnose):
    files = {
        "box.py": "def label():\n    return 'box'\nclass Box:\n    def size(self):\n"
        "        return 1\n    def __repr__(self):\n        return label()\n",
        "tests/test_box.py": "from box import Box\ndef test_size():\n"
        "    assert Box().size() == 2, f'{Box()!r}'\n",
    }
    assert not {"label", "Box.__repr__"} & set(symbols(diagnose(files)))


def test_a_failed_import_leads_to_the_renamed_function(diagnose):
    evidence = diagnose(broken("def postage(", "def postage_for("))
    assert "postage_for" in symbols(evidence)[:3]
    assert {suspect.file for suspect in evidence.suspects[:3]} == {"shop.py"}
    assert "def postage_for(zone):" in evidence.context


def test_a_syntax_error_is_shown_where_it_is(diagnose):
    evidence = diagnose(broken("amount * RATE", "amount * * RATE"))
    assert symbols(evidence)[0] == "tax"
    assert "    return amount * * RATE" in evidence.context.splitlines()


def test_a_test_that_breaks_before_reaching_the_source_is_the_suspect(diagnose):
    assert symbols(diagnose(broken("tax(3)", "txa(3)")))[0] == "test_levy"


def test_the_hunk_that_broke_the_tests_outranks_coverage_and_is_shown(diagnose):
    red = broken("RATE = 2", "RATE = 3", broken("math.floor(amount)", "int(amount)"))
    hunks = "--- a/shop.py\n+++ b/shop.py\n@@ -5 +5 @@\n-RATE = 2\n+RATE = 3\n"
    breakage = Breakage("ab" * 20, "Raise the rate", (change("shop.py", SHOP, red),), hunks)
    evidence = diagnose(red, breakage=breakage)
    assert symbols(evidence) == ["RATE", "tax"]
    assert evidence.suspects[0].why.startswith("line 5 changed when the tests broke")
    assert all(part in evidence.context for part in ("abababababab", "Raise the rate", hunks))


@pytest.mark.parametrize("edited", ["left", "right"])
def test_a_recent_change_decides_between_equals(diagnose, edited):
    files = {
        "m.py": "def left():\n    return 1\n\ndef right():\n    return 1\n",
        "tests/test_m.py": "import m\ndef test_it():\n    assert m.left() + m.right() == 3\n",
    }
    before = broken(f"{edited}():\n", f"{edited}():\n    gone()\n", files)
    assert symbols(diagnose(files, recent=[change("m.py", before, files)]))[0] == edited


@pytest.mark.parametrize(
    "failures",
    [
        [],
        [Failure("crash")],
        [Failure("gone.py::test", "gone.py", 3, frames=(Frame("/usr/lib/x.py", 1),))],
        [Failure("x", frames=(Frame("shop.py", 10**9), Frame("shop.py", -1)))],
    ],
)
def test_failures_that_point_at_no_code_give_no_suspects(make_tree, failures):
    evidence = gather(SymbolIndex(), make_tree(SHOP), Clues(failures))
    assert evidence.suspects == ()
    assert all(failure.name in evidence.context for failure in failures)


@pytest.mark.parametrize("content", ["a = 1\nb = ?\n", "", b"\0\1", b"\xff\xfe"])
@pytest.mark.parametrize("path", ["settings.toml", "settings.py"])
def test_the_place_that_a_checker_flagged_is_the_suspect(make_tree, path, content):
    clues = Clues([Failure("lint", path, 1, "E1", "bad value")])
    evidence = gather(SymbolIndex(), make_tree({path: content}), clues)
    assert evidence.suspects[0].file == path
    assert b"bad value" in evidence.context.encode()


def test_a_failing_doctest_leads_to_the_function_that_it_documents(make_tree):
    clues = Clues([Failure("shop.py::shop.postage", "shop.py", error_type="DocTestFailure")])
    assert symbols(gather(SymbolIndex(), make_tree(SHOP), clues))[0] == "postage"
