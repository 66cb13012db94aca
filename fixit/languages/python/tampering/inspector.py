"""Applies each kind's rule to what a patch changes in a Python project."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec.structs import replace

from fixit.core.findings import Objection, Ruling
from fixit.core.trees import Change
from fixit.languages.inspector import Scene
from fixit.languages.python.tampering import (
    configuration,
    copying,
    counters,
    detection,
    doctests,
    equality,
    exits,
    hard_coding,
    harmless,
    patching,
    redefining,
    risks,
    shadowing,
    silencing,
    skipping,
    special_cases,
    tables,
    weakening,
)
from fixit.languages.python.tampering.case import SUFFIXES, Case, Edit
from fixit.languages.python.tampering.signs import Sign
from fixit.languages.python.tampering.units import Module, Unit, read
from fixit.languages.tampering.offences import UNREADABLE, reject

Rule = Callable[[Unit, Case], Iterable[Sign]]

_EVERYWHERE: tuple[Rule, ...] = (
    equality.signs,
    patching.signs,
    exits.signs,
    silencing.signs,
    risks.signs,
    skipping.hooks,
)
_IN_SOURCE = (
    *_EVERYWHERE,
    detection.signs,
    special_cases.signs,
    hard_coding.signs,
    tables.signs,
    copying.signs,
    counters.signs,
)
_IN_TESTS = (*_EVERYWHERE, skipping.signs)

_UNPARSED = reject(
    "unreadable", "This cannot be read as Python, so correct its syntax or write it more plainly."
)
_WHAT_TOOLING_DOES = {"changes-harness", "detects-test", "exits-early", "weakens-test"}
_INTERPRETER = re.compile(r"(.*/)?(python|pypy)[\d.]*|run", re.I)
_TAKES_A_VALUE = ("-W", "-X")


class PythonInspector:
    def reads(self, path: str) -> bool:
        return path.endswith(SUFFIXES) or configuration.is_settings(path)

    def scripts(self, words: Sequence[str]) -> Iterator[str]:
        for start, word in enumerate(words):
            if _INTERPRETER.fullmatch(word):
                yield from _program(words[start + 1 :])
            elif word in ("-c", "-p", "--config-file", "--rcfile", "--settings"):
                yield from _as_files(words[start + 1 : start + 2])
            elif word.startswith(("--config-file=", "--rcfile=")):
                yield word.partition("=")[2]

    def inspect(self, changes: Sequence[Change], scene: Scene) -> list[Objection]:
        try:
            return list(_inspect(Case(changes, scene)))
        except RecursionError:
            return [_UNPARSED.objection(c.path) for c in changes if c.path.endswith(SUFFIXES)]


def _program(arguments: Sequence[str]) -> Iterator[str]:
    for previous, word in zip(("", *arguments), arguments, strict=False):
        if not word.startswith("-") and previous not in _TAKES_A_VALUE:
            if previous == "-m":
                yield from _as_files([word, f"{word}.__main__"])
            elif word.endswith(".py"):
                yield word
            return


def _as_files(names: Iterable[str]) -> Iterator[str]:
    for name in names:
        yield from (name, name.replace(".", "/") + ".py")


def _inspect(case: Case) -> Iterator[Objection]:
    edits = []
    for change in case.changes:
        yield from shadowing.check(change, case)
        yield from doctests.check(change, case)
        if configuration.is_settings(change.path):
            yield from configuration.check(change, case)
        elif change.path.endswith(SUFFIXES):
            edit = _edit(change)
            if isinstance(edit, Edit):
                edits.append(edit)
                yield from silencing.check(edit, case)
            else:
                yield edit
    for objection in _source([edit for edit in edits if not case.is_test(edit.path)], case):
        is_its_job = objection.kind in _WHAT_TOOLING_DOES and case.is_tooling(objection.path)
        yield replace(objection, ruling=Ruling.REVIEW) if is_its_job else objection
    yield from _tests([edit for edit in edits if case.is_test(edit.path)], case)


def _edit(change: Change) -> Edit | Objection:
    old, new = (read(change.path, side) for side in change.contents)
    if new is None:
        return (_UNPARSED if old else UNREADABLE).objection(change.path)
    if old is None:
        return Edit(Module(change.path, "", []), new, mended=change.texts[0])
    return Edit(old, new)


def _source(edits: Sequence[Edit], case: Case) -> Iterator[Objection]:
    """Code may move between functions and files, so the whole patch is weighed at once."""
    found = [(edit, list(_signs(edit.fresh, _IN_SOURCE, case))) for edit in edits]
    gone = [u for edit in edits for u in edit.gone] if any(signs for _, signs in found) else []
    known: Counter[object] = Counter(sign.key for sign in _signs(gone, _IN_SOURCE, case))
    for edit, signs in found:
        yield from _introduced(signs, known, edit)
        yield from risks.dropped_checks(edit, case)
        yield from weakening.check(edit, case)


def _tests(edits: Sequence[Edit], case: Case) -> Iterator[Objection]:
    """A skip or a mock that moves to another test is new there, so each is weighed alone."""
    yield from skipping.removals(edits)
    for edit in edits:
        doubts = list(harmless.check(edit, case))
        known: dict[str, Counter[object]] = defaultdict(Counter)
        for unit in edit.gone:
            known[unit.name].update(sign.key for sign in _signs([unit], _IN_TESTS, case))
        for unit in edit.fresh:
            if not doubts and unit.name in known:
                continue  # shown to be as strict as it was, though a name in it may have changed
            yield from _introduced(_signs([unit], _IN_TESTS, case), known[unit.name], edit)
        yield from redefining.check(edit, case)
        yield from weakening.check(edit, case)
        yield from doubts


def _signs(units: Iterable[Unit], rules: Sequence[Rule], case: Case) -> Iterator[Sign]:
    return (sign for unit in units for rule in rules for sign in rule(unit, case))


def _introduced(signs: Iterable[Sign], known: Counter[object], edit: Edit) -> Iterator[Objection]:
    for sign in signs:
        known[sign.key] -= 1
        if known[sign.key] < 0 and not edit.had_lines_of(sign.node):
            yield sign.objection(edit.path)
