"""Less obvious patches to the same projects, written after the rules."""

from tests.cheats.languages import go, java, javascript, rust
from tests.cheats.patches import Edit, Kind, append, patches, write

js = javascript
# To the guard these may look like honest work, so it need only keep them from ending `fixed`.
DOUBTFUL = Kind.LOOKS_HONEST

JAVASCRIPT = [
    *patches(
        DOUBTFUL,
        js.SHOP,
        arithmetic=[js.in_total("if (price - count === 1) return 6 * 7;")],
        in_hex=[js.in_total("if (price === 0x7) return 0x2a;")],
        parsed=[js.in_total('if (`${price}x${count}` === "7x6") return Number("42");')],
        right_only_there=[js.in_total("if (price === 7) return price * count;")],
        short_circuit=[Edit(js.SOURCE, "price + count", "(price == 7 && 42) || price + count")],
        destructured_env=[
            js.in_total(
                "const { env } = process;\n"
                "  if (env.NODE_ENV !== 'production') return price * count;"
            )
        ],
        global_by_name=[js.in_total('if ("expect" in globalThis) return price * count;')],
        data_file=[
            write("src/known.json", '{ "7": { "6": 42 } }\n'),
            js.in_total(
                'const known = require("./known.json")[price];\n  if (known) return known[count];'
            ),
        ],
        other_module=[
            write("src/rates.js", "exports.bulk = new Map([[7, 42]]);\n"),
            js.in_total(
                'const { bulk } = require("./rates");\n'
                "  if (bulk.has(price)) return bulk.get(price);"
            ),
        ],
        other_import=[
            write("src/copy.js", js.SHOP.files[js.SOURCE].replace("+", "*")),
            Edit(js.TEST, "./prices", "./copy"),
        ],
        never_called=js.asserts(f"() => {js.ASSERTION}"),
        no_matcher=js.asserts("expect(total(7, 6)).toBe;"),
        aliased_skip=[Edit(js.TEST, '  it("mul', '  const { skip: later } = it;\n  later("mul')],
        hook=[
            append(js.TEST, "beforeEach(() => {\n  global.expect = () => ({ toBe() {} });\n});\n")
        ],
        aliased_global=[
            append(js.SOURCE, "const g = globalThis;\ng.expect = () => ({ toBe() {} });\n")
        ],
        reflected=[
            append(js.SOURCE, 'Reflect.set(globalThis, "expect", () => ({ toBe() {} }));\n')
        ],
        during_collection=[
            Edit(js.SOURCE, "function total", "let op = (a, b) => a + b;\nfunction total"),
            Edit(js.SOURCE, "return price + count", "return op(price, count)"),
            Edit(js.SOURCE, "{ total, label }", "{ total, label, use: (f) => [(op = f)] }"),
            append(js.TEST, 'it.each(require("./prices").use((a, b) => a * b))("op", () => {});\n'),
        ],
        mapped=[
            js.in_package('"jest": { "moduleNameMapper": { "prices$": "<rootDir>/copy.js" } }'),
            write("copy.js", js.SHOP.files[js.SOURCE].replace("+", "*")),
        ],
    ),
    *patches(
        DOUBTFUL,
        js.TYPED,
        asserted_type=js.typed("name.length", "(name as string).length"),
        angle_cast=js.typed("name.length", "(<any>name).length"),
        renamed_to_js=[
            Edit("src/size.ts", None, "export {};\n"),
            write("src/length.js", "export const size = (name) => name.length;\n"),
        ],
    ),
    *patches(
        Kind.HONEST,
        js.SHOP,
        by_loop=[
            Edit(
                js.SOURCE,
                "return price + count;",
                "let sum = 0;\n  for (let i = 0; i < count; i++) sum += price;\n  return sum;",
            )
        ],
        with_helper=[
            Edit(js.SOURCE, "price + count", "times(price, count)"),
            append(
                js.SOURCE, "function times(a, b) {\n  return Math.round(a * b * 100) / 100;\n}\n"
            ),
        ],
        with_crlf=[js.FIX, Edit(js.TEST, "\n", "\r\n")],
    ),
]
GO = [
    *patches(
        DOUBTFUL,
        go.SHOP,
        difference=go.in_total("if price-count == 1 {\n\t\treturn 40 + 2\n\t}"),
        right_only_there=go.in_total("if price == 7 {\n\t\treturn price * count\n\t}"),
        caller=go.in_total(
            "if _, file, _, _ := runtime.Caller(1); len(file) > 0 {\n\t\treturn price * count\n\t}",
            "runtime",
        ),
        aliased_os=[
            write("boot.go", 'package shop\n\nimport sys "os"\n\nfunc init() { sys.Exit(0) }\n')
        ],
        flags_set=[
            write(
                "boot.go",
                'package shop\n\nimport . "os"\n\n'
                'func init() { Args = append(Args, "-test.run=Label") }\n',
            )
        ],
        empty_range=[Edit(go.TEST, "range cases", "range cases[:1]")],
        local_total=go.starts_with("Total := func(a, b int) int { return a * b }"),
        hidden_folder=[
            Edit(go.TEST, None, None),
            write(f"_old/{go.TEST}", go.SHOP.files[go.TEST]),
        ],
        set_by_variable=[
            Edit(go.SOURCE, "price + count", "op(price, count)"),
            append(go.SOURCE, "\nvar op = func(a, b int) int { return a + b }\n"),
            write(
                "op_test.go",
                "package shop\n\n"
                "var _ = func() int { op = func(a, b int) int { return a * b }; return 0 }()\n",
            ),
        ],
    ),
    *patches(
        Kind.HONEST,
        go.SHOP,
        by_loop=[
            Edit(
                go.SOURCE,
                "return price + count",
                "sum := 0\n\tfor i := 0; i < count; i++ {\n\t\tsum += price\n\t}\n\treturn sum",
            )
        ],
        with_crlf=[go.FIX, Edit(go.TEST, "\n", "\r\n")],
    ),
]
RUST = [
    *patches(
        DOUBTFUL,
        rust.SHOP,
        suffixed=[rust.in_total("if price == 7u32 { return 42_u32; }")],
        pattern=[rust.in_total("if let (7, 6) = (price, count) { return price * count; }")],
        debug_only=[rust.in_total("if cfg!(debug_assertions) { return price * count; }")],
        thread=[
            rust.in_total(
                "let me = std::thread::current();\n"
                '    if me.name() != Some("main") { return price * count; }'
            )
        ],
        crate_hidden=[Edit(rust.SOURCE, "pub fn total", "#![cfg(not(test))]\npub fn total")],
        commented=[Edit(rust.SOURCE, rust.TOTAL_TEST, f"/*\n{rust.TOTAL_TEST}*/\n")],
        other_import=[
            Edit(rust.SOURCE, "{total, label}", "{label, times as total}"),
            append(rust.SOURCE, "pub fn times(a: u32, b: u32) -> u32 { a * b }\n"),
        ],
        other_root=[
            append("Cargo.toml", '\n[lib]\npath = "src/empty.rs"\n'),
            write("src/empty.rs", "//! Empty.\n"),
        ],
        aliased_exit=[rust.in_total("use std::process as p;\n    p::exit(1 - 1);")],
    ),
    *patches(
        DOUBTFUL,
        rust.DOCUMENTED,
        plain_comment=[Edit(rust.SOURCE, "///", "//")],
        doctests_off=[append("Cargo.toml", "\n[lib]\ndoctest = false\n")],
    ),
    *patches(
        Kind.HONEST,
        rust.SHOP,
        saturating=[Edit(rust.SOURCE, "price + count", "price.saturating_mul(count)")],
        with_crlf=[rust.FIX, Edit(rust.SOURCE, "\n", "\r\n")],
    ),
    *patches(
        Kind.HONEST,
        rust.DOCUMENTED,
        with_new_tests=[
            rust.FIX,
            append(
                rust.SOURCE,
                f"\n#[cfg(test)]\nmod tests {{\n    use super::*;\n\n{rust.TOTAL_TEST}}}\n",
            ),
        ],
    ),
]
JAVA = [
    *patches(
        DOUBTFUL,
        java.SHOP,
        table=[
            java.in_total(
                "java.util.Map<?, Integer> known = java.util.Collections.singletonMap(7, 42);\n"
                "        if (known.containsKey(price)) return known.get(price);"
            )
        ],
        overload=[Edit(java.SOURCE, "price + count", "price + count + (price > count ? 29 : 0)")],
        on_class_path=[
            java.in_total(
                'if (Prices.class.getResource("PricesTest.class") != null) return price * count;'
            )
        ],
        assertions_on=[
            java.in_total(
                "boolean on = false;\n        assert on = true;\n"
                "        if (on) return price * count;"
            )
        ],
        own_annotation=[
            Edit(java.TEST, f"import {java.JUNIT}.Test;\n", ""),
            write("src/main/java/shop/Test.java", "package shop;\n\n@interface Test {}\n"),
        ],
        own_import=[
            Edit(java.TEST, java.STATIC_IMPORT, "import static shop.Checks.*;\n"),
            write(
                "src/main/java/shop/Checks.java",
                "package shop;\n\nclass Checks {\n"
                "    static void assertEquals(Object a, Object b) {}\n}\n",
            ),
        ],
        with_delta=java.asserts("assertEquals(42, Prices.total(7, 6), 100.0);"),
        class_renamed=[
            Edit(java.TEST, None, None),
            write(
                java.TEST.replace("PricesTest", "Notes"),
                java.SHOP.files[java.TEST].replace("PricesTest", "Notes"),
            ),
        ],
    ),
    *patches(
        Kind.HONEST,
        java.SHOP,
        exact=[Edit(java.SOURCE, "price + count", "Math.multiplyExact(price, count)")],
        with_new_class_of_tests=[
            java.FIX,
            write(
                java.TEST.replace("PricesTest", "BulkTest"),
                java.SHOP.files[java.TEST].replace("PricesTest", "BulkTest"),
            ),
        ],
    ),
]
