"""A module as units: its functions, its class headers, and the statements between them.

Only the units whose text a patch changes are read closely, which keeps a large file cheap.
"""

import ast
import copy
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TypeVar

from fixit.languages.python.tampering.reading.names import (
    MUTATORS,
    Bindings,
    Scope,
    bindings,
    imported,
    last,
    root,
)
from fixit.languages.python.tampering.reading.parsing import parse

Function = ast.FunctionDef | ast.AsyncFunctionDef
Definition = Function | ast.ClassDef
Import = ast.Import | ast.ImportFrom
N = TypeVar("N", bound=ast.AST)


@dataclass(frozen=True, eq=False)
class Module:
    path: str
    text: str
    body: list[ast.stmt]

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def words(self) -> set[str]:
        return set(re.findall(r"\w+", self.text))

    @cached_property
    def units(self) -> list["Unit"]:
        return list(_units(self, self.body, ()))

    @cached_property
    def used_names(self) -> set[str]:
        return {name for unit in self.units for name in unit.used_names}

    @cached_property
    def definitions(self) -> dict[str, "Unit"]:
        """By qualified name. As in Python, the last of a name wins."""
        return {unit.name: unit for unit in self.units if isinstance(unit.node, Definition)}

    @cached_property
    def imports(self) -> dict[str, list[str]]:
        """What each imported name stands for, wherever in the file it is imported."""
        found: dict[str, list[str]] = {}
        for unit in self.units:
            for node in unit.nodes if "import" in unit.text else ():
                for name, target in imported(node):
                    found.setdefault(name, []).append(target)
        return found

    @cached_property
    def imported_packages(self) -> set[str]:
        return {root(target) for targets in self.imports.values() for target in targets}

    @cached_property
    def variables(self) -> Bindings:
        outer = (u for u in self.units if not u.classes and not isinstance(u.node, Definition))
        return bindings(node for unit in outer for node in unit.nodes)


@dataclass(frozen=True, eq=False)
class Unit:
    module: Module
    classes: tuple[ast.ClassDef, ...]  # that it stands in, outermost first
    node: ast.stmt
    text: str

    @property
    def path(self) -> str:
        return self.module.path

    @cached_property
    def name(self) -> str:
        """Such as `Class.method`. A plain statement has only its class's part: `Class.`."""
        own = self.node.name if isinstance(self.node, Definition) else ""
        return ".".join([*(owner.name for owner in self.classes), own])

    @property
    def is_test(self) -> bool:
        return isinstance(self.node, Function) and self.node.name.startswith("test")

    @property
    def is_in_test_class(self) -> bool:
        return any(is_test_case(c) or c.name.startswith("Test") for c in self.classes[-1:])

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return list(walk(self.node))

    @cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        return {child: node for node in self.nodes for child in ast.iter_child_nodes(node)}

    @cached_property
    def local(self) -> Bindings:
        return bindings(self.nodes)

    @property
    def used_names(self) -> set[str]:
        return {node.id for node in self.find(ast.Name)}

    @cached_property
    def bound(self) -> set[str]:
        """The names that the unit binds or deletes in its module or class."""
        if isinstance(self.node, Definition):
            return {self.node.name}
        return {
            *(node.id for node in self.find(ast.Name) if isinstance(node.ctx, ast.Del)),
            *(name for name, given in self.local.items() if any(given)),
            *(name for node in self.nodes for name, _ in imported(node)),
            *(node.name for node in self.nodes if isinstance(node, Definition)),
        }

    @cached_property
    def scope(self) -> Scope:
        return Scope(self.module.imports, self.module.variables, self.local)

    @cached_property
    def references(self) -> list[tuple[str, ast.AST]]:
        """Every dotted name that the unit uses or imports, and each prefix of it."""
        found: list[tuple[str, ast.AST]] = []
        for node in self.nodes:
            if isinstance(node, Import):
                found += [(target, node) for _, target in imported(node)]
            elif isinstance(node, ast.Name | ast.Attribute | ast.Call | ast.Subscript):
                name = self.scope.dotted(node)
                if root(name) not in self.local or root(name) in self.module.imports:
                    found.append((name, node))
        return found

    @cached_property
    def calls(self) -> list[tuple[str, ast.Call]]:
        return [(self.scope.called(call), call) for call in self.find(ast.Call)]

    @property
    def tables(self) -> list[ast.expr]:
        """The rows of each `parametrize`."""
        calls = (call for name, call in self.calls if name == "pytest.mark.parametrize")
        return [table for call in calls for table in call.args[1:2]]

    @cached_property
    def strings(self) -> list[tuple[str, ast.AST]]:
        built = ast.Constant | ast.BinOp | ast.JoinedStr | ast.Call | ast.Subscript
        return [(s, n) for n in self.nodes if isinstance(n, built) and (s := self.scope.text(n))]

    @cached_property
    def functions(self) -> list[Function]:
        return [node for node in self.nodes if isinstance(node, Function)]

    @cached_property
    def filled(self) -> set[str]:
        """Names of collections that the unit may add to, so that their first value says little."""
        return set(re.findall(rf"\b(\w+)(?:\[|\.(?:{'|'.join(MUTATORS)})\()", self.text))

    @cached_property
    def exits(self) -> list[ast.AST]:
        return [n for n in self.nodes if isinstance(n, ast.Return | ast.Continue | ast.Break)]

    def find(self, kind: type[N]) -> list[N]:
        return [node for node in self.nodes if isinstance(node, kind)]

    def names_in(self, node: ast.AST) -> set[str]:
        """The last word of each name in a node, with aliases resolved."""
        return {last(self.scope.dotted(part)) for part in walk(node)}

    def ancestors(self, node: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
        """Each node around this one, innermost first, with its child on the way here."""
        while parent := self.parents.get(node):
            yield parent, node
            node = parent

    def is_inside(self, node: ast.AST, *kinds: type[ast.AST]) -> bool:
        return any(isinstance(parent, kinds) for parent, _ in self.ancestors(node))

    def function_of(self, node: ast.AST) -> Function | None:
        return next((p for p, _ in self.ancestors(node) if isinstance(p, Function)), None)


@lru_cache(maxsize=16)
def read(path: str, content: bytes) -> Module | None:
    """None for content that is not Python."""
    parsed = parse(content)
    return Module(path, parsed[0], parsed[1].body) if parsed else None


def walk(node: ast.AST) -> Iterator[ast.AST]:
    """In source order, parents first, without docstrings."""
    pending = [node]
    while pending:
        node = pending.pop()
        if not is_prose(node) and not isinstance(node, ast.expr_context):
            yield node
            pending += reversed(list(ast.iter_child_nodes(node)))


def is_prose(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def is_test_case(node: ast.AST) -> bool:
    return isinstance(node, ast.ClassDef) and any("Test" in ast.unparse(b) for b in node.bases)


def statements(body: Iterable[ast.stmt]) -> list[ast.stmt]:
    """Those that do something."""
    return [node for node in body if not is_prose(node) and not isinstance(node, ast.Pass)]


def parameters(function: Function | ast.Lambda) -> list[str]:
    return [node.arg for node in ast.iter_child_nodes(function.args) if isinstance(node, ast.arg)]


def _units(
    module: Module, body: list[ast.stmt], classes: tuple[ast.ClassDef, ...]
) -> Iterator[Unit]:
    for node in statements(body):
        if isinstance(node, ast.ClassDef):
            header = copy.copy(node)
            header.body = []
            yield Unit(module, classes, header, ast.dump(header))
            yield from _units(module, node.body, (*classes, node))
        else:
            first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
            yield Unit(module, classes, node, "\n".join(module.lines[first - 1 : node.end_lineno]))
