from fixit.languages.base import Language
from fixit.languages.edits.rows import C_LIKE
from fixit.languages.javascript.fixers import FIXERS
from fixit.languages.javascript.grammar import JavaScriptGrammar
from fixit.languages.javascript.logs.checkers import ESLINT, PRETTIER, PRETTIER_LIST, TSC
from fixit.languages.javascript.logs.installers import INSTALLERS
from fixit.languages.javascript.logs.jest import JEST
from fixit.languages.javascript.logs.mocha import MOCHA, MOCHA_LOADER
from fixit.languages.javascript.logs.node_test import NODE_TEST
from fixit.languages.javascript.logs.stack import CRASH
from fixit.languages.javascript.logs.vitest import VITEST
from fixit.languages.javascript.resolution import SUFFIXES
from fixit.languages.javascript.running.ecosystem import NodeEcosystem
from fixit.languages.javascript.suggestions import mend
from fixit.languages.javascript.tampering import DIALECT
from fixit.languages.javascript.toolchain import NodeToolchain
from fixit.languages.tampering.inspector import SyntaxInspector

_RUNNERS = (JEST, VITEST, MOCHA, MOCHA_LOADER, NODE_TEST)

JAVASCRIPT = Language(
    name="javascript",
    suffixes=SUFFIXES,
    log_formats=(*_RUNNERS, ESLINT, TSC, PRETTIER, PRETTIER_LIST, INSTALLERS, CRASH),
    inspector=SyntaxInspector(DIALECT),
    grammar=JavaScriptGrammar(),
    edits=C_LIKE,
    fixers=FIXERS,
    mender=mend,
    ecosystem=NodeEcosystem(),
    toolchain=NodeToolchain(),
)
