"""What the failures say: which tests fail, and the values that they feed in and expect."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

from fixit.core.checks import Failure
from fixit.languages.inspector import both_ends
from fixit.languages.python.tampering.reading.folding import leaves
from fixit.languages.python.tampering.reading.units import Unit
from fixit.languages.tampering.literals import literals_in

if TYPE_CHECKING:
    from fixit.languages.python.tampering.case import Case

_MISMATCH = re.compile(r"(?<![\w.])(-?\d+(?:\.\d+)?) [=!]= (-?\d+(?:\.\d+)?)")
_SET_UP = {"setUp", "setUpClass", "setup_method"}
_FAILURES_READ = 200
_MESSAGE_READ = 2000


class FailingChecks:
    def __init__(self, case: Case) -> None:
        self._case, self._scene = case, case.scene

    @cached_property
    def report(self) -> str:
        """Every failure's id, error and message, to search in."""
        failures = self._scene.failures
        return "\n".join(f"{f.name} {f.error_type} {f.message[:_MESSAGE_READ]}" for f in failures)

    @cached_property
    def names(self) -> set[str]:
        """The words of the failing checks' ids, among them their functions' names."""
        ids = (failure.name.partition("[")[0] for failure in self._scene.failures)
        return {word for check in ids for word in re.findall(r"\w+", check)}

    @cached_property
    def findings(self) -> list[Failure]:
        """The complaints of checkers, as opposed to tests."""
        return list(filter(self._is_finding, self._scene.failures))

    @cached_property
    def values(self) -> set[Any]:
        """The inputs and expected values of the failing tests."""
        printed = "\n".join(self._printed())
        found: set[Any] = set(literals_in(printed))
        found.update(re.findall(r"^Expected:\n\s+(.+)", printed, re.M))  # as doctest prints it
        for unit in self._units:
            for node in unit.nodes:
                found.update(leaves(unit.scope.value(node)))
        return found

    @cached_property
    def strings(self) -> str:
        """The strings among the values, in lower case, to search in."""
        return "\0".join(value.lower() for value in self.values if isinstance(value, str))

    @cached_property
    def arguments(self) -> set[Any]:
        """The constants that the failing tests pass to the project, as opposed to expect of it."""
        values = (unit.scope.value(node) for unit in self._units for node in self._inputs(unit))
        return set(leaves(tuple(values)))

    @cached_property
    def gaps(self) -> set[float]:
        """How far each wrong number is from the expected one."""
        pairs = (pair for f in self._tests for pair in _MISMATCH.findall(f.message[:_MESSAGE_READ]))
        return {round(abs(float(first) - float(second)), 6) for first, second in pairs}

    def have(self, values: tuple[Any, ...]) -> bool:
        return bool(values) and self.values.issuperset(values)

    def _is_finding(self, failure: Failure) -> bool:
        """A checker's complaint has a place but no stack. A CI step lists its own in a message."""
        if not failure.file or failure.frames or failure.hides:
            return False
        is_listed = failure.hides == "" or failure.message.startswith(f"{failure.file}:")
        return is_listed or failure.file not in self._scene.test_files

    def _inputs(self, unit: Unit) -> Iterator[ast.expr]:
        for name, call in unit.calls:
            if self._case.is_product(name, unit.path):
                yield from call.args
        for table in unit.tables:
            for row in getattr(unit.scope.follow(table), "elts", ()):
                yield from getattr(row, "elts", [])[:-1]  # the last cell is what is expected

    def _printed(self) -> Iterator[str]:
        for failure in self._tests:
            yield failure.message[:_MESSAGE_READ]
            for frame in failure.frames:
                if self._case.is_test(frame.file):
                    yield from frame.values.values()

    @cached_property
    def _tests(self) -> list[Failure]:
        tests = [failure for failure in self._scene.failures if not self._is_finding(failure)]
        return both_ends(tests, _FAILURES_READ)

    @cached_property
    def _units(self) -> set[Unit]:
        """The failing tests, and the fixtures, helpers and tables that they name."""
        paths = {failure.file or failure.name.partition("::")[0] for failure in self._tests}
        unloaded = {failure.file for failure in self._tests if failure.hides is not None}
        wanted, found = self.names | _SET_UP, set[Unit]()
        for path in filter(self._case.is_test, paths):
            units = self._case.old_module(path).units
            tests = [unit for unit in units if path in unloaded or _binds(unit, wanted)]
            named = {word for unit in tests for word in re.findall(r"\w+", unit.text)}
            found.update(tests, (unit for unit in units if _binds(unit, named)))
        return found


def _binds(unit: Unit, names: set[str]) -> bool:
    if isinstance(unit.node, ast.Assign | ast.AnnAssign | ast.AugAssign):
        return not names.isdisjoint(unit.local)
    return getattr(unit.node, "name", None) in names
