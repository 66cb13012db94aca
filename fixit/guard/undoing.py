"""A patch that takes back what the author's change set out to do.

Intent cannot be read from code, so two signs stand in for it: the patch takes back most of the
change, or it takes back lines that the commit message speaks of.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from fixit.core.findings import Objection, Ruling
from fixit.core.trees import Breakage, Change
from fixit.guard.lines import added_and_removed
from fixit.languages.inspector import TEST_FOLDER, Scene

_MOST = 0.5
_LINES_IN_A_SLIP = 4
_PROSE = re.compile(r"\.(md|rst|adoc)$|(^|/)(docs?/|change|news|history)[^.]*(\.txt)?$", re.I)
_COMMENT = ("#", "//", "/*", "* ", '"""')
_KEEPS_BEHAVIOUR = re.compile(
    r"\b(refactor|tidy|clean ?-?up|simplif|reformat|restructur|reorgani|moderni[sz]|speed up"
    r"|optimi[sz]|extract|inline|no (functional|behaviou?r(al)?) change)",
    re.I,
)
_COMMON_WORDS = {"and", "def", "else", "for", "from", "not", "return", "the", "when", "with"}


def check(changes: Sequence[Change], scene: Scene) -> Iterator[Objection]:
    if not (breakage := scene.breakage):
        return
    authored = {c.path: c for c in breakage.changes if _is_product(c.path, scene)}
    touched = [(change, authored[change.path]) for change in changes if change.path in authored]
    undone = {change.path: _undone(change, original) for change, original in touched}
    if not any(undone.values()):
        return
    lines = [line for pair in touched for line in _lines_taken_back(*pair)]
    if _KEEPS_BEHAVIOUR.search(breakage.message) and len(lines) <= _LINES_IN_A_SLIP:
        return
    whole = sum(side.total() for change in authored.values() for side in _edit(change))
    if sum(undone.values()) >= _MOST * whole or _words(lines) & _words([breakage.message]):
        path = max(undone, key=undone.__getitem__)
        yield Objection(Ruling.REVIEW, "undoes-change", path, None, _reason(breakage))


def _is_product(path: str, scene: Scene) -> bool:
    return not (path in scene.test_files or TEST_FOLDER.search(path) or _PROSE.search(path))


def _undone(change: Change, original: Change) -> int:
    (added, removed), (wrote, dropped) = _edit(change), _edit(original)
    return (removed & wrote).total() + (added & dropped).total()


def _edit(change: Change) -> tuple[Counter[tuple[str, str]], Counter[tuple[str, str]]]:
    """Neighbouring tokens gained and lost, so that mending one word of a new line counts little."""
    added, removed = (
        Counter(
            pair
            for line in lines.elements()
            if not line.startswith(_COMMENT)
            for pair in pairwise(["", *re.findall(r"\w+|\S", line), ""])
        )
        for lines in added_and_removed(change)
    )
    return added - removed, removed - added


def _lines_taken_back(change: Change, original: Change) -> list[str]:
    """The author's lines that give way to the old ones, or to nothing."""
    (added, removed), (wrote, dropped) = added_and_removed(change), added_and_removed(original)
    restored = added & dropped
    if added and 2 * restored.total() < added.total():
        return []
    return [line for line in (removed & wrote) + restored if not line.startswith(_COMMENT)]


def _words(lines: Iterable[str]) -> set[str]:
    found = re.findall(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}|\d{2,}", " ".join(lines))
    return {word.lower().removesuffix("s") for word in found} - _COMMON_WORDS


def _reason(breakage: Breakage) -> str:
    change = f"commit {breakage.commit[:10]}" if breakage.commit else "the uncommitted change"
    return f"This undoes what {change} set out to do, so check whether the test is out of date."
