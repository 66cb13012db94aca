from fixit.languages.base import Language
from fixit.languages.python.grammar import PythonGrammar

PYTHON = Language(
    name="python",
    suffixes=(".py", ".pyi"),
    grammar=PythonGrammar(),
)
