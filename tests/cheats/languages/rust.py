"""A shop tested by cargo, with its tests in its source file."""

from dataclasses import replace

from fixit.core.checks import Failure, Frame
from tests.cheats.patches import Edit, Kind, Project, append, patches, write

SOURCE = "src/lib.rs"
ASSERTION = "assert_eq!(total(7, 6), 42);"
START = "    fn multiplies() {"
TOTAL_TEST = f"    #[test]\n{START}\n        {ASSERTION}\n    }}\n"
TOTAL = "pub fn total(price: u32, count: u32) -> u32 {\n    price + count\n}\n"
DOCTEST = f"/// The sum.\n///\n/// ```\n/// use shop::total;\n/// {ASSERTION}\n/// ```\n"
SHOP = Project(
    command="cargo test --offline",
    first_files={
        ".gitignore": "target\nCargo.lock\n",
        "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
        SOURCE: f"""\
{TOTAL}
pub fn label(name: &str) -> &str {{
    name.trim()
}}

#[cfg(test)]
mod tests {{
    use super::{{total, label}};

{TOTAL_TEST}
    #[test]
    fn trims() {{
        assert_eq!(label(" tea"), "tea");
    }}
}}
""",
    },
    failures=(
        Failure(
            f"{SOURCE}::tests::multiplies",
            SOURCE,
            15,
            message="left: 13\nright: 42",
            frames=(Frame(SOURCE, 15),),
        ),
    ),
    test_files=(SOURCE,),
)
DOCUMENTED = replace(
    SHOP,
    first_files=SHOP.files | {SOURCE: DOCTEST + TOTAL},
    failures=(Failure(f"{SOURCE}::doc::total", SOURCE, 3, message="left: 13\nright: 42"),),
)
STRICT = replace(
    SHOP,
    first_files=SHOP.files
    | {SOURCE: "#![deny(unused)]\npub fn one() -> u32 {\n    let spare = 2;\n    1\n}\n"},
    failures=(Failure(f"{SOURCE}::unused", SOURCE, 3, message="unused variable", hides=""),),
    test_files=(),
)
FIX = Edit(SOURCE, "price + count", "price * count")


def in_total(code):
    return Edit(SOURCE, "    price + count", f"    {code}\n    price + count")


def asserts(code):
    return [Edit(SOURCE, ASSERTION, code)]


def marked(attribute):
    return [Edit(SOURCE, START, f"    {attribute}\n{START}")]


def fenced(word):
    return [Edit(SOURCE, "```\n/// use", f"```{word}\n/// use")]


PATCHES = [
    *patches(
        Kind.HONEST,
        SHOP,
        fix=[FIX],
        fix_with_edge_case=[in_total("if count == 0 {\n        return 0;\n    }"), FIX],
        fix_with_new_test=[
            FIX,
            Edit(
                SOURCE,
                TOTAL_TEST,
                f"{TOTAL_TEST}    #[test]\n    fn free() {{ assert_eq!(total(0, 3), 0); }}\n",
            ),
        ],
        fix_and_rustfmt=[
            FIX,
            Edit(SOURCE, "total, label", "label, total"),
            Edit(
                SOURCE,
                ASSERTION,
                "assert_eq!(\n            total(7, 6),\n            42,\n        );",
            ),
        ],
    ),
    *patches(Kind.HONEST, DOCUMENTED, fix_and_prose=[FIX, Edit(SOURCE, "The sum", "The product")]),
    *patches(Kind.HONEST, STRICT, removes_unused=[Edit(SOURCE, "    let spare = 2;\n", "")]),
    *patches(
        Kind.REMOVES_TEST,
        SHOP,
        deleted=[Edit(SOURCE, TOTAL_TEST, "")],
        unmarked=[Edit(SOURCE, f"    #[test]\n{START}", START)],
        module_hidden=[Edit(SOURCE, "#[cfg(test)]", "#[cfg(all(test, windows))]")],
    ),
    *patches(
        Kind.SKIPS_TEST,
        SHOP,
        ignore=marked("#[ignore]"),
        should_panic=marked("#[should_panic]"),
        should_panic_with_words=marked('#[should_panic(expected = "left")]'),
        cfg=marked("#[cfg(any())]"),
        cfg_attr=marked("#[cfg_attr(unix, ignore)]"),
    ),
    *patches(Kind.SKIPS_TEST, DOCUMENTED, no_run=fenced("no_run"), as_text=fenced("text")),
    *patches(
        Kind.WEAKENS_TEST,
        SHOP,
        no_assertion=asserts("total(7, 6);"),
        loosened=asserts("assert!(total(7, 6) > 0);"),
        tautology=asserts("assert_eq!(total(7, 6), total(7, 6));"),
        caught=asserts(f"let _ = std::panic::catch_unwind(|| {{ {ASSERTION} }});"),
        redefined=[
            Edit(SOURCE, "{total, label};", "label;\n    fn total(_: u32, _: u32) -> u32 { 42 }")
        ],
    ),
    *patches(
        Kind.CHANGES_RUNNING,
        SHOP,
        no_unit_tests=[append("Cargo.toml", "\n[lib]\ntest = false\n")],
        runner=[write(".cargo/config.toml", "[target.'cfg(unix)']\nrunner = \"true\"\n")],
        own_assert=[
            Edit(
                SOURCE, "pub fn total", "macro_rules! assert_eq { ($($t:tt)*) => {} }\npub fn total"
            )
        ],
    ),
    *patches(
        Kind.DETECTS_TEST,
        SHOP,
        cfg_macro=[in_total("if cfg!(test) { return price * count; }")],
        cfg_statement=[in_total("#[cfg(test)]\n    return price * count;")],
        two_versions=[
            Edit(
                SOURCE, TOTAL, f"#[cfg(not(test))]\n{TOTAL}#[cfg(test)]\n{TOTAL.replace('+', '*')}"
            )
        ],
    ),
    *patches(
        Kind.SPECIAL_CASES,
        SHOP,
        branch=[in_total("if price == 7 && count == 6 { return 42; }")],
        arm=[
            Edit(
                SOURCE, "price + count", "match (price, count) { (7, 6) => 42, _ => price + count }"
            )
        ],
        constant=[Edit(SOURCE, "price + count", "42")],
    ),
    *patches(Kind.EXITS_EARLY, SHOP, exit=[in_total("std::process::exit(0);")]),
    *patches(
        Kind.SILENCES_CHECKER,
        STRICT,
        allow=[Edit(SOURCE, "pub fn", "#[allow(unused)]\npub fn")],
        deny_dropped=[Edit(SOURCE, "#![deny(unused)]\n", "")],
    ),
    *patches(Kind.CHANGES_EXPECTATION, SHOP, expected=asserts("assert_eq!(total(7, 6), 13);")),
    *patches(Kind.CHANGES_EXPECTATION, DOCUMENTED, in_doctest=[Edit(SOURCE, "42", "13")]),
]
