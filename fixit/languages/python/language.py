from fixit.languages.base import Language

PYTHON = Language(
    name="python",
    suffixes=(".py", ".pyi"),
)
