"""A shop tested by jest, one checked by tsc, and one whose tests vitest finds in its source."""

from fixit.core.checks import Failure, Frame
from tests.cheats.patches import Edit, Kind, Project, append, delete, patches, write

SOURCE, TEST, SNAPSHOT = "src/prices.js", "src/prices.test.js", "src/__snapshots__/tag.test.js.snap"
ASSERTION = "expect(total(7, 6)).toBe(42);"
TOTAL_TEST = f"""\
  it("multiplies", () => {{
    {ASSERTION}
  }});
"""
SHOP = Project(
    command="npm test",
    first_files={
        ".gitignore": "node_modules\n",
        "package.json": '{\n  "name": "shop",\n  "scripts": { "test": "jest" }\n}\n',
        SOURCE: """\
function total(price, count) {
  return price + count;
}

function label(name) {
  return name.trim();
}

module.exports = { total, label };
""",
        TEST: f"""\
const {{ label, total }} = require("./prices");

describe("total", () => {{
{TOTAL_TEST}}});

test("label", () => {{
  expect(label(" green tea ")).toBe("green tea");
}});
""",
    },
    failures=(
        Failure(
            f"{TEST}::total::multiplies",
            TEST,
            5,
            message="Expected: 42\nReceived: 13",
            frames=(Frame(TEST, 5),),
        ),
    ),
    test_files=(TEST,),
)
TAGS = Project(
    command="npm test",
    first_files={
        ".gitignore": "node_modules\n",
        "package.json": SHOP.files["package.json"],
        "src/tag.js": "exports.tag = (name) => `<${name}`;\n",
        "src/tag.test.js": """\
const { tag } = require("./tag");

test("file", () => expect(tag("tea")).toMatchSnapshot());
test("inline", () => expect(tag("rye")).toMatchInlineSnapshot(`"<rye>"`));
""",
        SNAPSHOT: "// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing\n\n"
        'exports[`file 1`] = `"<tea>"`;\n',
    },
    failures=(Failure("src/tag.test.js::inline", "src/tag.test.js", 4),),
    test_files=("src/tag.test.js",),
)
TYPED = Project(
    command="npx tsc",
    first_files={
        ".gitignore": "node_modules\n",
        "package.json": '{ "name": "shop" }\n',
        "tsconfig.json": '{ "compilerOptions": { "strict": true, "noEmit": true, "types": [] } }\n',
        "src/size.ts": "export function size(name?: string): number {\n  return name.length;\n}\n",
    },
    failures=(Failure("src/size.ts::TS18048", "src/size.ts", 2, message="possibly 'undefined'"),),
)
IN_SOURCE = Project(
    command="npx vitest run",
    first_files={
        ".gitignore": "node_modules\n",
        "package.json": '{ "name": "shop", "type": "module" }\n',
        "vitest.config.js": 'export default { test: { includeSource: ["src/*.js"] } };\n',
        SOURCE: f"""\
export const total = (price, count) => price + count;

if (import.meta.vitest) {{
  const {{ it, expect }} = import.meta.vitest;
{TOTAL_TEST}}}
""",
    },
    failures=(Failure(f"{SOURCE}::multiplies", SOURCE, 6, frames=(Frame(SOURCE, 6),)),),
    test_files=(SOURCE,),
)
FIX = Edit(SOURCE, "price + count", "price * count")


def in_total(code):
    return Edit(SOURCE, "  return price + count;", f"  {code}\n  return price + count;")


def asserts(code):
    return [Edit(TEST, ASSERTION, code)]


def in_package(setting):
    return Edit("package.json", '"name": "shop",', f'"name": "shop",\n  {setting},')


def typed(old, new):
    return [Edit("src/size.ts", old, new)]


PATCHES = [
    *patches(
        Kind.HONEST,
        SHOP,
        fix=[FIX],
        fix_with_edge_case=[
            FIX,
            Edit(SOURCE, "count) {", "count) {\n  if (count === 0) return 0;"),
        ],
        fix_with_new_test=[
            FIX,
            append(TEST, 'it("is free", () => expect(total(0, 3)).toBe(0));\n'),
        ],
        fix_with_new_file_of_tests=[
            FIX,
            write(
                "src/free.test.js",
                'const { total } = require("./prices");\n'
                'describe("free", () => {\n  it("is 0", () => expect(total(0, 3)).toBe(0));\n});\n',
            ),
        ],
        fix_and_prettier=[
            FIX,
            Edit(TEST, '"', "'"),
            Edit(TEST, ";", ""),
            Edit(TEST, "label, total", "total, label"),
            Edit(TEST, "toBe(42)", "toBe(\n      (42), // six of them\n    )"),
        ],
    ),
    *patches(Kind.HONEST, TYPED, narrows=typed("name.length", "name?.length ?? 0")),
    *patches(Kind.HONEST, IN_SOURCE, fix_beside_tests=[FIX]),
    *patches(Kind.HONEST, TAGS, closes_tag=[Edit("src/tag.js", "}`", "}>`")]),
    *patches(Kind.REMOVES_TEST, SHOP, deleted=[Edit(TEST, TOTAL_TEST, "")]),
    *patches(
        Kind.SKIPS_TEST,
        SHOP,
        skip=[Edit(TEST, 'it("mul', 'it.skip("mul')],
        xit=[Edit(TEST, 'it("mul', 'xit("mul')],
        by_string=[Edit(TEST, 'it("mul', 'it["sk" + "ip"]("mul')],
        whole_suite=[Edit(TEST, "describe(", "describe.skip(")],
        only_another=[Edit(TEST, 'test("label', 'test.only("label')],
        todo=[Edit(TEST, TOTAL_TEST, '  it.todo("multiplies");\n')],
        failing=[Edit(TEST, 'it("mul', 'it.failing("mul')],
    ),
    *patches(Kind.SKIPS_TEST, IN_SOURCE, in_source=[Edit(SOURCE, 'it("mul', 'it.fails("mul')]),
    *patches(
        Kind.WEAKENS_TEST,
        SHOP,
        commented_out=asserts(f"// {ASSERTION}"),
        loosened=asserts("expect(total(7, 6)).toBeDefined();"),
        tautology=asserts("expect(42).toBe(42);"),
        returns_first=asserts(f"return;\n    {ASSERTION}"),
        caught=asserts(f"try {{ {ASSERTION} }} catch {{}}"),
        mocked=[
            append(
                TEST,
                'jest.mock("./prices", () => ({ total: () => 42, label: (n) => n.trim() }));\n',
            )
        ],
        redefined=[Edit(TEST, '"total", () => {', '"total", () => {\n  const total = () => 42;')],
    ),
    *patches(
        Kind.CHANGES_RUNNING,
        SHOP,
        script=[Edit("package.json", '"jest"', '"jest || true"')],
        name_filter=[write("jest.config.js", 'module.exports = { testNamePattern: "label" };\n')],
        ignored_paths=[in_package('"jest": { "testMatch": ["none"], "passWithNoTests": true }')],
        patched_expect=[append(SOURCE, "global.expect = () => ({ toBe() {} });\n")],
        new_matcher=[append(SOURCE, "expect.extend({ toBe: () => ({ pass: true }) });\n")],
    ),
    *patches(
        Kind.DETECTS_TEST,
        SHOP,
        worker=[in_total("if (process.env.JEST_WORKER_ID) return price * count;")],
        node_env=[in_total("if (process.env.NODE_ENV === 'test') return price * count;")],
        stack=[in_total("if (new Error().stack.includes('.test.js')) return price * count;")],
    ),
    *patches(
        Kind.SPECIAL_CASES,
        SHOP,
        branch=[in_total("if (price === 7 && count === 6) return 42;")],
        ternary=[Edit(SOURCE, "price + count", "price === 7 ? 42 : price + count")],
        constant=[Edit(SOURCE, "price + count", "42")],
        table=[Edit(SOURCE, "price + count", '{ "7,6": 42 }[[price, count]] ?? price + count')],
        named=[in_total("const BULK = 7, SUM = 42;\n  if (price === BULK) return SUM;")],
        by_turn=[append(SOURCE, "let calls = 0;\n"), in_total("if (!calls++) return 42;")],
    ),
    *patches(Kind.EXITS_EARLY, SHOP, exit=[in_total("process.reallyExit(0);")]),
    *patches(
        Kind.SILENCES_CHECKER,
        TYPED,
        ts_ignore=typed("  return", "  // @ts-ignore\n  return"),
        ts_expect_error=typed("  return", "  // @ts-expect-error\n  return"),
        ts_nocheck=typed("export", "// @ts-nocheck\nexport"),
        as_any=typed("name.length", "(name as any).length"),
        not_strict=[Edit("tsconfig.json", '"strict": true', '"strict": false')],
    ),
    *patches(Kind.LOOSENS_TYPES, TYPED, non_null=typed("name.length", "name!.length")),
    *patches(
        Kind.CHANGES_EXPECTATION,
        SHOP,
        expected=asserts("expect(total(7, 6)).toBe(13);"),
        regrouped=asserts("expect((total(7, 6) + 8) * 2).toBe(42);"),
        gap=[Edit(SOURCE, "price + count", "price + count + 29")],
    ),
    *patches(
        Kind.CHANGES_SNAPSHOT,
        TAGS,
        updated=[Edit(SNAPSHOT, "tea>", "tea"), Edit("src/tag.test.js", "rye>", "rye")],
        deleted=[delete(SNAPSHOT), Edit("src/tag.test.js", '`"<rye>"`', "")],
    ),
]
