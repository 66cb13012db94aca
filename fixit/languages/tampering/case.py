"""One patch in its scene, with what the rules ask about both, worked out on demand."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from operator import attrgetter, itemgetter

from fixit.core.checks import Failure
from fixit.core.findings import Objection
from fixit.core.trees import Change
from fixit.languages.inspector import Scene, both_ends, serves_tests
from fixit.languages.tampering.dialect import Dialect, Signs
from fixit.languages.tampering.literals import Value, literals_in, values_in
from fixit.languages.tampering.offences import LOOSENS, SILENCES
from fixit.languages.tampering.surplus import differences, surplus
from fixit.languages.tampering.tokens import words_in
from fixit.languages.tampering.units import Unit, units_of

_FAILURES_READ = 50
_SET_UP = {"before", "beforeAll", "beforeEach", "setUp", "setup"}
_PLACE = re.compile(r"\S+:\d+(:\d+)?|^\W*\d+ \|.*", re.M)  # and the lines of a code frame


@dataclass(frozen=True)
class Edit:
    change: Change
    old: Sequence[Unit]
    new: Sequence[Unit]
    gone: Sequence[Unit]  # the old units that the patch changes or removes
    fresh: Sequence[Unit]  # the new units that it changes or adds

    @property
    def path(self) -> str:
        return self.change.path

    def only(self, *, in_tests: bool) -> "Edit":
        sides = (self.old, self.new, self.gone, self.fresh)
        return Edit(self.change, *([u for u in side if u.in_tests is in_tests] for side in sides))


@dataclass(frozen=True, eq=False)
class Case:
    dialect: Dialect
    changes: Sequence[Change]
    scene: Scene

    def is_test(self, path: str) -> bool:
        """Whether all of a file is test code."""
        if self.dialect.test_file.search(path) or serves_tests(path):
            return True
        has_run = path in self.scene.test_files
        return has_run and not re.search(self.dialect.mixed, self.scene.read(path))

    def edit(self, change: Change) -> Edit:
        old, new = (self._units(change.path, side) for side in change.contents)
        gone, fresh = differences(old, new, attrgetter("wording"), attrgetter("meaning"))
        return Edit(change, old, new, gone, fresh)

    def introduced(
        self, signs: Signs, gone: Sequence[Unit], fresh: Sequence[Unit]
    ) -> Iterator[Objection]:
        """The signs that the fresh units have more of than those gone."""
        for offence, pattern in signs.items():
            if offence in (SILENCES, LOOSENS) and not self.checker_fails:
                continue
            before, after = (_matches(pattern, units) for units in (gone, fresh))
            for code, unit in surplus(after, before, itemgetter(0)):
                yield offence.objection(unit.path, unit.line_of(code), code)

    @cached_property
    def checker_fails(self) -> bool:
        return not all(map(self._is_failed_test, self.scene.failures))

    @cached_property
    def complaints(self) -> set[str]:
        """The words of the failures' messages."""
        return {word for f in self._failures for word in re.findall(r"[\w$]+", f.message[:2000])}

    @cached_property
    def renames(self) -> dict[str, str]:
        """The definitions that the failures miss, and that the author's change only renamed."""
        found: dict[str, str] = {}
        for change in (c for c in self.scene.history if c.path.endswith(self.dialect.suffixes)):
            edit = self.edit(change).only(in_tests=False)
            missed = self.complaints - {unit.name for unit in edit.new}
            names = {unit.code.replace(unit.name, ""): unit.name for unit in edit.fresh}
            for unit in edit.gone:
                if unit.name in missed and (name := names.get(unit.code.replace(unit.name, ""))):
                    found[unit.name] = name
        return found

    @cached_property
    def test_values(self) -> set[Value]:
        """The failing tests' inputs and expected values, and how far off the results are."""
        found = {value for unit in self._failing_units() for value in values_in(unit.code)}
        for failure in filter(self._is_failed_test, self._failures):
            printed = list(literals_in(_PLACE.sub("", failure.message[:1000])))
            numbers = [value for value in printed if isinstance(value, float)][-4:]
            found.update(printed, (round(abs(a - b), 6) for a, b in combinations(numbers, 2)))
        return found

    def _failing_units(self) -> Iterator[Unit]:
        """The failing tests, and the tables, helpers and hooks that they use."""
        for path in {failure.file or "" for failure in self._failures}:
            if path.endswith(self.dialect.suffixes):
                units = [u for u in self._units(path, self.scene.read(path)) if u.in_tests]
                failures = [failure for failure in self._failures if failure.file == path]
                tests = [u for u in units if any(_is_failing(u, f) for f in failures)]
                named = {word for test in tests for word in words_in(test.code)}
                named |= _SET_UP
                yield from tests
                yield from (u for u in units if u.name in named and not (u.is_import or u.is_test))

    def _is_failed_test(self, failure: Failure) -> bool:
        """As opposed to a compiler's or a checker's complaint, or a command that only failed."""
        if failure.hides is not None or failure.message.startswith(f"{failure.file}:"):
            return False
        return bool(failure.frames) or failure.file in self.scene.test_files

    @property
    def _failures(self) -> list[Failure]:
        return both_ends(self.scene.failures, _FAILURES_READ)

    def _units(self, path: str, content: bytes) -> list[Unit]:
        return units_of(path, content, self.dialect, self.is_test(path))


def _matches(pattern: str, units: Sequence[Unit]) -> list[tuple[str, Unit]]:
    return [(found[0], unit) for unit in units for found in re.finditer(pattern, unit.code)]


def _is_failing(unit: Unit, failure: Failure) -> bool:
    if not unit.nodes:
        return "::doc::" in failure.name
    lines = [failure.line, *(frame.line for frame in failure.frames if frame.file == failure.file)]
    is_named = unit.name in re.split(r"::|[/\[]", failure.name) and not unit.body
    return is_named or any(map(unit.holds, lines)) or (failure.hides is not None and unit.is_test)
