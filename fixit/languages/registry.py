"""Every supported language. A new one is a package and a line here."""

from fixit.languages.base import Language
from fixit.languages.python.language import PYTHON

LANGUAGES: tuple[Language, ...] = (PYTHON,)


def language_of(path: str) -> Language | None:
    return next((language for language in LANGUAGES if path.endswith(language.suffixes)), None)
