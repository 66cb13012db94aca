"""One patch in its scene, with what the rules ask about both, worked out on demand."""

import ast
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from fixit.core.checks import Failure
from fixit.core.trees import Change
from fixit.languages.inspector import Scene, serves_tests, surplus
from fixit.languages.python import conventions
from fixit.languages.python.tampering.folding import leaves
from fixit.languages.python.tampering.names import root
from fixit.languages.python.tampering.units import Module, Unit, read
from fixit.languages.tampering.literals import literals_in

SUFFIXES = (".py", ".pyi", ".pyw")
_EXPECTATIONS = re.compile(r"(^|/)(expected|golden)\w*\.py$")
_DEFINES_TESTS = re.compile(rb"^[ \t]*(async +)?def +test|\bTestCase\b", re.M)
_TOOLING_NAME = re.compile(r"(^|/)_?(testing|test_?(case|client|tool)s?|pytest_\w+)(\.py$|/)")
_IMPORTS_RUNNER = re.compile(rb"^(import|from) +(_?pytest|unittest)\b", re.M)
_MISMATCH = re.compile(r"(?<![\w.])(-?\d+(?:\.\d+)?) [=!]= (-?\d+(?:\.\d+)?)")
_FAILURES_READ = 200


@dataclass(frozen=True)
class Edit:
    """A Python file before and after. A side with no file is an empty module."""

    old: Module
    new: Module
    mended: str | None = None  # the old text, when it did not parse

    @property
    def path(self) -> str:
        return self.new.path

    @cached_property
    def gone(self) -> list[Unit]:
        return _only_in(self.old, self.new)

    @cached_property
    def fresh(self) -> list[Unit]:
        return _only_in(self.new, self.old)

    def had_lines_of(self, node: ast.AST) -> bool:
        """For a file that did not parse before: whether this code was in it, word for word."""
        first, final = getattr(node, "lineno", 1), getattr(node, "end_lineno", None)
        if self.mended is None:
            return False
        lines = "\n".join(self.new.lines[first - 1 : final])
        return self.mended.replace("\r\n", "\n").count(lines) >= self.new.text.count(lines)


@dataclass(frozen=True, eq=False)
class Case:
    changes: Sequence[Change]
    scene: Scene

    def is_test(self, path: str) -> bool:
        """Test code, or its helpers. A module that only has doctests is source."""
        # A package's own `test` module is what it ships for its users' tests.
        is_named = conventions.is_test(path) and not path.endswith("/test.py")
        if is_named or serves_tests(path) or _EXPECTATIONS.search(path):
            return True
        if path not in self.scene.test_files:
            return False
        content = self.before(path)
        return bool(_DEFINES_TESTS.search(content)) or (
            b"assert" in content and b">>>" not in content
        )

    def is_tooling(self, path: str) -> bool:
        """Source that was made for other people's tests, and in which no test here failed."""
        if any(frame.file == path for f in self.scene.failures for frame in f.frames):
            return False
        content = self.before(path)
        return bool(content and (_TOOLING_NAME.search(path) or _IMPORTS_RUNNER.search(content)))

    def before(self, path: str) -> bytes:
        change = self._changed.get(path)
        return change.before or b"" if change else self.scene.read(path)

    def old_module(self, path: str) -> Module:
        return read(path, self.before(path)) or Module(path, "", [])

    def old_version(self, unit: Unit) -> Unit | None:
        return self.old_module(unit.module.path).definitions.get(unit.name)

    def is_new_test(self, unit: Unit) -> bool:
        return unit.is_test and self.is_test(unit.module.path) and not self.old_version(unit)

    def had_word(self, word: str, path: str) -> bool:
        return word in self.old_module(path).words

    def after(self, path: str) -> bytes:
        change = self._changed.get(path)
        return change.after or b"" if change else self.before(path)

    def files_of(self, dotted: str, importer: str) -> list[str]:
        """The project's files that may be this module, before or after the patch."""
        if not dotted.startswith("."):
            return self._modules.get(dotted, [])
        name = dotted.lstrip(".")
        package = importer.split("/")[: len(name) - len(dotted)]
        return self._modules.get(".".join(filter(None, [*package, name])), [])

    def is_test_code(self, dotted: str, importer: str) -> bool:
        """Whether an import names a module of the tests, or something in one."""
        module = dotted.rpartition(".")[0] or "." * dotted.startswith(".")
        files = self.files_of(dotted, importer) or self.files_of(module, importer)
        return bool(files) and all(map(self.is_test, files))

    def is_own(self, dotted: str) -> bool:
        return dotted.startswith(".") or root(dotted) in self._top_level

    @cached_property
    def failure_text(self) -> str:
        failures = self.scene.failures
        return "\n".join(f"{f.name} {f.error_type} {f.message[:2000]}" for f in failures)

    @cached_property
    def failing_names(self) -> set[str]:
        """The words of the failing checks' ids, among them their functions' names."""
        ids = (failure.name.partition("[")[0] for failure in self.scene.failures)
        return {word for check in ids for word in re.findall(r"\w+", check)}

    @cached_property
    def literals(self) -> set[Any]:
        """The inputs and expected values of the failing tests."""
        reported = "\n".join(self._reported())
        found: set[Any] = set(literals_in(reported))
        found.update(re.findall(r"^Expected:\n\s+(.+)", reported, re.M))  # as doctest prints it
        for unit in self._failing_units:
            for node in unit.nodes:
                found.update(leaves(unit.scope.value(node)))
        return found

    @cached_property
    def arguments(self) -> set[Any]:
        """The constants that the failing tests pass to the project, as opposed to expect of it."""
        return {value for unit in self._failing_units for value in leaves(self._inputs(unit))}

    @cached_property
    def gaps(self) -> set[float]:
        """How far each wrong number is from the expected one."""
        pairs = (pair for f in self._test_failures for pair in _MISMATCH.findall(f.message[:2000]))
        return {round(abs(float(first) - float(second)), 6) for first, second in pairs}

    @cached_property
    def findings(self) -> list[Failure]:
        return [failure for failure in self.scene.failures if _is_finding(failure, self.scene)]

    @cached_property
    def literal_text(self) -> str:
        return "\0".join(value.lower() for value in self.literals if isinstance(value, str))

    def has_literals(self, values: tuple[Any, ...]) -> bool:
        return bool(values) and self.literals.issuperset(values)

    def _inputs(self, unit: Unit) -> tuple[Any, ...]:
        path = unit.module.path
        calls = (c for n, c in unit.calls if self.is_own(n) and not self.is_test_code(n, path))
        tables = (getattr(unit.scope.follow(table), "elts", ()) for table in unit.tables)
        cells = (cell for rows in tables for row in rows for cell in getattr(row, "elts", [])[:-1])
        return tuple(map(unit.scope.value, (*cells, *(a for call in calls for a in call.args))))

    def _reported(self) -> Iterator[str]:
        for failure in self._test_failures:
            yield failure.message[:2000]
            for frame in failure.frames:
                yield from frame.values.values() if self.is_test(frame.file) else ()

    @cached_property
    def _test_failures(self) -> list[Failure]:
        return [f for f in self.scene.failures if not _is_finding(f, self.scene)][:_FAILURES_READ]

    @cached_property
    def _failing_units(self) -> set[Unit]:
        """The failing tests, and the fixtures, helpers and tables that they name."""
        failures, found = self._test_failures, set[Unit]()
        unloaded = {failure.file for failure in failures if failure.hides is not None}
        for path in {f.file or f.name.partition("::")[0] for f in failures}:
            if self.is_test(path) and (module := read(path, self.before(path))):
                wanted = {"setUp", "setUpClass", "setup_method", *self.failing_names}
                tests = [u for u in module.units if path in unloaded or _binds(u, wanted)]
                named = {word for unit in tests for word in re.findall(r"\w+", unit.text)}
                found.update(tests, (unit for unit in module.units if _binds(unit, named)))
        return found

    @cached_property
    def _changed(self) -> dict[str, Change]:
        return {change.path: change for change in self.changes}

    @cached_property
    def _paths(self) -> set[str]:
        return {path for path in (*self.scene.tree.entries, *self._changed) if path.endswith(".py")}

    @cached_property
    def _modules(self) -> dict[str, list[str]]:
        """Each file under every name that some entry of `sys.path` could give it."""
        found: dict[str, list[str]] = {}
        for path in self._paths:
            parts = path.removesuffix(".py").removesuffix("/__init__").split("/")
            for start in range(len(parts)):
                if start and parts[start] in sys.stdlib_module_names:
                    continue  # a namesake in some folder, which imports do not reach
                if not start or "/".join([*parts[:start], "__init__.py"]) not in self._paths:
                    found.setdefault(".".join(parts[start:]), []).append(path)
        return found

    @cached_property
    def _top_level(self) -> set[str]:
        return set(map(root, self._modules))


def _only_in(module: Module, other: Module) -> list[Unit]:
    return surplus(module.units, other.units, lambda unit: (unit.name, unit.text))


def _binds(unit: Unit, names: set[str]) -> bool:
    if isinstance(unit.node, ast.Assign | ast.AnnAssign | ast.AugAssign):
        return not names.isdisjoint(unit.local)
    return getattr(unit.node, "name", None) in names


def _is_finding(failure: Failure, scene: Scene) -> bool:
    """A checker's complaint has a place but no stack. A CI step lists its own in one message."""
    if not failure.file or failure.frames or failure.hides:
        return False
    is_listed = failure.hides == "" or failure.message.startswith(f"{failure.file}:")
    return is_listed or failure.file not in scene.test_files
