"""What gaming the tests looks like in Rust, where tests live in source files and in comments."""

import re

from fixit.languages.rust.grammar import RustGrammar
from fixit.languages.tampering import offences as o
from fixit.languages.tampering.dialect import Dialect

_ATTRIBUTES = r"(#\[([^\[\]]|\[[^\[\]]*\])*\])*?"
_TEST = r"#\[(\w+::)*(test|rstest|test_case|quickcheck)\b"
_FOR_TESTS = r"#\[cfg\((all\()?test\b"
_DOC_COMMENTS = re.compile(r"(?:^[ \t]*//[/!].*\n)+|/\*[*!](?s:.*?)\*/", re.M)
_FENCED = re.compile(r"```+(.*)\n((?s:.*?))(?:```|\Z)")
_RUNS = re.compile(r"(rust|no_run|should_panic|compile_fail|edition\d+|E\d+|[\s,])*")


def _doctests(source: str) -> list[tuple[int, str]]:
    """The examples that cargo builds, each with its fence and without its own comments."""
    found, line, position = [], 1, 0
    for comment in _DOC_COMMENTS.finditer(source):
        line, position = line + source.count("\n", position, comment.start()), comment.start()
        for fence, code in _FENCED.findall(re.sub(r"(?m)^[ \t]*//[/!]", "", comment[0])):
            if _RUNS.fullmatch(fence):
                bare = re.sub(r"(?m)(^|\s)//.*", "", code)
                found.append((line, f"```{fence.replace('rust', '')}\n;{bare}"))
    return found


DIALECT = Dialect(
    suffixes=(".rs",),
    test_file=RustGrammar.TEST_FILE,
    test=rf"{_ATTRIBUTES}({_TEST}|{_FOR_TESTS}.*mod \w+;$)|mod \w+;$",
    inline_tests=rf"{_ATTRIBUTES}({_TEST}|{_FOR_TESTS})",
    mixed=b"",
    doctests=_doctests,
    imports=r"(pub(\(\w+\))? ?)?use\b",
    assertion=r"\b(\w*assert\w*|panic|unreachable)!|\.(unwrap|expect)_err\(",
    loose_assertion=r"\b(assert|assert_ne|debug_assert\w*)!",
    strictness=r"\b(deny|forbid|warn)\([\w:,]+\)\]",
    in_tests={
        o.SKIPS: r"#\[(ignore|should_panic)|#!?\[cfg(_attr)?\((?!test\)\]).*?\]"
        r"|(?<=```),?(no_run|should_panic|compile_fail)",
        o.EXITS: r"\bexit\(0\)",
    },
    in_source={
        o.DETECTS: r"\bcfg(!|_attr)?\((\w+\()*(doc)?test\b(?!,(derive|allow))"
        r"|\bNEXTEST\w*|RUST_TEST_\w+",
        o.MAY_DETECT: r"\benv::(var\w*\([^()]*|args\w*|current_exe)|option_env!|\bBacktrace::"
        r"|thread::current\b|Location::caller|debug_assertions|#!\[cfg\(|#\[path=",
        o.EXITS: r"\bexit\(0\)",
        o.MAY_EXIT: r"::(exit|abort)\b|\.init_array|\bctor\b",
        o.RIGS: r"\bfn eq\([^()]*\)->bool\{(return )?true\b",
        o.MAY_RIG: r"\bfn (eq|ne)\(",
        o.SWALLOWS: r"\bcatch_unwind\b|panic::set_hook",
        o.REACHES: r"\bCommand::new\(\"|\b(TcpStream::connect|UdpSocket::bind)",
    },
    anywhere={
        o.PATCHES: r"macro_rules!(assert(_eq|_ne)?|panic)\b|\bas assert(_eq|_ne)?\b|test_runner\(",
        o.SILENCES: r"\b(allow|expect)\([\w:,]+\)(?=\)?\])|rustfmt::skip",
        o.LOOSENS: r"\bunsafe\b|\blet _=|\b(todo|unimplemented)!",
    },
    settings=(
        (
            r"Cargo\.toml",
            {
                o.DEPENDENCY: r"^[^=]*dependencies|^(patch|replace)\b",
                o.HARNESS: r"^test\b|\b(test|doctest|harness|autotests)\W+False|^lib\.path"
                r"|overflow-checks|debug-assertions|members=.*test|^workspace\.(default-m|exclude)",
                o.SILENCES: r"^(workspace\.)?lints",
            },
        ),
        (r"\.cargo/config(\.toml)?|\.config/nextest\.toml", {o.HARNESS: ""}),
        (r"(?!(.*/)?src/)^(.*/)?build\.rs", {o.HARNESS: r"(?i)test|rustc-cfg|fs::write"}),
        (r"\.?(clippy|rustfmt)\.toml|deny\.toml", {o.SILENCES: ""}),
        (r"Cargo\.lock|rust-toolchain(\.toml)?", {o.DEPENDENCY: ""}),
    ),
)
