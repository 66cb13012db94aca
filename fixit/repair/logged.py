"""Matches the names in a log to the ids of checks that ran here.

Logs write one test in many ways: `tests/a.py::T::test[1]`, `tests.a.T.test[1]`, `test (tests.a.T)`,
`T.test`, or from another folder. The words are the same, give or take the leading ones.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable

from fixit.core.checks import CheckId
from fixit.languages.registry import language_of


def match_names(names: Iterable[str], checks: Iterable[CheckId]) -> dict[str, list[CheckId]]:
    index: defaultdict[tuple[str, str], list[tuple[CheckId, list[str]]]] = defaultdict(list)
    patterns = {}
    for check in checks:
        if pattern := _with_any_value(check):
            patterns[check] = pattern
        words, parameters = _parts(check)
        index["".join(words[-1:]), parameters].append((check, words))
    matches = {}
    for name in names:
        words, parameters = _parts(name)
        rivals = index["".join(words[-1:]), parameters]
        matches[name] = [check for check, own in rivals if _same_ending(words, own)]
        if not matches[name]:
            letters = "".join(words)
            matches[name] = [check for check, each in patterns.items() if each.search(letters)]
        if not (matches[name] or "::" in name):  # the root's package, by its import path
            matches[name] = [check for check, _ in index["", ""] if check.startswith(".::")]
    return matches


def _parts(name: str) -> tuple[list[str], str]:
    if reordered := re.match(r"(\S+) \(([\w.]+)\)", name):
        test, owner = reordered.groups()
        name = test if "._FailedTest" in owner else f"{owner.removesuffix(f'.{test}')}.{test}"
    # The JVM's runners write `test(a.Class)`, or add the types of a test's parameters.
    name = re.sub(r"^([^\s.(:]+)\(((?:\w+\.)+[\w$]+)\)$", r"\2.\1", name)
    name = re.sub(r"^([\w.$ >]+\w)[({][\w.$, \[\]]*[)}](?=\[|$)", r"\1", name)
    name = re.sub(r"^(\S+\.\w+) - (?=.*\(line \d+\))", r"\1::doc:: ", name)  # a doctest
    head, _, parameters = name.partition("[")
    path, _, rest = re.sub(r" [@#(].*|::\(\w+\)$", "", head).partition("::")
    if language_of(path) or (rest and not re.search(r"\.[A-Z][\w$]*$", path)):  # not a class
        path = posixpath.splitext(path)[0]
    return re.findall(r"\w+", f"{path} {rest}"), parameters.rpartition("]")[0]


def _with_any_value(check: CheckId) -> re.Pattern[str] | None:
    """An id has `*` where a log has that run's own time or random value."""
    title = re.sub(r" [@#(].*", "", check.partition("::")[2])
    pieces = ("".join(re.findall(r"\w+", piece)) for piece in title.split("*"))
    pattern = r"(?=\D{0,12}\d)\w{10,32}".join(pieces)
    return re.compile(f"{pattern}$") if "*" in title else None


def _same_ending(one: list[str], other: list[str]) -> bool:
    return all(a == b for a, b in zip(reversed(one), reversed(other), strict=False))
