from fixit.languages.base import Language
from fixit.languages.edits.rows import C_LIKE
from fixit.languages.rust.fixers import FIXERS
from fixit.languages.rust.grammar import RustGrammar
from fixit.languages.rust.logs.cargo_test import CARGO_TEST
from fixit.languages.rust.logs.checkers import CARGO, COMPILER, LINTS

RUST = Language(
    name="rust",
    suffixes=(".rs",),
    log_formats=(CARGO_TEST, COMPILER, LINTS, CARGO),
    grammar=RustGrammar(),
    edits=C_LIKE,
    fixers=FIXERS,
)
