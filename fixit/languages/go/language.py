from fixit.languages.base import Language
from fixit.languages.edits.rows import C_LIKE
from fixit.languages.go.fixers import FIXERS
from fixit.languages.go.grammar import GoGrammar
from fixit.languages.go.logs.checkers import BARE_FINDINGS, COMPILER, LINTERS, MODULES
from fixit.languages.go.logs.go_test import GO_TEST
from fixit.languages.go.logs.panic import CRASH
from fixit.languages.go.running.ecosystem import GoEcosystem
from fixit.languages.go.tampering import DIALECT
from fixit.languages.go.toolchain import GoToolchain
from fixit.languages.tampering.inspector import SyntaxInspector

GO = Language(
    name="go",
    suffixes=(".go",),
    log_formats=(GO_TEST, COMPILER, LINTERS, BARE_FINDINGS, MODULES, CRASH),
    inspector=SyntaxInspector(DIALECT),
    grammar=GoGrammar(),
    ecosystem=GoEcosystem(),
    toolchain=GoToolchain(),
    edits=C_LIKE,
    fixers=FIXERS,
)
