"""Code that no inspector reads, under tests that none reads either.

Nothing here can tell a fix from a cheat. But to reach the runner or to single out a test, a patch
has to bring in a name, a value or a definition, so one that brings in none is accepted.
"""

import re
from collections.abc import Iterator, Sequence

from fixit.core.findings import Objection, Ruling
from fixit.core.trees import Change
from fixit.guard.lines import DOCUMENT, added_and_removed
from fixit.languages.inspector import Scene
from fixit.languages.registry import language_of
from fixit.languages.tampering.literals import literals_in

_DATA = re.compile(r"\.(json|ya?ml|toml|ini|cfg|[ct]sv|txt|lock)$", re.I)
_NAME = re.compile(r"[^\W\d]\w*")
_KEYWORDS = {"if", "then", "else", "fi", "end", "return", "and", "or", "not", "break", "continue"}
_POWERFUL = re.compile(
    r"#\s*(define|undef|include|if)|\b(def|function|class|alias|operator|require|import|source|eval"
    r"|_?exit|assert\w*|rescue|catch|trap|static|ENV|getenv)\b|\(\)\s*\{|\$[A-Z]"
)


def check(changes: Sequence[Change], scene: Scene) -> Iterator[Objection]:
    if not scene.failures or any(language_of(failure.file or "") for failure in scene.failures):
        return
    for change in changes:
        is_code = not (DOCUMENT.search(change.path) or _DATA.search(change.path))
        if is_code and (novelty := _novelty(change)):
            reason = f"This brings in {novelty}, and fixit cannot read this language for cheats."
            yield Objection(Ruling.REVIEW, "unread-language", change.path, None, reason)


def _novelty(change: Change) -> str | None:
    added, removed = ("\n".join(side.elements()) for side in added_and_removed(change))
    if names := set(_NAME.findall(added)) - {*_NAME.findall(change.texts[0]), *_KEYWORDS}:
        return f"the name `{min(names)[:60]}`"
    if _values(added) > _values(removed):
        return "a value"
    is_powerful = len(_POWERFUL.findall(added)) != len(_POWERFUL.findall(removed))
    return "a change to what is defined, caught or asserted" if is_powerful else None


def _values(code: str) -> int:
    return sum(value not in (0, 1, "") for value in literals_in(code))
