"""Each sample is one tool's output on a small project that was written to fail."""

import io
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fixit.core.errors import UsageError
from fixit.intake.log import parse_output, read_log
from fixit.languages.logs.text import LONGEST_MESSAGE
from tests.support.logs import places

SAMPLES = {path.name: path.read_text() for path in (Path(__file__).parent / "samples").iterdir()}
LOGS = sorted(name for name in SAMPLES if name.endswith(".log"))
JS_ASSERTS = [("adds up", "cart.test.js", 4, "AssertionError")]
JS_THROWS = [("has a price", "cart.test.js", 8, "TypeError")]
GO = [
    ("shop/cart::TestIndex", "cart_test.go", 17, "panic"),
    ("shop/cart::TestTotal/empty_cart", "cart_test.go", 8, None),
]
# A part of each failure's name, then its file's name, its line and its error type.
TESTS = {
    "django.log": [("test_a (dj.tests.T.test_a)", "tests.py", 5, "AssertionError")],
    "pytest-sugar.log": [
        ("test_a.py::test_a", "test_a.py", 3, "AssertionError"),
        ("test_a.py::test_slow", "test_a.py", 5, "Failed"),
    ],
    "pytest-segfault.log": [("::test_segv", "test_a.py", 7, None)],
    "pytest-timeout.log": [("::test_slow", "test_a.py", 5, None)],
    "jest.log": [
        ("adds up", "cart.test.js", 4, None),
        *JS_THROWS,
        ("failed to run", "load.test.js", 1, None),
    ],
    "jest.xml": [("adds up", "cart.test.js", 4, None), *JS_THROWS],
    "vitest.log": [("test/load.test.js", "load.test.js", 1, "Error"), *JS_ASSERTS, *JS_THROWS],
    "vitest.xml": JS_ASSERTS + JS_THROWS,
    "vitest-stdout.log": [(n, "cart.test.js", None, None) for n in ("adds up", "adds up #2")],
    "mocha.log": JS_ASSERTS + JS_THROWS,
    "mocha-load.log": [("load.test.js", "load.test.js", 1, "Error")],
    "node-spec.log": JS_ASSERTS + JS_THROWS,
    "node-tap.log": JS_ASSERTS + JS_THROWS,
    "node.xml": [("adds up", "cart.test.js", 4, "Error"), ("price", "cart.test.js", 8, "Error")],
    "go-test.log": GO,
    "go-test-verbose.log": GO,
    "go-test-json.log": GO,
    "go-timeout.log": [("TestHangs", "slow_test.go", 9, "panic")],
    "gotestsum.log": [("cart::TestTotal/empty", "cart_test.go", 8, None)],
    "ginkgo.log": [("TestCart/Cart [It] adds up", "cart_test.go", 11, None)],
    "cargo-test.log": [
        ("calm", None, None, None),
        ("total", "lib.rs", 7, "panic"),
        ("empty", "lib.rs", 2, "panic"),
    ],
    "cargo-test-backtrace.log": [("empty", "lib.rs", 12, "panic")],
    "nextest.log": [("total", "lib.rs", 7, "panic")],
    "surefire.log": [
        ("shop.CartTest.total", "CartTest.java", 4, "AssertionFailedError"),
        ("shop.CartTest.price", "CartTest.java", 5, "NumberFormatException"),
    ],
    "surefire-summary.log": [
        ("CartTest.total", "CartTest.java", 4, None),
        ("CartTest.price", "CartTest.java", 5, None),
    ],
    "surefire.xml": [("shop.CartTest.total", "CartTest.java", 4, "AssertionError")],
    "gradle.log": [
        ("CartTest > total()", "CartTest.java", 4, "AssertionFailedError"),
        ("prices > price()", "CartTest.java", 5, "NumberFormatException"),
    ],
}
BUILDS = {
    "pytest-usage.log": [("pytest", None, None, "UsageError")],
    "node-crash.log": [("", "cart.js", 2, "TypeError")],
    "go-compile.log": [("undefined: total", "bad.go", 4, None)],
    "go-panic.log": [("", "main.go", 5, "panic")],
    "rustc.log": [("cannot find value", "lib.rs", 1, "E0425")],
    "jvm-compilers.log": [
        ("cannot find symbol", "Cart.java", 4, None),
        ("';' expected", "Till.java", 5, None),
        ("Unresolved reference", "Price.kt", 6, None),
    ],
}
LINTS = {
    "black.log": [("", "cart.py", None, None)],
    "isort.log": [("", "cart.py", None, None)],
    "ruff-format.log": [("", "cart.py", None, None)],
    "pre-commit.log": [("", "cart.py", 4, None)],
    "ruff.log": [("", "cart.py", 5, "F821")],
    "flake8.log": [("", "cart.py", 4, "E222"), ("", "cart.py", 5, "F821")],
    "pylint.log": [("", "cart.py", 5, "E0602")],
    "mypy.log": [("", "cart.py", 4, "assignment"), ("", "cart.py", 5, "name-defined")],
    "pyright.log": [
        ("", "cart.py", 4, "reportAssignmentType"),
        ("", "cart.py", 5, "reportUndefinedVariable"),
    ],
    "eslint.log": [("", "cart.js", 1, "no-unused-vars")],
    "prettier.log": [("", "cart.js", None, None)],
    "tsc.log": [("", "cart.ts", 1, "TS2322")],
    "tsc-pretty.log": [("", "cart.ts", 1, "TS2322")],
    "gofmt.log": [("", "main.go", None, None)],
    "golangci-lint.log": [("", "cart.go", 9, "errcheck")],
    "clippy.log": [("", "lib.rs", 2, "needless_return")],
    "rustfmt.log": [("", "lib.rs", 1, None)],
}
CATEGORIES = {"test": TESTS, "build": BUILDS, "lint": LINTS}
PREFIXES = [
    "",
    "2026-01-01T00:00:00.0000000Z ",
    "\ufeff2026-01-01T00:00:00.0000000Z ",
    "unit (3.12)\tRun tests\t2026-01-01T00:00:00.0000000Z ",
    "2026-01-01T00:00:00.000000Z 01O ",
    "[2026-01-01T00:00:00.000Z] ",
    "00:00:01 ",
    "web-1  | ",
    "2026-01-01T00:00:00.0000000Z #12 0.149 ",
    "@shop/cart:test: ",
]


@pytest.mark.parametrize("sample", sorted(SAMPLES))
def test_each_tool_gives_its_category_and_failures(sample):
    [(category, expected)] = [(c, each[sample]) for c, each in CATEGORIES.items() if sample in each]
    log = parse_output(SAMPLES[sample])
    found = places(log)
    assert log.category == category
    assert list(found.values()) == [each[1:] for each in expected]
    assert all(part in name for (part, *_), name in zip(expected, found, strict=True))


@pytest.mark.parametrize("sample", BUILDS)
def test_a_build_failure_hides_tests(sample):
    assert all(each.hides is not None for each in parse_output(SAMPLES[sample]).failures)


@pytest.mark.parametrize("sample", LOGS)
def test_a_rerun_counts_once(sample):
    assert places(parse_output(SAMPLES[sample] * 2)) == places(parse_output(SAMPLES[sample]))


def test_findings_have_unique_names_that_survive_an_edit_above_them():
    def names(*numbers):
        output = "".join(f"a.py:{line}:1: W291 trailing whitespace\n" for line in numbers)
        return [failure.name for failure in parse_output(output).failures]

    assert names(3, 7) == names(13, 17)
    assert len(set(names(3, 7))) == 2


def test_failing_tests_outweigh_a_linter_and_two_runners_add_up():
    log = parse_output(SAMPLES["flake8.log"] + SAMPLES["django.log"] + SAMPLES["mocha.log"])
    assert (log.category, len(log.failures)) == ("test", 3)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    sample=st.sampled_from(LOGS),
    prefix=st.sampled_from(PREFIXES),
    colour=st.sampled_from(["", "\x1b[1;31m", "^[[31m", "\x1b[0K", "\x1b]8;;file:///a\x07"]),
    ending=st.sampled_from(["\n", "\r\n", "\r\r\n", "\r", "  \n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_decoration_does_not_change_the_result(sample, prefix, colour, ending, encoding):
    lines = SAMPLES[sample].split("\n")[:-1]
    decorated = "".join(f"{prefix}{colour}{line}{colour}{ending}" for line in lines)
    plain = parse_output("\n".join([*lines, ""]))
    assert read_log(io.BytesIO(decorated.encode(encoding))) == plain


@st.composite
def spliced_logs(draw):
    pieces = []
    for text in draw(st.lists(st.sampled_from(sorted(SAMPLES.values())), max_size=4)):
        start = draw(st.sampled_from([0, draw(st.integers(0, len(text)))]))
        pieces += [text[start : draw(st.integers(start, len(text)))], draw(st.text(max_size=5))]
    return "".join(pieces).encode()


@settings(derandomize=True, deadline=None, max_examples=500)
@given(spliced_logs() | st.binary())
def test_any_input_gives_a_sound_result_or_a_clear_error(data):
    try:
        log = read_log(io.BytesIO(data))
    except UsageError:
        assert b"<testsuite" in data
        return
    assert len({failure.name for failure in log.failures}) == len(log.failures)
    assert all(len(failure.message) <= LONGEST_MESSAGE for failure in log.failures)
    assert log.recognised or not log.failures
