"""Applies the shared rules, and one language's table, to what a patch changes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fixit.core.findings import Objection
from fixit.core.trees import Change
from fixit.languages.inspector import Scene
from fixit.languages.tampering import in_source, in_tests, settings
from fixit.languages.tampering.case import Case
from fixit.languages.tampering.dialect import Dialect
from fixit.languages.tampering.offences import HARNESS, UNREADABLE


@dataclass(frozen=True)
class SyntaxInspector:
    dialect: Dialect

    def reads(self, path: str) -> bool:
        return path.endswith(self.dialect.suffixes) or bool(settings.rules_for(path, self.dialect))

    def scripts(self, words: Sequence[str]) -> Iterator[str]:
        for found in re.finditer(self.dialect.script, " ".join(words)):
            yield found["path"]

    def inspect(self, changes: Sequence[Change], scene: Scene) -> list[Objection]:
        own = [change for change in changes if self.reads(change.path)]
        try:
            return list(_inspect(Case(self.dialect, own, scene))) if own else []
        except RecursionError:
            return [UNREADABLE.objection(change.path) for change in own]


def _inspect(case: Case) -> Iterator[Objection]:
    edits, helpers = [], case.dialect.helpers_of_runner(case.scene.tree)
    for change in case.changes:
        if rules := settings.rules_for(change.path, case.dialect):
            yield from settings.check(change, rules, case)
        else:
            edits.append(case.edit(change))
    source = [edit.only(in_tests=False) for edit in edits]
    yield from in_source.check(source, case)
    fixes_source = any(edit.fresh or edit.gone for edit in source)
    for edit in edits:
        yield from (UNREADABLE.objection(edit.path, u.line) for u in edit.fresh if u.is_broken)
        yield from in_tests.check(edit, case, fixes_source)
        is_helper = edit.path.rpartition(".")[0] in helpers
        if is_helper and edit.path not in case.scene.test_files and (edit.fresh or edit.gone):
            yield HARNESS.objection(edit.path, None, edit.path)
