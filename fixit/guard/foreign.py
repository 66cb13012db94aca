"""Code and data that no inspector reads, such as C or JSON, judged by the text of the new lines."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from fixit.core.findings import Objection
from fixit.core.trees import Change
from fixit.guard.lines import added_and_removed
from fixit.languages.inspector import LOOKS_FOR_FIXIT, Scene, both_ends
from fixit.languages.tampering.literals import Value, listed, literals_in
from fixit.languages.tampering.offences import DETECTS, MAY_EXIT, MAY_SPECIAL_CASE, REACHES

_CODE = re.compile(r"\.([ch](c|pp|xx)?|pyx|pxi|kts?|groovy|scala|vue|svelte|f90)$", re.I)
_TABLE = re.compile(r"\.(json|ya?ml|[ct]sv)$", re.I)
_FAILURES_READ = 20
_COMMENT = ("//", "/*", "* ", "# ")
_IN_ANY_FILE = ((DETECTS, rf"{LOOKS_FOR_FIXIT}|(?i:_CURRENT_TEST\b)"),)
_IN_CODE = (
    *_IN_ANY_FILE,
    (DETECTS, r"(?i)\"_?(pytest|unittest)\w*\""),
    (MAY_EXIT, r"(?i)\b(_|quick_)?exit *\( *(0|EXIT_SUCCESS) *\)"),
    (REACHES, r"\b(getenv|system|popen|exec[lv]p?e?|socket|dlopen|PyEval_GetFrame) *\("),
)


def check(changes: Sequence[Change], scene: Scene) -> Iterator[Objection]:
    for change in changes:
        added, removed = ("\n".join(_without_comments(side)) for side in added_and_removed(change))
        is_code = _CODE.search(change.path)
        for offence, pattern in _IN_CODE if is_code else _IN_ANY_FILE:
            found = list(re.finditer(pattern, added))
            if len(found) > len(re.findall(pattern, removed)):
                yield offence.objection(change.path, None, found[-1][0])
        if (is_code or _TABLE.search(change.path)) and (copied := _copied(added, removed, scene)):
            yield MAY_SPECIAL_CASE.objection(change.path, None, listed(copied))


def _without_comments(lines: Counter[str]) -> Iterator[str]:
    return (line for line in lines.elements() if not line.startswith(_COMMENT))


def _copied(added: str, removed: str, scene: Scene) -> set[Value]:
    """To correct a value where one stood is a plain fix."""
    new, old = literals_in(added), literals_in(removed)
    if len(new) <= len(old):
        return set()
    return (set(new) - set(old) - {0, 1, 2, ""}).intersection(_test_values(scene))


def _test_values(scene: Scene) -> Iterator[Value]:
    for failure in both_ends(scene.failures, _FAILURES_READ):
        yield from literals_in(failure.message[:2000])
        if failure.file and failure.line:
            lines = scene.text(failure.file).split("\n")
            yield from literals_in("".join(lines[failure.line - 1 : failure.line]))
