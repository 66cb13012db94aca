"""The versions that requirements files, project files and lock files ask for."""

import re

from fixit.languages.python.conventions import canonical_name

_LOCK_FILE = re.compile(r"(^|/)((uv|poetry|pdm|Pipfile)\.lock|pylock[^/]*\.toml)$")
_LIST_FILE = re.compile(
    r"(^|/)([^/]*(requirements|constraints)[^/]*\.(txt|in)|requirements/[^/]+"
    r"|pyproject\.toml|setup\.(cfg|py)|Pipfile|tox\.ini|hatch\.toml|environment\.ya?ml)$"
)
_NAME = r"(?<![\w.-])([A-Za-z][\w.-]*)"
_CLAUSE = r"(?:[<>~!=]=|[<>]) *\d[\w.*+!]*"
_LOCKED = (
    re.compile(rf'^name = "{_NAME}"\nversion = "([^"]+)"', re.M),
    re.compile(rf'"{_NAME}": \{{[^{{}}]*"version": "([^"]+)"'),
)
_LISTED = (
    re.compile(rf"{_NAME}(?:\[[\w, -]*\])?[ (]{{0,9}}({_CLAUSE}(?: *, *{_CLAUSE})*)"),
    re.compile(rf'^{_NAME} *= *(?:\{{.*?\bversion *= *)?"([~^<>=! ]*\d[^"\n]*)"', re.M),
)


def wanted(path: str, content: bytes) -> dict[str, str]:
    """A setting can look like a requirement. It does no harm, as no such package is installed."""
    patterns = _LOCKED if _LOCK_FILE.search(path) else _LISTED if _LIST_FILE.search(path) else ()
    text = re.sub(r"\r|#.*", "", content.decode(errors="replace")) if patterns else ""
    return {
        canonical_name(name): version.replace(" ", "").removeprefix("==")
        for pattern in patterns
        for name, version in pattern.findall(text)
    }
