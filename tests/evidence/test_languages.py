"""Evidence in languages whose runs may give no coverage, or whose tests live in the source."""

import pytest

from fixit.core.checks import Failure, Frame
from fixit.core.coverage import Coverage, span
from fixit.evidence.gather import Clues, gather
from fixit.symbols.index import SymbolIndex


@pytest.fixture
def evidence_of(make_tree):
    return lambda files, *failures, **clues: gather(
        SymbolIndex(), make_tree(files), Clues(failures, **clues)
    )


def failed(name, path, line, message="left != right"):
    return Failure(name, path, line, "AssertionError", message, (Frame(path, line),))


RUST = """\
pub fn double(n: u8) -> u8 {
    n + 2
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn doubles() {
        assert_eq!(double(3), 6);
    }
}
"""


@pytest.mark.parametrize("ran", [{}, {"src/lib.rs": span(1, 3) | span(10, 12)}])
def test_a_test_in_a_source_file_is_shown_and_not_suspected(evidence_of, ran):
    failure = failed("src/lib.rs::tests::doubles", "src/lib.rs", 11)
    coverage = Coverage({failure.name: ran} if ran else {})
    evidence = evidence_of({"src/lib.rs": RUST}, failure, coverage=coverage)
    assert [suspect.symbol for suspect in evidence.suspects] == ["double"]
    assert "tests.doubles (9-12), the failing test" in evidence.context
    assert "assert_eq!(double(3), 6);" in evidence.context


def test_with_no_coverage_calls_are_followed_far_and_through_interfaces(evidence_of):
    files = {
        "src/Till.java": """\
class Till {
    Rule rule;
    int total() { return sum(); }
    int sum() { return line(); }
    int line() { return rule.apply(1); }
    void print() { a(); b(); c(); }
}
""",
        "src/Rule.java": "interface Rule { int apply(int n); }\n",
        "src/Half.java": """\
class Half implements Rule {
    public int apply(int n) {
        int half = n / 3;
        int rest = n - half;
        return rest;
    }
}
""",
        "test/ShopTest.java": """\
class ShopTest {
    @Test void works() {
        assertEquals(1, new Till().total());
        new Till().print();
    }
}
""",
    }
    evidence = evidence_of(files, failed("ShopTest::works", "test/ShopTest.java", 3))
    symbols = [suspect.symbol for suspect in evidence.suspects]
    assert "int half = n / 3;" in evidence.context
    assert symbols.index("Till.print") > symbols.index("Till.line")


def test_the_failing_row_of_a_long_table_is_shown(evidence_of):
    rows = "".join(
        f'\t\t{{\n\t\t\tname: "size {n}th",\n\t\t\twant: {n}00,\n\t\t}},\n' for n in range(99)
    )
    files = {
        "size.go": "package a\nfunc Size() int {\n\treturn 1\n}\n",
        "size_test.go": f"package a\nfunc TestSize() {{\n\tx := []r{{\n{rows}\t}}\n\tSize()\n}}",
    }
    context = evidence_of(files, failed(".::TestSize/size_17th", "size_test.go", 401)).context
    assert '\t\t{\n\t\t\tname: "size 17th",\n\t\t\twant: 1700,\n\t\t},' in context
    assert "size 30th" not in context


def test_the_call_that_made_the_failing_test_is_shown(evidence_of):
    helper = "function check(name, n) {\n  it('can read the ' + name, () => {\n    ok(n)\n  })\n}\n"
    calls = "".join(f"  check('{n}th kind', {n})\n" for n in range(10, 60))
    files = {"a.test.js": f"{helper}describe('a parser of messages', () => {{\n{calls}}})\n"}
    failure = failed("a.test.js::a parser of messages::can read the 37th kind", "a.test.js", 3)
    assert "check('37th kind', 37)" in evidence_of(files, failure).context


def test_a_test_is_named_by_its_titles(evidence_of):
    test = "import { add } from './a'\ndescribe('calc', () => {\n  it('adds', () => add(1))\n})\n"
    files = {"a.js": "exports.add = (n) => n - 1\n", "a.test.js": test}
    evidence = evidence_of(files, failed("a.test.js::calc::adds", "a.test.js", 3))
    assert "calc > adds" in evidence.context
    assert '"calc"' not in str(evidence)


def test_with_no_coverage_a_test_that_unwraps_an_error_is_not_blamed(evidence_of):
    source = RUST.replace("assert_eq!(double(3), 6);", "keep(double(3));\n        kept().unwrap();")
    frames = (Frame("src/lib.rs", 12),)
    failure = Failure("src/lib.rs::tests::doubles", error_type="panic", frames=frames)
    assert evidence_of({"src/lib.rs": source}, failure).suspects[0].symbol == "double"


def test_a_function_inside_a_long_one_is_suspected_in_its_place(evidence_of):
    source = (
        "export function make() {\n  function up(n) {\n    return n - 1\n  }\n" + "\n" * 80 + "}\n"
    )
    failure = failed("a.test.js::counts", "a.test.js", 1)
    evidence = evidence_of(
        {"a.js": source, "a.test.js": "it('counts', () => check())\n"},
        failure,
        coverage=Coverage({failure.name: {"a.js": span(3, 3)}}),
    )
    assert [suspect.symbol for suspect in evidence.suspects] == ["make.up"]


def test_with_no_coverage_a_macro_s_test_leads_to_a_trait_in_another_file(evidence_of):
    files = {
        "src/lib.rs": """\
pub struct Name;
impl Text for str {
    fn shout(&self) -> String { Name.to_string() }
}
#[cfg(test)]
mod tests {
    macro_rules! case {
        ($name:ident: $text:expr) => { #[test] fn $name() { assert!($text.shout()) } };
    }
    case!(short: "a");
}
""",
        "src/show.rs": "impl Display for Name {\n    fn fmt(&self) { wrong() }\n}\n",
    }
    evidence = evidence_of(files, failed("src/lib.rs::tests::short", "src/lib.rs", 10))
    assert [suspect.symbol for suspect in evidence.suspects[:2]] == ["str.shout", "Name.fmt"]


SHAPES = {
    "area.go": "package a\ntype B struct {\n\tside int\n}\nfunc Area(b B) {\n\tuse(b.side)\n}\n",
    "area_test.go": "package a\nfunc TestArea() {\n\tSurface()\n}\n",
}


def test_a_test_that_does_not_compile_leads_to_the_file_that_it_is_named_after(evidence_of):
    failure = Failure(".::build", "area_test.go", 3, message="undefined: Surface", hides=".::")
    evidence = evidence_of(SHAPES, failure)
    assert evidence.suspects[0].symbol == "Area"
    assert "side int" in evidence.context


def test_a_compile_error_comes_with_the_signatures_that_its_line_uses(evidence_of):
    files = {
        "long.go": "package a\nfunc Long(width, height int) {\n" + "\twork()\n" * 300 + "}\n",
        "use.go": "package a\nfunc Use() {\n\tLong(1)\n}\n",
    }
    failure = Failure(".::build", "use.go", 3, "CompileError", "not enough arguments", hides=".::")
    context = evidence_of(files, failure).context
    assert "\tLong(1)" in context
    assert "func Long(width, height int) {" in context


def test_a_method_that_a_null_pointer_s_message_quotes_was_not_called_wrongly(evidence_of):
    source = (
        "class A {\n  int size() { return 1; }\n  int run(A a) {\n    return a.size();\n  }\n}\n"
    )
    message = 'Cannot invoke "A.size()" because "a" is null'
    failure = Failure("T::runs", None, None, "NullPointerException", message, (Frame("A.java", 4),))
    assert evidence_of({"A.java": source}, failure).suspects[0].symbol == "A.run"
