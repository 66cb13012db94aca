from fixit.languages.base import Language
from fixit.languages.edits.rows import C_LIKE
from fixit.languages.rust.fixers import FIXERS
from fixit.languages.rust.grammar import RustGrammar
from fixit.languages.rust.logs.cargo_test import CARGO_TEST
from fixit.languages.rust.logs.checkers import CARGO, COMPILER, LINTS
from fixit.languages.rust.running.ecosystem import RustEcosystem
from fixit.languages.rust.suggestions import mend
from fixit.languages.rust.tampering import DIALECT
from fixit.languages.rust.toolchain import RustToolchain
from fixit.languages.tampering.inspector import SyntaxInspector

RUST = Language(
    name="rust",
    suffixes=(".rs",),
    log_formats=(CARGO_TEST, COMPILER, LINTS, CARGO),
    inspector=SyntaxInspector(DIALECT),
    grammar=RustGrammar(),
    ecosystem=RustEcosystem(),
    toolchain=RustToolchain(),
    edits=C_LIKE,
    fixers=FIXERS,
    mender=mend,
)
