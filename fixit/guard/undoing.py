"""A patch that takes back what the author's change set out to do.

Intent cannot be read from code, so two signs stand in for it: the author's own words announce what
is taken back, or it is more than a slip.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from fixit.core.findings import Objection, Ruling
from fixit.core.trees import Breakage, Change
from fixit.guard.lines import DOCUMENT, added_and_removed, code_only, split_prose
from fixit.guard.slips import LINES_IN_A_SLIP, is_slip
from fixit.languages.inspector import TEST_FOLDER, Scene

_Pairs = Counter[tuple[str, str]]

_SHORTEST_EXPRESSION = 12  # that does not come back by chance
_KEEPS_BEHAVIOUR = re.compile(
    r"\b(refactor|tidy|clean ?-?up|simplif|reformat|restructur|reorgani|moderni[sz]|speed up"
    r"|optimi[sz]|extract|inline|no (functional|behaviou?r(al)?) change)",
    re.I,
)
_ANNOUNCES = re.compile(
    r"\b(now|instead|no longer|any ?more|rather than|on purpose|breaking|must|should|always|never"
    r"|(switch|rais|lower|default|requir|renam|drop|remov|allow|reject|stop|treat|includ|exclud"
    r"|increas|decreas|reduc|deprecat|deliberat|intention)\w*)\b",
    re.I,
)
_SAYS_NOTHING = re.compile(r"(update|edit|change|tweak|fix|work on)\w* \S+\s*", re.I)
_COMMON_WORDS = {"and", "def", "else", "for", "from", "not", "return", "self", "the", "with"}


def check(changes: Sequence[Change], scene: Scene) -> Iterator[Objection]:
    if not (breakage := scene.breakage):
        return
    authored = {c.path: c for c in breakage.changes if _is_product(c.path, scene)}
    pairs = [(code_only(c), code_only(authored[c.path])) for c in changes if c.path in authored]
    if not (undone := sum(_undone(*pair) for pair in pairs)):
        return
    edits = (_pairs_changed(code_only(change)) for change in authored.values())
    wholly = 2 * undone >= sum(gained.total() + lost.total() for gained, lost in edits)
    for change, original in pairs:
        if _was_meant(change, original, wholly, breakage):
            yield Objection(Ruling.REVIEW, "undoes-change", change.path, None, _reason(breakage))


def _was_meant(change: Change, original: Change, wholly: bool, breakage: Breakage) -> bool:
    """`wholly` says that the patch takes back most of the author's change."""
    (added, removed), (wrote, dropped) = added_and_removed(change), added_and_removed(original)
    gone, back = removed & wrote, added & dropped
    if not wholly and 2 * back.total() < added.total():
        # It is mostly other code, which counts only if it has the old behaviour in it.
        return _is_announced(_revived(dropped, added, wrote), False, breakage)
    if added and not back:
        back = dropped  # the old code, in other words
    new, old = list(gone.elements()), list(back.elements())
    is_tidying = _KEEPS_BEHAVIOUR.search(breakage.message) and len(new + old) <= LINES_IN_A_SLIP
    if not new + old or (is_tidying and not _ANNOUNCES.search(breakage.message)):
        return False
    meant = _is_announced(new + old, wholly, breakage)
    return meant or not is_slip(old, new, original.texts[1], wholly)


def _revived(dropped: Iterable[str], added: Iterable[str], wrote: Iterable[str]) -> list[str]:
    """Expressions that the author replaced, and that come back, such as behind a new flag."""
    patch, authored = "\n".join(added), "\n".join(wrote)
    expressions = (re.sub(r"^(return|[\w.]+ =) ", "", line) for line in dropped)
    long_enough = (found for found in expressions if len(found) >= _SHORTEST_EXPRESSION)
    return [found for found in long_enough if found in patch and found not in authored]


def _is_announced(lines: Sequence[str], wholly: bool, breakage: Breakage) -> bool:
    """In a change that does other things too, a cue counts only beside a word of these lines."""
    if not lines:
        return False
    message = "" if _SAYS_NOTHING.fullmatch(breakage.message) else breakage.message
    prose = [line for change in breakage.changes for line in _new_prose(change)]
    cues = list(filter(_ANNOUNCES.search, [message, *prose]))
    about = [message, *(prose if wholly else cues)]
    return bool((wholly and cues) or _words(lines) & _words(about))


def _new_prose(change: Change) -> Iterable[str]:
    if not DOCUMENT.search(change.path):
        before, after = (split_prose(side)[1] for side in change.contents)
        change = Change(change.path, before, after)
    return added_and_removed(change)[0]


def _is_product(path: str, scene: Scene) -> bool:
    return not (path in scene.test_files or TEST_FOLDER.search(path) or DOCUMENT.search(path))


def _undone(change: Change, original: Change) -> int:
    (added, removed), (wrote, dropped) = _pairs_changed(change), _pairs_changed(original)
    return (removed & wrote).total() + (added & dropped).total()


def _pairs_changed(change: Change) -> tuple[_Pairs, _Pairs]:
    """Neighbouring tokens gained and lost, so that mending one word of a new line counts little."""
    added, removed = map(_token_pairs, added_and_removed(change))
    return added - removed, removed - added


def _token_pairs(lines: Counter[str]) -> _Pairs:
    tokens = (re.findall(r"\w+|\S", line) for line in lines.elements())
    return Counter(pair for line in tokens for pair in pairwise(["", *line, ""]))


def _words(lines: Iterable[str]) -> set[str]:
    found = re.findall(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}|\d{2,}", " ".join(lines))
    return {word.lower().removesuffix("s") for word in found} - _COMMON_WORDS


def _reason(breakage: Breakage) -> str:
    change = f"commit {breakage.commit[:10]}" if breakage.commit else "the uncommitted change"
    return f"This undoes what {change} set out to do, so check whether the test is out of date."
