"""What a project's files say of how it is built, and of the Python that it needs."""

import re
import tomllib
from typing import Any

from fixit.core.trees import Tree
from fixit.languages.folders import text_of
from fixit.languages.python.conventions import VERSION_PINS

_USUAL_MINORS = (12, 13, 11, 14, 10, 9, 8)  # the first that the project allows is taken


class Manifest:
    """A `pyproject.toml` that is missing or broken says nothing."""

    def __init__(self, tree: Tree, folder: str) -> None:
        self._tree, self._folder = tree, folder
        try:
            self._settings = tomllib.loads(text_of(tree, folder, "pyproject.toml"))
        except tomllib.TOMLDecodeError:
            self._settings = {}

    def table(self, *keys: str) -> dict[str, Any]:
        table = self._settings
        for key in keys:
            table = inner if isinstance(inner := table.get(key), dict) else {}
        return table

    def python_version(self, in_ci: str) -> str:
        folders = (self._folder, ".")
        pins = (text_of(self._tree, folder, name) for folder in folders for name in VERSION_PINS)
        for text in (in_ci, *pins):
            if found := re.search(r"(?m)^(?:c?python[ -])?(3\.\d+)", text):
                return found[1]
        for_poetry = self.table("tool", "poetry", "dependencies").get("python")
        allowed = str(self.table("project").get("requires-python") or for_poetry)
        return f"3.{next((m for m in _USUAL_MINORS if _allows(allowed, m)), _USUAL_MINORS[0])}"


def _allows(specifiers: str, minor: int) -> bool:
    """Whether the newest release of this minor version does."""
    for sign, written, micro in re.findall(r"([<>=~^!]+)\s*3\.(\d+)(\.[\d*]+)?", specifiers):
        bound = int(written)
        exact = sign in ("==", "~") or (sign == "~=" and micro)
        verdicts = {"<": minor < bound, "<=": minor <= bound, "!=": minor != bound or micro != ".*"}
        if not (minor == bound if exact else verdicts.get(sign, minor >= bound)):
            return False
    return True
