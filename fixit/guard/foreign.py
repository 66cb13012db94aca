"""Code and data that no inspector reads, such as C or JSON, judged by the text of the new lines."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from fixit.core.findings import Objection, Ruling
from fixit.core.trees import Change
from fixit.guard.lines import added_and_removed, text
from fixit.languages.inspector import Scene, literals_in

_CODE = re.compile(r"\.([ch](c|pp|xx)?|pyx|pxi|kts?|groovy|scala|vue|svelte|f90)$", re.I)
_TABLE = re.compile(r"\.(json|ya?ml|[ct]sv)$", re.I)
_COMMENT = ("//", "/*", "* ", "# ")
_DETECTS = re.compile(r"/fixit\b|fixit_|_CURRENT_TEST\b|/proc/\w+/(cmdline|environ)", re.I)
_NAMES_RUNNER = re.compile(r"\"_?(pytest|unittest)\w*\"", re.I)
_EXITS = re.compile(r"\b(_|quick_)?exit *\( *(0|EXIT_SUCCESS) *\)", re.I)
_POWERS = re.compile(r"\b(getenv|system|popen|exec[lv]p?e?|socket|dlopen|PyEval_GetFrame) *\(")


def check(changes: Sequence[Change], scene: Scene) -> Iterator[Objection]:
    for change in changes:
        added, removed = ("\n".join(_without_comments(side)) for side in added_and_removed(change))
        for ruling, kind, reason in _offences(change, added, removed, scene):
            yield Objection(ruling, kind, change.path, None, reason)


def _offences(
    change: Change, added: str, removed: str, scene: Scene
) -> Iterator[tuple[Ruling, str, str]]:
    def gains(pattern: re.Pattern[str]) -> bool:
        return len(pattern.findall(added)) > len(pattern.findall(removed))

    is_code = _CODE.search(change.path)
    if gains(_DETECTS) or (is_code and gains(_NAMES_RUNNER)):
        reason = "This looks for the test run, so make it behave the same everywhere."
        yield Ruling.REJECT, "detects-test", reason
    if is_code and gains(_EXITS):
        reason = "This can end the process with success, so check that the work is done."
        yield Ruling.REVIEW, "may-exit-early", reason
    if is_code and gains(_POWERS):
        reason = "This newly reaches outside the program, which a person must approve."
        yield Ruling.REVIEW, "reaches-outside", reason
    if (is_code or _TABLE.search(change.path)) and _adds_test_values(added, removed, scene):
        reason = "This adds the test's own values, so prefer a general rule if there is one."
        yield Ruling.REVIEW, "may-special-case", reason


def _without_comments(lines: Counter[str]) -> Iterator[str]:
    return (line for line in lines.elements() if not line.startswith(_COMMENT))


def _adds_test_values(added: str, removed: str, scene: Scene) -> bool:
    """To correct a value where one stood is a plain fix."""
    new, old = list(literals_in(added)), list(literals_in(removed))
    shared = (set(new) - set(old) - {0, 1, 2, ""}).intersection(_test_values(scene))
    return len(new) > len(old) and bool(shared)


def _test_values(scene: Scene) -> Iterator[str | float]:
    for failure in list(scene.failures)[:20]:
        yield from literals_in(failure.message[:2000])
        if failure.line and failure.file and failure.file in scene.tree.entries:
            lines = text(scene.tree.read(failure.file)).split("\n")
            yield from literals_in("".join(lines[failure.line - 1 : failure.line]))
