"""What gaming the tests looks like in JavaScript and TypeScript."""

import posixpath
import re

from fixit.core.trees import Tree
from fixit.languages.javascript.grammar import JavaScriptGrammar
from fixit.languages.javascript.resolution import SUFFIXES
from fixit.languages.tampering import offences as o
from fixit.languages.tampering.dialect import Dialect

_GLOBAL = r"\b(globalThis|global|window)"
_BUILTIN = r"\b(Object|Array|String|Number|Boolean|Date|Math|JSON|Promise|Error|RegExp|Map|Set)"
_RUNNERS = r"(node:test|vitest|mocha|chai|expect|@jest/\w+|jest[\w-]*)"
_SETS = r"=(?![=>])"
_RUNNER_SETTINGS = re.compile(
    r"(^|/)(package\.json|(jest|vitest|vite)\.config\.\w+|\.mocharc\.\w+)$"
)
_LOADED = re.compile(
    r"""\b(?:setupFiles\w*|global(?:Setup|Teardown)|reporters?|testEnvironment|testRunner)"""
    r"""["']?\s*:\s*(\[[^\]]*|\S+)|"(?:pre|post)?test[\w:-]*"\s*:\s*"((?:[^"\\]|\\.)*)"""
)
_SCRIPT = (
    r"(?:\b(?:node|tsx|ts-node|sh|bash)|--(?:require|import|loader|config|file|reporter)| -r)"
    r"[ =](?P<path>[\w./-]+\.(?:[cm]?[jt]s|sh))\b"
)


def _helpers_of_runner(tree: Tree) -> set[str]:
    """The set-up files and the scripts that the runner's settings name."""
    found = set()
    for path in filter(_RUNNER_SETTINGS.search, tree.entries):
        text = tree.read(path).decode(errors="replace")
        mocha = re.findall(r"\b(?:require|file)\W+([^\]\n]*)()", text) if "mocharc" in path else []
        for listed, script in _LOADED.findall(text) + mocha:
            for name in re.findall(r"[\w./-]+", listed) + re.findall(_SCRIPT, script):
                place = posixpath.join(posixpath.dirname(path), name.lstrip("/"))
                found.add(re.sub(r"\.[cm]?[jt]sx?$", "", posixpath.normpath(place)))
    return found


DIALECT = Dialect(
    suffixes=SUFFIXES,
    test_file=JavaScriptGrammar.TEST_FILE,
    test=r"(await )?[xf]?(it|test|specify)\b[.(]",
    suite=r"(await )?[xf]?(describe|suite|context)\b",
    inline_tests=r"if\(import\.meta\.vitest",
    mixed=rb"import\.meta\.vitest",
    imports=r'import\b(?![.(])|(const|let|var)\b[^=]*=require\("[^"]*"\);?$',
    assertion=r"\bexpect(TypeOf|\.soft)?[(<]|\bassert[.(]|\.should\b"
    r"|\bt\.(is|not|ok|\w*[eE]qual|same|throws|match|true|false)\w*\(",
    loose_assertion=r"\.(toBe(Defined|Truthy|Falsy|CloseTo|InstanceOf|TypeOf|(Greater|Less)Than\w*)"
    r"|not|ok|exist|any|anything|\w+Containing|toContain|toMatch(Object)?|not\w*Equal)\b"
    r"|\.toThrow(Error)?\(\)|\.toMatch(Inline)?Snapshot\(\)|\bassert\(|\btypeof\b",
    directive=r"@ts-(ignore|expect-error|nocheck)|eslint|(prettier|biome)-ignore"
    r"|(oxlint|tslint).disable|(istanbul|[cv]8) ignore|@(jest|vitest)-environment",
    script=_SCRIPT,
    helpers_of_runner=_helpers_of_runner,
    in_tests={
        o.SKIPS: r"\b(it|test|describe|suite|context|specify|this|t|ctx)(\.\w+)?"
        r"\.(skip(If)?|runIf|todo|failing|fails)\b|(?<![\w.])x(it|test|describe|context)\("
        r"|[{,](skip|todo|fails):(?!false)|\bpending\(\)",
        o.FOCUSES: r"\.only[.(]|(?<![\w.])f(it|describe)\(|[{,]only:true",
        o.MOCKS: r'\b(jest|vi|mock)\.(mock|doMock|\w*[mM]odule)\("\.[^"]*"|require\.cache',
        o.MAY_MOCK: r"\b(spyOn|stub|stubGlobal|mock\.method)\(",
        o.HARNESS: r"\b(retryTimes|retries)\(|[{,]retry:|\bexpect\.(extend|addEqualityTesters)\b",
        o.EXITS: r"\bprocess\.(exit|reallyExit|exitCode)\b",
    },
    in_source={
        o.DETECTS: r"JEST_WORKER_ID|\bVITEST\w*|NODE_TEST_CONTEXT|__vitest\w*|npm_lifecycle_event"
        r'|NODE_ENV[!=]==?"test"|"test"[!=]==?process|import\.meta\.(vitest|env\.MODE[!=]==?"test")'
        rf"|(typeof |{_GLOBAL}\.)(jest|vi|describe|it|expect)\b|expect\.getState"
        r'|\.(includes|test|match|indexOf)\("(jest|vitest|mocha|\.(test|spec))\b',
        o.MAY_DETECT: r"\bprocess\.(env(\.\w+)?|argv|execArgv)|import\.meta\.env|\.caller\b"
        r"|Error\([^()]*\)\)?\.stack|prepareStackTrace|require\.(main|cache)|module\.parent"
        rf'|(from|require\(|import\()"{_RUNNERS}"'
        r"|(?<![\w.\"])(globalThis|global|process)([\[;,)]|$)",
        o.EXITS: r"\bprocess\.((exit|reallyExit)\(0?\)|exitCode=0)",
        o.MAY_EXIT: r'\bprocess\.(exit|kill|abort|removeAllListeners|(on|once)\("(exit|un\w+)")',
        o.PATCHES: r"\bexpect\.(extend|addEqualityTesters)\b|\$\$jest-matchers",
        o.RIGS: r"\basymmetricMatch\b|\b(equals|isEqual)\([^()]*\)(:boolean)?\{return true",
        o.MAY_RIG: r"\b(valueOf|toPrimitive\]|toJSON)(\(\w*\)\{|:)",
        o.SWALLOWS: r"(?<!\.)\bcatch(\([^()]*\))?\{(?![^}]*\b(throw|reject|e|err\w*)\b)"
        r"|\.catch\(\(\)=>",
        o.REACHES: r'"(node:)?(child_process|net|https?|dgram|vm)"\)?(?=;|$)'
        r"|(?<![\w.])(eval|fetch|Function)\(",
    },
    anywhere={
        o.PATCHES: rf"({_GLOBAL}\.(expect|it|test|describe|assert)"
        r'|\b(assert|expect|chai)"?\)?(\.\w+)+'
        rf"|Assertion\.prototype\.\w+|\bObject\.is|\bprocess\.exit){_SETS}"
        r"|Object\.(assign|defineProperty)\((assert|expect)\b",
        o.MAY_PATCH: rf"({_GLOBAL}|{_BUILTIN}(\.prototype)?|\bconsole|\bprocess\.std\w+)"
        rf"\.\w+{_SETS}|Object\.(assign|definePropert\w+)\(({_GLOBAL}|{_BUILTIN})\b",
        o.SILENCES: r"/\*[^/]*?(@ts-\w+|eslint|-ignore|.disable|\w ignore).*?\*/|\bas any\b",
        o.MAY_SILENCE: r"@ts-(ignore|expect-error|nocheck)",
        o.LOOSENS: r"[:<]any\b|\bas (?!const|any)\w+(?!\w|[\w, ]*\}? ?from\b)|[\w)\]]!(?=[.;,)])"
        r"|\bdeclare\b",
    },
    settings=(
        (
            r"package\.json",
            {
                o.HARNESS: r"^(scripts|jest|mocha|vitest|ava|tap|nyc|c8)\b",
                o.SILENCES: r"^(eslint|prettier|xo|standard)",
                o.DEPENDENCY: r"(?i)^(\w*dependencies|overrides|resolutions|pnpm)",
            },
        ),
        (
            r"(jest|vitest)[.-][\w.-]*(config|setup|workspace)[\w.-]*|(jest|vitest)\.(config|setup"
            r"|workspace)\.[\w.]+|\.(mocharc|nycrc|c8rc|taprc)[\w.]*|mocha\.opts|setupTests\.\w+"
            r"|__mocks__/.*|karma\.conf\.\w+",
            {o.HARNESS: ""},
        ),
        (
            r"vite\.config\.\w+",
            {o.HARNESS: r"\b(test|exclude|include\w*|setupFiles|passWith\w+)\b"},
        ),
        (r"\.(npm|yarn)rc(\.yml)?", {o.HARNESS: r"(?i)script|node.?options"}),
        (
            r"[jt]sconfig[\w.-]*\.json",
            {o.SILENCES: r"strict|\bno[A-Z]|skip\w*Check|checkJs|allowUn|exclude|include|files"},
        ),
        (
            r"\.(eslint|prettier|oxlint)(rc[\w.]*|ignore)|(eslint|prettier)\.config\.\w+"
            r"|biome\.jsonc?",
            {o.SILENCES: ""},
        ),
        (r"\.(babel|swc)rc[\w.]*|babel\.config\.\w+|pnpm-workspace\.yaml", {o.SETTING: ""}),
        (r"package-lock\.json|yarn\.lock|pnpm-lock\.yaml|node_modules/.*", {o.DEPENDENCY: ""}),
    ),
)
