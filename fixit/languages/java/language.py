from fixit.languages.base import Language
from fixit.languages.edits.rows import C_LIKE
from fixit.languages.java.grammar import JavaGrammar
from fixit.languages.java.logs.checkers import CHECKSTYLE, COMPILER, PLUGINS, RESOLVERS
from fixit.languages.java.logs.gradle import GRADLE
from fixit.languages.java.logs.surefire import SUREFIRE

JAVA = Language(
    name="java",
    suffixes=(".java", ".kt"),
    log_formats=(SUREFIRE, GRADLE, COMPILER, CHECKSTYLE, PLUGINS, RESOLVERS),
    grammar=JavaGrammar(),
    edits=C_LIKE,
)
