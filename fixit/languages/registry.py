"""Every supported language. A new one is a package and a line here."""

from fixit.languages.base import Language
from fixit.languages.fixing import CLEAN_TREE, GENERATOR
from fixit.languages.go.language import GO
from fixit.languages.java.language import JAVA
from fixit.languages.javascript.language import JAVASCRIPT
from fixit.languages.python.language import PYTHON
from fixit.languages.rust.language import RUST

LANGUAGES: tuple[Language, ...] = (PYTHON, JAVASCRIPT, GO, RUST, JAVA)
FIXERS = (*(fixer for language in LANGUAGES for fixer in language.fixers), GENERATOR, CLEAN_TREE)


def language_of(path: str) -> Language | None:
    return next((language for language in LANGUAGES if path.endswith(language.suffixes)), None)
