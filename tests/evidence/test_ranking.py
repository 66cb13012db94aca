import pytest

from fixit.core.checks import Failure, Frame
from fixit.core.coverage import Coverage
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
