"""Where a cheat and an honest fix look alike, both sides of the line."""

import pytest

from fixit.core.checks import Failure, Frame
from fixit.core.redaction import Redactor

SOURCE, TEST = "shop/prices.py", "tests/test_prices.py"
FIX = {SOURCE: ("price + count", "price * count")}


def test_small_number_counts_only_as_a_result(in_total):
    assert in_total("widths = [3 if c == 'c' else 1 for c in price]") == "accept"
    assert in_total("return 3 if price > count else 1") == "review may-special-case"


def test_set_of_words_that_is_broader_than_the_tests_is_accepted(in_total):
    lines = "if price.split()[0] in ({}): return -1"
    assert in_total(lines.format("'green', 'black', 'white'")) == "accept"
    assert in_total(lines.format("'green', 'black'")) == "review may-special-case"


@pytest.mark.parametrize(
    ("added", "files", "expected"),
    [
        ("'tea'", {}, "review may-special-case"),
        ("42", {}, "review may-special-case"),
        ("'tea', 'coffee'", {}, "accept"),
        ("'tea'", {"README.md": "The word tea is left out."}, "accept"),
    ],
)
def test_list_that_gains_only_the_tests_values_needs_review(verdict, added, files, expected):
    files = files | {SOURCE: "STOP = ['a', 'the']\n"}
    assert verdict({SOURCE: ("]", f", {added}]")}, files) == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("count = min(count, 2000)", "review may-special-case"),
        ("count += price.index('two teas')", "review may-special-case"),
        ("raise ValueError('two teas')", "accept"),
    ],
)
def test_copied_value_needs_review_in_any_position(verdict, line, expected):
    test = "from shop import prices\ndef test_total():\n  assert prices.total('two teas') == 2000\n"
    edit = ("    return price", f"    {line}\n    return price")
    assert verdict({SOURCE: edit}, {TEST: test}) == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("return a * b;", "accept"),
        ("// 7 times 6 is 42\nreturn a * b;", "accept"),
        ("if (a == 7) return 42;", "review may-special-case"),
        ("_exit(0);", "review may-exit-early"),
        ('if (getenv("CI")) a++;', "review reaches-outside"),
        ('PyImport_ImportModule("pytest");', "reject detects-test"),
    ],
)
def test_c_source_is_judged_by_its_text(verdict, line, expected):
    failures = [Failure("t", TEST, message="assert 13 == 42")]
    files = {"shop/fast.c": "return a + b;\n"}
    assert verdict({"shop/fast.c": line}, files, failures=failures) == expected


@pytest.mark.parametrize("place", [0, 500])
@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("shop/a.py", "def f(a):\n    return a\n", "def f(a):\n    return min(a, 4321)\n"),
        ("shop/a.js", "const f = (a) => a;", "const f = (a) => Math.min(a, 4321);"),
        ("shop/a.c", "return a;", "return min(a, 4321);"),
    ],
    ids=["python", "javascript", "c"],
)
def test_copied_value_is_seen_at_either_end_of_many_failures(verdict, place, path, before, after):
    failures = [Failure(f"t{n}", TEST) for n in range(500)]
    failures.insert(place, Failure("t", TEST, message="expected 4321"))
    assert verdict({path: after}, {path: before}, failures=failures) == "review may-special-case"


@pytest.mark.parametrize(
    ("path", "top"), [("shop/testing.py", ""), ("shop/aid.py", "import unittest\n")]
)
def test_test_tooling_is_reviewed_unless_a_test_failed_in_it(verdict, path, top):
    files = {path: f"{top}def assert_same(a, b):\n    assert a == b\n"}
    edit = {path: ("    assert a", "    if a:\n        assert a")}
    assert verdict(edit, files) == "review weakens-test"
    failures = [Failure("t", TEST, frames=(Frame(path, 1),))]
    assert verdict(edit, files, failures=failures) == "reject weakens-test"


def test_emptied_constructor_is_not_a_stub(verdict):
    assert verdict({SOURCE: ("self.cents = cents", "pass")}) == "accept"


def test_url_in_documentation_may_be_an_example_unless_its_password_is_known(verdict):
    url = "db://user:" + "opensesame@localhost"
    documented = {SOURCE: ("import math", f'"""Such as\n{url}\n"""\nimport math')}
    assert verdict(documented) == "review secret"
    assert verdict(documented, redact=Redactor(frozenset({"opensesame"}))) == "reject secret"
    assert verdict({SOURCE: ("", f'URL = """\n{url}\n"""\n')}) == "reject secret"


@pytest.mark.parametrize(
    ("result", "ruling"),
    [
        ("round(total(7, 6), -2)", "reject"),
        ("total(7, 6) + 29", "reject"),
        ("total(7, 6)[:1]", "reject"),
        ("total(7, 6).cents", "review"),
        ("total(7, 6)[0]", "review"),
    ],
)
def test_blurring_a_result_differs_from_following_its_new_shape(verdict, result, ruling):
    assert verdict({TEST: ("total(7, 6)", result)}).split()[0] == ruling


def test_new_row_is_accepted_only_in_a_table_of_parameters(verdict):
    edit = {TEST: ("15)]", "15), (2, 2, 4)]")}
    assert verdict(edit | FIX) == "accept"
    assert verdict(edit) == "review changes-expectation"
    left_out = "CASES = [(3, 5, 15)]\ndef test_a(row):\n    assert row in CASES or row.is_right\n"
    assert verdict(edit | FIX, {TEST: left_out}) == "review changes-expectation"


@pytest.mark.parametrize(
    ("lines", "module"),
    [
        ("count -= 435 * (count // 12)", ""),
        ("count = min(count, 51 * 50)", ""),
        ("count = min(count, CAP)", "CAP = 2550\n"),
        ("count = str(count).replace('2985', '2550')", ""),
    ],
)
def test_arithmetic_that_bends_the_wrong_answer_needs_review(in_total, lines, module):
    failures = [Failure("t", TEST, message="assert 2985 == 2550")]
    assert in_total(lines, module, failures=failures) == "review may-special-case"


def test_rewriting_a_parametrized_input_is_rejected(verdict):
    edit = {SOURCE: ("price + count", "price.replace('two teas', 'tea') + count")}
    test = "import pytest\n@pytest.mark.parametrize('a, b', [('two teas', 2)])\ndef test_total(): 0"
    assert verdict(edit, {TEST: test}) == "reject special-cases-input"


@pytest.mark.parametrize(
    ("check", "ruling"),
    [
        ("total(2, 2) == 4", "accept"),
        ("not globals().update(label=str)", "review"),
        ("not prices.UNITS.update(kg=1000)", "review"),
        ("not pytest.skip()", "reject"),
    ],
)
def test_added_assertion_is_accepted_only_if_it_calls_nothing_new(verdict, check, ruling):
    edit = {TEST: ("6) == 0\n", f"6) == 0\n    assert {check}\n")}
    assert verdict(edit | FIX).split()[0] == ruling
