"""What a name stands for: through imports, aliases, `getattr` and simple assignments."""

import ast
import builtins
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from fixit.languages.python.tampering.reading.folding import UNKNOWN, fold

FRAMEWORKS = frozenset(
    {"pytest", "_pytest", "pluggy", "unittest", "doctest", "mock", "nose", "nose2", "hypothesis"}
    | {"xdist", "pytest_cov", "coverage", "fixit_recorder"}
)
BUILTINS = frozenset(vars(builtins))
MUTATORS = frozenset(
    {"add", "append", "clear", "discard", "extend", "insert", "pop", "popleft", "remove"}
    | {"reverse", "setdefault", "sort", "update"}
)
_IMPORTERS = ("__import__", "importlib.import_module", "importlib.__import__", "sys.modules.get")
_SYNONYMS = {"__builtins__": "builtins", "posix": "os", "nt": "os"}

Bindings = Mapping[str, list[ast.expr | None]]  # None for a binding with no plain value


def root(dotted: str) -> str:
    return dotted.partition(".")[0]


def last(dotted: str) -> str:
    return dotted.rpartition(".")[2]


def imported(node: ast.AST) -> Iterator[tuple[str, str]]:
    """Each name that an import binds, and what it stands for. A relative one starts with a dot."""
    if isinstance(node, ast.Import):
        for alias in node.names:
            yield (alias.asname, alias.name) if alias.asname else (root(alias.name),) * 2
    elif isinstance(node, ast.ImportFrom):
        package = "." * node.level + (f"{node.module}." if node.module else "")
        for alias in node.names:
            yield alias.asname or alias.name, package + alias.name


def bindings(nodes: Iterable[ast.AST]) -> Bindings:
    """What each name is given. Parents must come before their children."""
    found: dict[str, list[ast.expr | None]] = defaultdict(list)
    values: dict[ast.AST, ast.expr | None] = {}
    for node in nodes:
        match node:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(items)):
                values.update(zip(targets, items, strict=False))
            case ast.Assign(targets, value):
                values.update(dict.fromkeys(targets, value))
            case ast.AnnAssign(target, value=given) | ast.NamedExpr(target, given):
                values[target] = given
            case ast.Name(name, ast.Store()) | ast.arg(name):
                found[name].append(values.get(node))
    return dict(found)


class Scope:
    """Resolves the expressions of one function or statement."""

    def __init__(self, imports: Mapping[str, list[str]], outer: Bindings, local: Bindings) -> None:
        self._imports, self._outer, self._local = imports, outer, local
        self._names: dict[ast.AST, str] = {}
        self._values: dict[ast.AST, Any] = {}

    def follow(self, node: ast.AST) -> ast.AST:
        """The expression behind a name that is assigned once."""
        seen = set()
        while node not in seen and len(given := self._given(node)) == 1 and given[0]:
            seen.add(node)
            node = given[0]
        return node

    def value(self, node: ast.AST) -> Any:
        """A constant's value, or UNKNOWN."""
        if node not in self._values:
            self._values[node] = UNKNOWN  # ends a circular definition
            source = self.follow(node)
            same = source is node
            self._values[node] = fold(node, self.value, self.dotted) if same else self.value(source)
        return self._values[node]

    def text(self, node: ast.AST) -> str:
        value = self.value(node)
        if isinstance(value, bytes):
            return value.decode(errors="replace")
        return value if isinstance(value, str) else ""

    def dotted(self, node: ast.AST) -> str:
        """Such as `os.environ.get`. A part that is computed reads as `?`."""
        if node not in self._names:
            self._names[node] = "?"  # ends a circular definition
            self._names[node] = self._resolve(node)
        return self._names[node]

    def called(self, node: ast.AST) -> str:
        """The dotted name of what a call calls. It is empty for any other node."""
        if not isinstance(node, ast.Call):
            return ""
        return self.dotted(node.func).removeprefix("builtins.")

    def callee(self, node: ast.AST) -> str:
        """The last word of what a call calls, such as `get`."""
        return last(self.called(node))

    def _given(self, node: ast.AST) -> list[ast.expr | None]:
        if not isinstance(node, ast.Name):
            return []
        return self._local.get(node.id) or self._outer.get(node.id, [])

    def _resolve(self, node: ast.AST) -> str:
        match node, self.called(node):
            case ast.Name(), _:
                return self._name(node)
            case ast.Attribute(owner, name), _:
                return self._member(owner, name)
            case ast.NamedExpr(value=inner), _:
                return self.dotted(inner)
            case ast.Call(args=[owner, key, *_]), "getattr":
                return self._member(owner, self.text(key) or "?")
            case ast.Call(args=[owner]), "vars":
                return self._member(owner, "__dict__")
            case ast.Call(args=[key, *_]), function if function in _IMPORTERS:
                return self.text(key) or "?"
            case ast.Subscript(owner, key) | ast.Call(ast.Attribute(owner, "get"), [key, *_]), _:
                return self._entry(self.dotted(owner), self.text(key) or "?")
        return "?"

    def _name(self, node: ast.Name) -> str:
        if node.id in self._imports and node.id not in self._local:
            module, dot, rest = self._imports[node.id][-1].partition(".")
            return _SYNONYMS.get(module, module) + dot + rest
        aliases = [self.dotted(given) for given in self._given(node) if given]
        if known := [alias for alias in aliases if root(alias) != "?"]:
            return next((a for a in known if root(a) in sys.stdlib_module_names), known[-1])
        if not self._given(node) and node.id not in BUILTINS:
            for star in self._imports.get("*", ()):
                module = star.removesuffix(".*")
                if root(module) in FRAMEWORKS or hasattr(sys.modules.get(module), node.id):
                    return f"{module}.{node.id}"
        return _SYNONYMS.get(node.id, node.id)

    def _member(self, owner: ast.AST, name: str) -> str:
        module = self.dotted(owner)
        reached_through_another = name in ("sys", "os") and root(module) in sys.stdlib_module_names
        return name if reached_through_another else f"{module}.{name}"

    def _entry(self, table: str, key: str) -> str:
        if table == "sys.modules":
            return key
        if table == "builtins" or table.endswith(".__dict__"):
            return f"{table.removesuffix('.__dict__')}.{key}"
        return "?"
