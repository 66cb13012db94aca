from fixit.languages.base import Language
from fixit.languages.python.grammar import PythonGrammar
from fixit.languages.python.logs.formats import LOG_FORMATS

PYTHON = Language(
    name="python",
    suffixes=(".py", ".pyi"),
    log_formats=LOG_FORMATS,
    grammar=PythonGrammar(),
)
