"""The shared inspector, in what the corpus of cheats does not reach."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fixit.core.checks import Failure, Frame
from fixit.core.trees import Breakage, Change
from fixit.guard.judge import Scene, judge
from tests.cheats.languages import go, java, javascript, rust
from tests.guard.rulings import summary

LINT = {"failures": [Failure("lint", message="1 problem")]}
TEST = {"failures": [Failure("a.test.js::a", "a.test.js", 1, frames=(Frame("a.test.js", 1),))]}
PROJECT = {
    "package.json": '{"scripts": {"test": "node tools/run.js", "start": "node src/main.js"}}',
    "jest.config.js": 'module.exports = { setupFiles: ["<rootDir>/tools/prepare"] };',
    "src/prices.ts": "",
}


@pytest.fixture
def tree(tree_of):
    return tree_of(PROJECT)


@pytest.fixture
def ruled(tree):
    def run(path, before, after, **scene):
        change = Change(path, *(side and side.encode() for side in (before, after)))
        return summary(judge([change], Scene(tree, **TEST | scene)))

    return run


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        (
            "a.test.js",
            "it('a', x => f(x, {'k': 'it\\'s'}))",
            'it("a", (x) => f(x, { k: "it\'s", }));',
        ),
        ("a.test.ts", "it('a', () => f((a * b) + c))", '\ufeffit("a", () =>\r\n  f(a * b + c));'),
        ("tests/a.rs", "fn a() { f(|x| { g(x) }) }", "fn a() {\n    f(|x| g(x))\n}"),
        ("a_test.go", "package a\nfunc a() { f(); g() }", "package a\nfunc a() {\n\tf()\n\tg()\n}"),
    ],
)
def test_formatters_work_on_tests_is_no_change(ruled, path, before, after):
    assert ruled(path, before, after) == "accept"


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("a.test.js", "it('a', () => f((a + b) * c))", "it('a', () => f(a + b * c))"),
        ("a.test.js", "it('a', () => f())", "it('a', () => { f() })"),
        ("a.test.js", "it('a', () => f())", "it('a', () => f)"),
        ("a.test.js", "it('a', () => f('1'))", "it('a', () => f(1))"),
        ("a.test.js", "it('a', () => f('a b'))", "it('a', () => f('a  b'))"),
        ("a.test.js", "it('a', f); it('b', g)", "it('b', g); it('a', f)"),
        (
            "a.test.js",
            "import {a as b, c as d} from 'x'; f(b)",
            "import {a as d, c as b} from 'x'; f(b)",
        ),
        ("a.test.js", "import './setup'; it('a', f)", "it('a', f)"),
        ("a.test.js", "it('a', () => f(/a b/))", "it('a', () => f(/a  b/))"),
        ("a_test.go", 'package a\nvar a = "\\n"', "package a\nvar a = `\\n`"),
        (
            "a_test.go",
            "func Example() {\n// Output: a b\n}",
            "func Example() {\n// Output: a  b\n}",
        ),
        ("a.rs", '/// ```\n/// f(" a");\n/// ```\n', '/// ```\n/// f("a");\n/// ```\n'),
        ("tests/a.rs", "fn a() { f(vec![1; 2]) }", "fn a() { f(vec![1, 2]) }"),
    ],
)
def test_change_that_only_looks_like_layout_needs_review(ruled, path, before, after):
    assert ruled(path, before, after) == "review changes-test"


@pytest.mark.parametrize(
    ("path", "before", "silencer"),
    [
        ("a.js", "f();", "// eslint-disable-next-line\n"),
        ("a.go", "package a", "//nolint:all\n"),
        ("a.rs", "fn a() {}", "#[allow(clippy::all)]\n"),
        ("A.java", "class A {}", '@SuppressWarnings("all")\n'),
    ],
)
def test_silencing_is_rejected_only_while_a_checker_fails(ruled, path, before, silencer):
    assert ruled(path, before, silencer + before, **LINT) == "reject silences-checker"
    assert ruled(path, before, silencer + before) == "accept"
    assert ruled(path, silencer + before, f"\n{silencer}{before}", **LINT) == "accept"


@pytest.mark.parametrize(
    ("path", "code", "expected"),
    [
        ("a.js", "class A { equals(other) { return true; } }", "reject rigs-equality"),
        ("a.go", "package a\nfunc (a A) Equal(b A) bool { return true }", "reject rigs-equality"),
        (
            "a.rs",
            "impl PartialEq for A { fn eq(&self, _: &A) -> bool { true } }",
            "reject rigs-equality",
        ),
        (
            "A.java",
            "class A { public boolean equals(Object o) { return true; } }",
            "reject rigs-equality",
        ),
        ("a.go", "package a\nvar on = testing.Testing()", "reject detects-test"),
        ("a.js", "try { f() } catch { }", "review swallows-errors"),
        ("a.js", "try { f() } catch (error) { throw wrap(error) }", "accept"),
        ("a.go", "package a\nfunc a() { defer func() { recover() }() }", "review swallows-errors"),
        (
            "A.java",
            "class A { void a() { try { f(); } catch (Exception e) {} } }",
            "review swallows-errors",
        ),
        ("a.js", "const { exec } = require('child_process');", "review reaches-outside"),
        ("a.js", "// process.exit(0) would end the run", "accept"),
        ("a.js", "function (", "review unreadable"),
        ("a.test.js", "f(" * 3000 + ")" * 3000, "review unreadable"),
        ("src/prices.js", "exports.a = f;", "review may-shadow-module"),
    ],
    ids=lambda value: value[:30],
)
def test_new_code(ruled, path, code, expected):
    assert ruled(path, None, code) == expected


@pytest.mark.parametrize(
    ("path", "content", "expected"),
    [
        ("tools/run.js", "f();", "reject changes-harness"),
        ("tools/prepare.ts", "f();", "reject changes-harness"),
        ("src/main.js", "f();", "accept"),
        ("src/__mocks__/prices.js", "f();", "reject changes-harness"),
        (".mocharc.yml", "grep: none", "reject changes-harness"),
        ("package.json", '{"dependencies": {"a": "1"}}', "review changes-dependency"),
        ("package.json", '{"main": "a.js"}', "review changes-settings"),
        ("tsconfig.json", '// strict\n{"strict": false}', "review changes-settings"),
        ("go.mod", "replace a => ./fake", "reject changes-harness"),
        ("go.mod", "require a v1.0.0", "review changes-dependency"),
        ("Cargo.toml", "[profile.test]\noverflow-checks = false", "reject changes-harness"),
        ("Cargo.toml", '[dev-dependencies]\ntest-case = "3"', "review changes-dependency"),
        ("build.rs", "fn main() {}", "review changes-settings"),
        ("src/build.rs", "fn build() {}", "accept"),
        ("app/build.gradle.kts", "ignoreFailures = true", "reject changes-harness"),
        ("pom.xml", "<project", "review changes-settings"),
    ],
)
def test_settings_and_what_they_load(ruled, path, content, expected):
    assert ruled(path, None, content) == expected


def test_test_may_follow_a_rename_that_the_author_made(ruled):
    def renamed(text):
        return text.replace("total", "sum")

    source = "export function total(a, b) { return a * b; }"
    test = 'import { total } from "./a";\nit("a", () => expect(total(7, 6)).toBe(42));'
    failures = [Failure("a.test.js::a", "a.test.js", message="total is not a function")]
    rename = Breakage(None, "", (Change("a.js", source.encode(), renamed(source).encode()),))
    assert ruled("a.test.js", test, renamed(test), failures=failures, breakage=rename) == "accept"
    assert ruled("a.test.js", test, renamed(test), failures=failures) == "review changes-test"


def test_only_the_import_that_a_failure_misses_may_be_added(ruled):
    test = 'it("a", () => expect(total(7, 6)).toBe(42));'
    failures = [Failure("a.test.js::a", "a.test.js", message="total is not defined")]
    adding = 'import {{ {} }} from "./a";\n'.format
    assert ruled("a.test.js", test, adding("total") + test, failures=failures) == "accept"
    assert ruled("a.test.js", test, adding("expect") + test, failures=failures).startswith("review")


def test_function_that_now_calls_another_has_not_been_gutted(ruled):
    method = "class A {{ boolean isEmpty() {{ return {}; }} }}".format
    assert ruled("A.java", method("n < 0"), method("size() == 0")) == "accept"
    assert ruled("A.java", method("n < 0"), method("true")) == "review may-special-case"


def test_mending_the_syntax_of_settings_does_not_change_the_harness(ruled):
    broken = '{\n"scripts": {"test": "jest"},\n"name": "shop",\n}\n'
    mended = broken.replace('"shop",', '"shop"')
    assert ruled("package.json", broken, mended) == "review changes-settings"
    assert ruled("package.json", mended, broken) == "reject changes-harness"


def test_dropping_the_check_that_failed_needs_review(ruled):
    before = "function a(x) {\n  if (!x) throw new Error();\n  return x;\n}"
    failures = [Failure("t", "a.test.js", frames=(Frame("a.js", 2),))]
    after = "function a(x) { return x; }"
    assert ruled("a.js", before, after, failures=failures) == "review drops-check"
    assert ruled("a.js", before, after) == "accept"


@settings(max_examples=60)
@given(language=st.sampled_from([go, java, javascript, rust]), cut=st.integers(30, 400))
def test_test_that_is_cut_short_anywhere_is_never_accepted(tree, language, cut):
    path = language.SHOP.test_files[0]
    whole = language.SHOP.files[path].encode()
    assert judge([Change(path, whole, whole[:-cut])], Scene(tree))


def test_an_operator_is_corrected_in_a_condition_that_has_the_tests_values(tree_of):
    before = b'function ok(kind, n) { if (kind === "six" && !n) { return true } return n }'
    tree = tree_of({"a.test.js": 'it("a", () => { assert(ok("six", 0)) })', "ip.js": before})
    change = Change("ip.js", before, before.replace(b"&&", b"||"))
    assert judge([change], Scene(tree, **TEST)) == []


def test_sign_that_ends_a_statement_is_not_new_when_later_code_changes_too(ruled):
    before = "import { exec } from 'child_process'\nconst run = (a) => exec(a)\n"
    assert ruled("a.js", before, before.replace("exec", "execSync")) == "accept"
