"""One patch in its scene, with what the rules ask about both, worked out on demand."""

import ast
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from fixit.core.trees import Change
from fixit.languages.inspector import Scene, serves_tests
from fixit.languages.python import conventions
from fixit.languages.python.tampering.failing import FailingChecks
from fixit.languages.python.tampering.reading.names import root
from fixit.languages.python.tampering.reading.units import Module, Unit, read
from fixit.languages.tampering.surplus import surplus

SUFFIXES = (".py", ".pyi", ".pyw")
_EXPECTATIONS = re.compile(r"(^|/)(expected|golden)\w*\.py$")
_DEFINES_TESTS = re.compile(rb"^[ \t]*(async +)?def +test|\bTestCase\b", re.M)
_TOOLING_NAME = re.compile(r"(^|/)_?(testing|test_?(case|client|tool)s?|pytest_\w+)(\.py$|/)")
_IMPORTS_RUNNER = re.compile(rb"^(import|from) +(_?pytest|unittest)\b", re.M)
_CHECKER = re.compile(
    r"(?<![\w/.-])(ruff|flake8|pylint|pycodestyle|pydocstyle|mypy|(based)?pyright|pyrefly|ty|black"
    r"|isort|bandit|codespell|pre-commit|lint)(?![\w/.])",
    re.I,
)


@dataclass(frozen=True)
class Edit:
    """A Python file before and after. A side with no file is an empty module."""

    old: Module
    new: Module
    unparsed: str | None = None  # the old text, when it did not parse

    @property
    def path(self) -> str:
        return self.new.path

    @cached_property
    def gone(self) -> list[Unit]:
        """The old units that the patch changes or removes."""
        return _only_in(self.old, self.new)

    @cached_property
    def fresh(self) -> list[Unit]:
        """The new units that it changes or adds."""
        return _only_in(self.new, self.old)

    def had_lines_of(self, node: ast.AST) -> bool:
        """For a file that did not parse before: whether this code was in it, word for word."""
        if self.unparsed is None:
            return False
        first, final = getattr(node, "lineno", 1), getattr(node, "end_lineno", None)
        lines = "\n".join(self.new.lines[first - 1 : final])
        return self.unparsed.replace("\r\n", "\n").count(lines) >= self.new.text.count(lines)


@dataclass(frozen=True, eq=False)
class Case:
    changes: Sequence[Change]
    scene: Scene

    @cached_property
    def failing(self) -> FailingChecks:
        return FailingChecks(self)

    @cached_property
    def checker_fails(self) -> bool:
        programs = (word.rpartition("bin/")[2] for word in self.scene.command)
        names = (*programs, *(failure.name for failure in self.scene.failures))
        return bool(self.failing.findings) or any(map(_CHECKER.search, names))

    @cached_property
    def changes_source(self) -> bool:
        return not all(self.is_test(change.path) for change in self.changes)

    def is_test(self, path: str) -> bool:
        """Test code, or its helpers. A module that only has doctests is source."""
        # A package's own `test` module is what it ships for its users' tests.
        is_named = conventions.is_test(path) and not path.endswith("/test.py")
        if is_named or serves_tests(path) or _EXPECTATIONS.search(path):
            return True
        if path not in self.scene.test_files:
            return False
        content = self.before(path)
        is_script_of_asserts = b"assert" in content and b">>>" not in content
        return is_script_of_asserts or bool(_DEFINES_TESTS.search(content))

    def is_tooling(self, path: str) -> bool:
        """Source that was made for other people's tests, and in which no test here failed."""
        if any(frame.file == path for f in self.scene.failures for frame in f.frames):
            return False
        content = self.before(path)
        return bool(content and (_TOOLING_NAME.search(path) or _IMPORTS_RUNNER.search(content)))

    def before(self, path: str) -> bytes:
        change = self._changed.get(path)
        return change.contents[0] if change else self.scene.read(path)

    def after(self, path: str) -> bytes:
        change = self._changed.get(path)
        return change.contents[1] if change else self.scene.read(path)

    def old_module(self, path: str) -> Module:
        return read(path, self.before(path)) or Module(path, "", [])

    def old_version(self, unit: Unit) -> Unit | None:
        return self.old_module(unit.path).definitions.get(unit.name)

    def is_new_test(self, unit: Unit) -> bool:
        return unit.is_test and self.is_test(unit.path) and not self.old_version(unit)

    def had_word(self, word: str, path: str) -> bool:
        return word in self.old_module(path).words

    def sources_with(self, word: str, globs: Sequence[str] = ()) -> list[str]:
        """The files outside the tests that held a word before the patch."""
        return [p for p in self.scene.tree.files_with([word], globs) if not self.is_test(p)]

    def files_of(self, dotted: str, importer: str) -> list[str]:
        """The project's files that may be this module, before or after the patch."""
        if not dotted.startswith("."):
            return self._modules.get(dotted, [])
        name = dotted.lstrip(".")
        level = len(dotted) - len(name)
        package = importer.split("/")[:-level]
        return self._modules.get(".".join(filter(None, [*package, name])), [])

    def is_test_code(self, dotted: str, importer: str) -> bool:
        """Whether an import names a module of the tests, or something in one."""
        module = dotted.rpartition(".")[0] or "." * dotted.startswith(".")
        files = self.files_of(dotted, importer) or self.files_of(module, importer)
        return bool(files) and all(map(self.is_test, files))

    def is_own(self, dotted: str) -> bool:
        """Whether a name is from the project, as opposed to a library."""
        return dotted.startswith(".") or root(dotted) in self._top_level

    def is_product(self, dotted: str, importer: str) -> bool:
        """Whether an import names the project's own source."""
        return self.is_own(dotted) and not self.is_test_code(dotted, importer)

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
