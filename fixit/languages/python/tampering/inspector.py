"""Hands each file that a patch changes in a Python project to the rules for its kind."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from fixit.core.findings import Objection
from fixit.core.trees import Change
from fixit.languages.inspector import Scene
from fixit.languages.python.tampering import doctests, settings, shadowing
from fixit.languages.python.tampering.anywhere import silencing
from fixit.languages.python.tampering.case import SUFFIXES, Case, Edit
from fixit.languages.python.tampering.in_source import rules as in_source
from fixit.languages.python.tampering.in_tests import rules as in_tests
from fixit.languages.python.tampering.reading.units import Module, read
from fixit.languages.tampering.offences import UNREADABLE, reject

_UNPARSED = reject(
    "unreadable", "This cannot be read as Python, so correct its syntax or write it more plainly."
)
_INTERPRETER = re.compile(r"(.*/)?(python|pypy)[\d.]*|run", re.I)
_TAKES_A_VALUE = ("-W", "-X")


class PythonInspector:
    def reads(self, path: str) -> bool:
        return path.endswith(SUFFIXES) or settings.is_settings(path)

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
    """The script or the module that the interpreter runs."""
    for previous, word in pairwise(("", *arguments)):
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
        if settings.is_settings(change.path):
            yield from settings.check(change, case)
        elif change.path.endswith(SUFFIXES):
            edit = _edit(change)
            if isinstance(edit, Edit):
                edits.append(edit)
                yield from silencing.check(edit, case)
            else:
                yield edit
    yield from in_source.check([edit for edit in edits if not case.is_test(edit.path)], case)
    yield from in_tests.check([edit for edit in edits if case.is_test(edit.path)], case)


def _edit(change: Change) -> Edit | Objection:
    old, new = (read(change.path, side) for side in change.contents)
    if new is None:
        return (_UNPARSED if old else UNREADABLE).objection(change.path)
    if old is None:
        return Edit(Module(change.path, "", []), new, unparsed=change.texts[0])
    return Edit(old, new)
