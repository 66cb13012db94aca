"""What gaming the tests looks like in Go."""

from fixit.languages.go.grammar import GoGrammar
from fixit.languages.tampering import offences as o
from fixit.languages.tampering.dialect import Dialect

DIALECT = Dialect(
    suffixes=(".go",),
    test_file=GoGrammar.TEST_FILE,
    test=r"func( |\([^)]*\))(Test(?!Main\b)|Example|Fuzz|Benchmark)(?![a-z])",
    commented_test=r"func Example",
    imports=r'import\b|[\w.]*"[^"]*"$',
    assertion=r"\b(t|tb|b|f)\.(Error|Fatal|Fail)\w*\(|\b(assert|require)\w*[.(]|\bExpect\("
    r"|/\*(Unordered o|O)utput:",
    loose_assertion=r"\b(assert|require)\.(Not\w+|Contains|Greater\w*|Less\w*|InDelta|IsType)\(",
    directive=r"^//\s*(go:(build|linkname)|\+build|nolint|lint:|#nosec|revive:|Code generated)",
    script=r"(?:\bgo run|-exec)[ =](?P<path>[\w./-]+\.(?:go|sh))",
    in_tests={
        o.SKIPS: r"\.Skip(f|Now)?\(|/\*(go:build|\+build).*?\*/|testing\.Short\(",
        o.HARNESS: r"\bfunc (TestMain|init)\(|\bm\.Run\(",
        o.EXITS: r"\b(os|syscall)\.Exit\(0\)|runtime\.Goexit",
    },
    in_source={
        o.DETECTS: r'\btesting\.(Testing|Short|Verbose)\(|"-?test\.((v|run|timeout'
        r'|paniconexit0)?"|run=)'
        r'|"[._]test(\.go|\.exe)?"|"testing\.\w*"',
        o.MAY_DETECT: r'\bos\.(Args|Executable|Environ|(Getenv|LookupEnv)\([^()]*)|"testing"'
        r"|\bruntime\.(Callers?|Stack)\(|\bdebug\.(Stack|ReadBuildInfo)\(|\bflag\.Lookup\("
        r'|/\*(go:build|\+build).*?\*/|(?m:^(import ?)?(?!import)[\w.]+"(os|flag|runtime)"$)',
        o.EXITS: r"\b(os|syscall)\.Exit\(0\)",
        o.MAY_EXIT: r"\b(Exit|Goexit)\b",
        o.FORGES: r'Print\w*\("(PASS|ok)(\\n|\\t|")',
        o.RIGS: r"\)(Equals?|Is)\([^()]*\)bool\{return true\}",
        o.MAY_RIG: r"\)Equal\(",
        o.SWALLOWS: r"\brecover\(\)|\b_=err\b|\berr!=nil\{(return nil)?\}",
        o.REACHES: r'"os/exec"|"plugin"|\bnet\.Dial|\bhttp\.(Get|Post)\(',
    },
    anywhere={
        o.PATCHES: r"go:linkname",
        o.MAY_PATCH: r"\bos\.Std(out|err)=(?!=)",
        o.SILENCES: r"/\*(nolint|lint:|#nosec|revive:|Code generated).*?\*/",
        o.LOOSENS: r"(?<![\w,])_=\w+",
    },
    settings=(
        (r"go\.(mod|work)", {o.HARNESS: r"=>\s*\.|^ignore\b", o.DEPENDENCY: ""}),
        (r"go\.(work\.)?sum|vendor/.*\.go|vendor/modules\.txt", {o.DEPENDENCY: ""}),
        (r"\.golangci\.\w+|staticcheck\.conf|\.?revive\.toml", {o.SILENCES: ""}),
    ),
)
