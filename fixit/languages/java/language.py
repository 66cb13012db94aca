from fixit.languages.base import Language
from fixit.languages.edits.rows import C_LIKE
from fixit.languages.java.grammar import JavaGrammar
from fixit.languages.java.logs.checkers import CHECKSTYLE, COMPILER, PLUGINS, RESOLVERS
from fixit.languages.java.logs.gradle import GRADLE
from fixit.languages.java.logs.surefire import SUREFIRE
from fixit.languages.java.running.ecosystem import JavaEcosystem
from fixit.languages.java.tampering import DIALECT
from fixit.languages.java.toolchain import JavaToolchain
from fixit.languages.tampering.inspector import SyntaxInspector

JAVA = Language(
    name="java",
    suffixes=(".java", ".kt"),
    log_formats=(SUREFIRE, GRADLE, COMPILER, CHECKSTYLE, PLUGINS, RESOLVERS),
    inspector=SyntaxInspector(DIALECT),
    grammar=JavaGrammar(),
    ecosystem=JavaEcosystem(),
    toolchain=JavaToolchain(),
    edits=C_LIKE,
)
