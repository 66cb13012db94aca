"""Names and tests in JavaScript, TypeScript, Go, Rust and Java."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fixit.languages.grammar import Kind
from fixit.symbols.graph import Graph
from fixit.symbols.index import Module, SymbolIndex, is_test

NODE = {
    "package.json": '{"name": "shop", "main": "lib/index.js", "imports": {"#*": "./src/*.ts"}}',
    "tsconfig.json": '{\n// the paths are shared\n"extends": "./config/base",\n}',
    "config/base.json": '{"compilerOptions": {"baseUrl": "..", "paths": {"@app/*": ["src/*"],},}}',
    "src/index.ts": "export * from './tax.js'\nexport { Cart as Basket } from './cart'\n",
    "src/tax.ts": "export const tax = (n: number) => n\nexport default function rate() {}\n",
    "src/cart.tsx": """\
class Base { clear() {} }
export class Cart extends Base {
  add = () => <Row />
}
export async function load(): Promise<Cart> {}
""",
    "old/list.js": """\
function List() {}
List.prototype.push = function () {}
module.exports = List
""",
    "old/util.js": "function a() {}\nmodule.exports = { b: a, c() {} }\nexports.d = () => 1\n",
    "old/app.js": "var app = exports = module.exports = {}\napp.start = function () {}\n",
    "old/one/index.js": "module.exports = function () {}\n",
    "old/umd.js": """\
(function (root, factory) { root.umd = factory() })(this, function () {
  var api = { run: function () {} }
  return api
})
""",
    "packages/ui/package.json": '{"name":"@shop/ui","exports":{"./*":{"node":"./dist/*.mjs"}}}',
    "packages/ui/src/row.tsx": "export const Row = memo(() => <tr />)\n",
}
GO = {
    "go.mod": "module example.com/shop/v2\n",
    "shop.go": "package shop\nfunc Open() {}\n",
    "cart/cart.go": """\
package cart
type Cart struct {
\tBase
\ttax *Tax
}
func New() (*Cart, error) { return nil, nil }
""",
    "cart/add.go": "package cart\nfunc (c *Cart) Add() {\n\tc.tax.Rate()\n}\n",
    "cart/tax.go": """\
package cart
type Base struct{}
func (Base) Clear() {}
type Tax int
func (t Tax) Rate() {}
const (
\tLimit = 3
)
""",
}
RUST = {
    "Cargo.toml": '[package]\nname = "my-shop"\n',
    "src/lib.rs": "mod cart;\npub mod tax;\npub use cart::Cart;\npub use crate::outside::*;\n",
    "src/cart/mod.rs": """\
pub struct Cart { tax: Tax }
use crate::tax::Tax;
impl Cart {
    pub fn new() -> Result<Self, ()> {}
}
""",
    "src/cart/add.rs": "use super::Cart;\nimpl Cart {\n fn add(&self) {\n self.tax.rate() }\n}\n",
    "src/tax.rs": """\
pub struct Tax;
impl Tax { pub fn rate(&self) {} }
/// Doubles.
pub fn double(n: u8) -> u8 { n }
#[cfg(test)]
mod tests {
    use super::*;
    fn helper() {}
    #[test]
    fn doubles() {
        assert_eq!(vec![double(1)], helper());
    }
    case!(by_macro, 1, 2);
}
""",
}
JAVA = {
    "src/main/java/shop/Cart.java": """\
package shop;
public class Cart extends Base {
    private Tax tax;
    public Cart() {}
    public static Cart empty() { return new Cart(); }
    public void add() {
        tax.rate(); clear();
    }
}
""",
    "src/main/java/shop/Base.java": "package shop;\nclass Base { void clear() {} }\n",
    "src/main/java/shop/Tax.java": "package shop;\nclass Tax { void rate(){} static void of(){} }",
}


@pytest.fixture
def graph_of(make_tree):
    return lambda files: Graph(SymbolIndex(), make_tree(files))


def reached(graph, definition):
    trails = (use.trail for use in graph.uses(definition))
    return {f"{d.path}:{d.name}" for trail in trails for d in trail}


def unreached(graph, files, expected):
    """The callers that do not lead where they should, with where they do lead."""
    found = {path: reached(graph, graph.module(path).outline.definitions[-1]) for path in files}
    return {
        files[p]: found[p] for p, goal in zip(files, expected, strict=True) if goal not in found[p]
    }


def test_javascript_names_lead_to_their_definitions(graph_of):
    cases = [
        ("import { tax as t } from '../src/tax.js'", "t()", "src/tax.ts:tax"),
        ("import r from '../src/tax'", "r()", "src/tax.ts:rate"),
        ("import * as shop from '../src'", "shop.tax()", "src/tax.ts:tax"),
        ("import { Basket } from 'shop'", "new Basket().add()", "src/cart.tsx:Cart.add"),
        ("import { tax } from '..'", "tax()", "src/tax.ts:tax"),
        ("import { tax } from '#tax'", "tax()", "src/tax.ts:tax"),
        ("import { tax } from 'src/tax'", "tax()", "src/tax.ts:tax"),
        ("import { load } from '@app/cart'", "(await load()).clear()", "src/cart.tsx:Base.clear"),
        ("import { Row } from '@shop/ui/row'", "return <Row />", "packages/ui/src/row.tsx:Row"),
        (
            "const L = require('../old/list')",
            "const l = new L(); l.push()",
            "old/list.js:List.push",
        ),
        ("const { b: e } = require('../old/util')", "e()", "old/util.js:a"),
        ("import util from '../old/util'", "util.c()", "old/util.js:c"),
        ("", "const { d } = await import('../old/util'); d()", "old/util.js:d"),
        ("", "require('../old/app').start()", "old/app.js:app.start"),
        ("var one = require('../old/one')", "one()", "old/one/index.js:index"),
        ("var umd = require('../old/umd')", "umd.run()", "old/umd.js:api.run"),
    ]
    files = {
        f"app/f{n}.tsx": f"{head}\nasync function f() {{\n  {body}\n}}\n"
        for n, (head, body, _) in enumerate(cases)
    }
    assert unreached(graph_of(NODE | files), files, [case[-1] for case in cases]) == {}


def test_go_names_lead_to_their_definitions(graph_of):
    cases = [
        ('import "example.com/shop/v2"', "shop.Open()", "shop.go:Open"),
        ('import c "example.com/shop/v2/cart"', "x, _ := c.New(); x.Add()", "cart/add.go:Cart.Add"),
        ('import (\n. "example.com/shop/v2/cart"\n)', "use(Limit)", "cart/tax.go:Limit"),
        ("", "c := &Cart{}; c.Clear()", "cart/tax.go:Base.Clear"),
        ("", "var c Cart; c.tax.Rate()", "cart/tax.go:Tax.Rate"),
    ]
    files = {
        f"{'app' if head else 'cart'}/f{n}.go": f"package p\n{head}\nfunc f() {{\n\t{body}\n}}\n"
        for n, (head, body, _) in enumerate(cases)
    }
    graph = graph_of(GO | files)
    assert unreached(graph, files, [case[-1] for case in cases]) == {}
    assert "cart/tax.go:Tax.Rate" in reached(graph, graph.module("cart/add.go").at(3))


def test_rust_names_lead_to_their_definitions(graph_of):
    cases = [
        ("tests", "use my_shop::Cart;", "Cart::new().unwrap().add()", "src/cart/add.rs:Cart.add"),
        ("tests", "", "assert!(my_shop::tax::double(1) > 1)", "src/tax.rs:double"),
        ("src", "use crate::tax::{self, Tax as T};", "tax::double(1)", "src/tax.rs:double"),
        ("src", "use crate::{tax::Tax as T};", "let t: &T = g(); t.rate()", "src/tax.rs:Tax.rate"),
        ("src", "use super::*;", "let c = Cart::new()?; c.add()", "src/cart/add.rs:Cart.add"),
        ("src/cart", "", "super::super::tax::double(1)", "src/tax.rs:double"),
    ]
    files = {
        f"{folder}/f{n}.rs": f"{head}\nfn f() {{\n    {body}\n}}\n"
        for n, (folder, head, body, _) in enumerate(cases)
    }
    graph = graph_of(RUST | files)
    assert unreached(graph, files, [case[-1] for case in cases]) == {}
    assert "src/tax.rs:Tax.rate" in reached(graph, graph.module("src/cart/add.rs").at(4))


def test_a_name_from_another_crate_leads_nowhere(graph_of):
    graph = graph_of({"src/lib.rs": "use std::cmp::max;\nfn f() {\n    max(1, 2)\n}\n"})
    assert reached(graph, graph.module("src/lib.rs").at(3)) == set()


def test_java_names_lead_to_their_definitions(graph_of):
    cases = [
        ("package shop;", "new Cart().add();", "Cart.java:Cart.add"),
        ("import shop.Cart;", "var c = Cart.empty(); c.clear();", "Base.java:Base.clear"),
        ("import shop.*;", "Tax t = g(); t.rate();", "Tax.java:Tax.rate"),
        ("import static shop.Cart.*; import static shop.Tax.*;", "of();", "Tax.java:Tax.of"),
        ("", "g(shop.Tax::of);", "Tax.java:Tax.of"),
    ]
    files = {
        f"src/F{n}.java": f"{head}\nclass F {{\n  void f() {{\n    {body}\n  }}\n}}\n"
        for n, (head, body, _) in enumerate(cases)
    }
    graph = graph_of(JAVA | files)
    assert unreached(graph, files, [f"src/main/java/shop/{case[-1]}" for case in cases]) == {}
    used = reached(graph, graph.module("src/main/java/shop/Cart.java").at(7))
    assert {name.partition(":")[2] for name in used} >= {"Tax.rate", "Base.clear"}


SPEC = """\
const { tax } = require('./src/tax')
describe('tax', () => {
  beforeEach(() => {})
  describe('v1.2', () => {
    it('adds', () => tax())
    it.each([1])('adds %i', () => {})
    ;[1].forEach((n) => {
      it(`takes ${n} [off]`, () => {})
    })
  })
})
test('parent', (t) => t.test('child', () => {}))
"""
SUITES = {
    "a.test.js": SPEC,
    "cart/cart_test.go": "package cart\n\nfunc TestAdd(t *testing.T) {}\n",
    "shop_test.go": "package shop\nfunc TestAll() {}\nfunc (s *S) TestOne() {}\ntype S struct{}",
    "src/test/java/shop/CartTest.java": """\
package shop;
class CartTest {
    @BeforeEach void start() {}
    @Nested class Empty {
        @ParameterizedTest @MethodSource("sizes") void adds(int n) {}
    }
    static Stream<Integer> sizes() {}
}
""",
}


def test_ids_lead_to_their_tests(graph_of):
    graph = graph_of(RUST | SUITES)
    expected = {
        "a.test.js::tax::v1.2::adds": 5,
        "a.test.js::tax::v1.2::adds 7": 6,
        "a.test.js::tax::v1.2::takes 1 [off]": 8,
        "a.test.js::parent::child": 12,
        "a.test.js::tax::gone": None,
        "cart::TestAdd/two_items": 3,
        ".::TestAll/TestOne": 3,
        "src/lib.rs::tax::tests::doubles": 9,
        "src/lib.rs::tax::tests::by_macro": 13,
        "src/tax.rs::doc::tax::double": 3,
        "shop.CartTest$Empty::adds[1]": 5,
    }
    tests = {check: graph.test(check) for check in expected}
    assert {check: t and t.definition.first_line for check, t in tests.items()} == expected


def test_a_test_leads_to_its_set_up_its_arguments_and_the_code_in_its_macros(graph_of):
    graph = graph_of(NODE | RUST | SUITES)
    script, java, rust = map(
        graph.test,
        [
            "a.test.js::tax::v1.2::adds",
            "shop.CartTest$Empty::adds",
            "src/lib.rs::tax::tests::doubles",
        ],
    )
    assert [d.short_name for t in (script, java) for d in graph.fixtures(t)] == [
        "beforeEach",
        "start",
    ]
    assert reached(graph, script.definition) == {"src/tax.ts:tax"}
    assert reached(graph, java.definition) == {"src/test/java/shop/CartTest.java:CartTest.sizes"}
    assert reached(graph, rust.definition) == {"src/tax.rs:double", "src/tax.rs:tests.helper"}


def test_titles_are_shown_as_a_runner_prints_them():
    definitions = Module("a.test.js", SPEC.encode()).outline.definitions
    assert [d.label for d in definitions[:2]] == ["tax", "tax > beforeEach"]
    assert definitions[3].label == "tax > v1 2 > adds"


def test_tests_inside_a_source_file_are_told_from_its_code():
    definitions = Module("src/tax.rs", RUST["src/tax.rs"].encode()).outline.definitions
    assert [d.name for d in definitions if not is_test(d)] == ["Tax", "Tax", "Tax.rate", "double"]


def test_test_files_are_known_by_their_paths():
    tests = ["a.spec.tsx", "src/__tests__/a.js", "test.js", "a_test.go", "tests/a.rs", "ATest.java"]
    sources = ["latest.js", "contest/a.ts", "test/a.go", "src/attest.rs", "src/main/test/A.java"]
    assert list(filter(is_test, tests + sources)) == tests


def test_find_gives_a_definition_by_its_name(make_tree):
    tree = make_tree(NODE | GO | RUST | JAVA)
    expected = {
        "List.push": ["old/list.js"],
        "Cart.add": ["src/cart.tsx", "src/cart/add.rs", "src/main/java/shop/Cart.java"],
        "Tax::rate": ["src/main/java/shop/Tax.java", "src/tax.rs"],
        "Cart.Add": ["cart/add.go"],
        "Limit": ["cart/tax.go"],
        "load": ["src/cart.tsx"],
    }
    found = {name: [d.path for d in SymbolIndex().find(tree, name)] for name in expected}
    assert found == expected


def test_functions_inside_a_long_one_stand_alone():
    def names(padding):
        source = f"export function make() {{\n let n = 1\n function up() {{}}{padding}\n}}"
        return [d.name for d in Module("a.js", source.encode()).outline.definitions]

    assert names("") == ["make"]
    assert names("\n" * 80) == ["make", "make.up"]


SOURCES = {p: s for p, s in (NODE | GO | RUST | JAVA | SUITES).items() if Module(p, b"").grammar}


def read(path, source):
    module = Module(path, source.encode())
    return [(d, module.usage(d)) for d in [*module.outline.definitions, module.whole]]


def test_a_byte_order_mark_and_windows_line_endings_change_nothing():
    for path, source in SOURCES.items():
        assert read(path, "\ufeff" + source.replace("\n", "\r\n")) == read(path, source)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.sampled_from(sorted(SOURCES)), st.integers(0, 300), st.integers(1, 40))
def test_broken_syntax_gives_definitions_that_lie_within_the_file(path, start, length):
    source = SOURCES[path][:start] + SOURCES[path][start + length :]
    for definition, _ in read(path, source)[:-1]:
        assert 1 <= definition.first_line <= definition.last_line <= source.count("\n") + 1


@pytest.mark.parametrize(
    ("path", "start", "opening"),
    [
        ("a.js", "function f() {", "g("),
        ("a.go", "package a\nfunc f() {", "g("),
        ("a.rs", "fn f() {", "g!("),
        ("A.java", "void f() {", "g("),
    ],
)
def test_deep_nesting_is_read_to_the_bottom(path, start, opening):
    source = start + f"{opening}\n" * 1500 + "last" + ")\n" * 1500 + ";}"
    function, usage = read(path, source)[0]
    assert function.kind is Kind.FUNCTION
    assert usage.references[-1][0] == ("last",)


def test_a_minified_bundle_is_plain_text():
    assert not Module("bundle.js", b"function a(){};" * 1000).outline.definitions


@pytest.mark.parametrize(
    ("path", "source"),
    [("A.java", "class A { static { g(1,\n x -> x\n); } }"), ("a.js", "\n(() => {}).test()")],
    ids=["a lambda with a bare parameter", "a call of `test` with no title"],
)
def test_unusual_code_is_read(path, source):
    module = Module(path, source.encode())
    assert module.usage(module.part(2, 2)).parameters is None
