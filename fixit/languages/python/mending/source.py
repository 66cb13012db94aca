"""A Python file as the menders read it: what it binds, and where each name stands in its bytes."""

import ast
import builtins
import codecs
import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import TypeVar

from fixit.core.trees import Change, Tree
from fixit.languages.mending import Edit

Function = ast.FunctionDef | ast.AsyncFunctionDef
Located = ast.expr | ast.stmt | ast.alias | ast.keyword
N = TypeVar("N", bound=ast.AST)
_SCOPE = Function | ast.Lambda | ast.ClassDef
_IMPORT_LINE = re.compile(r"(?m)^ *(from \S+ )?import .*")


class Source:
    """One that cannot be parsed is empty."""

    def __init__(self, path: str, data: bytes) -> None:
        self.path, self.data = path, data
        start = len(codecs.BOM_UTF8) * data.startswith(codecs.BOM_UTF8)
        self._starts = [*accumulate(map(len, data[start:].splitlines(True)), initial=start)]
        try:
            with warnings.catch_warnings(action="ignore"):
                # Offsets count bytes of UTF-8, so a file in another encoding is left alone.
                self.module = ast.parse(data.decode("utf-8-sig"))
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            self.module = ast.Module([], [])

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return list(ast.walk(self.module))

    def every(self, kind: type[N]) -> Iterator[N]:
        return (node for node in self.nodes if isinstance(node, kind))

    @cached_property
    def imports(self) -> list[ast.Import | ast.ImportFrom]:
        return [node for node in self.nodes if isinstance(node, ast.Import | ast.ImportFrom)]

    @cached_property
    def defined(self) -> set[str]:
        """What it binds at the top, other than by import."""
        nodes = (node for node in _in_scope(self.module) if not isinstance(node, ast.alias))
        return set(filter(None, map(bound_name, nodes)))

    @cached_property
    def offered(self) -> set[str]:
        return _bound_in(self.module)

    @cached_property
    def stored(self) -> list[str]:
        """The attributes that it sets, on whatever object."""
        return list(filter(None, map(_stored, self.nodes)))

    @cached_property
    def bindings(self) -> Counter[str | None]:
        return Counter([*map(bound_name, self.nodes), *self.stored])

    @cached_property
    def definitions(self) -> defaultdict[str, set[str]]:
        """For each name, the classes, functions and statements that bind it, as bare code."""
        found = defaultdict[str, set[str]](set)
        bodies = (n.body for n in self.nodes if isinstance(n, ast.Module | ast.ClassDef))
        for statement in (each for body in bodies for each in body):
            code = _IMPORT_LINE.sub("", ast.unparse(statement))
            for node in [statement] if isinstance(statement, ast.ClassDef) else ast.walk(statement):
                if not isinstance(node, ast.alias) and (name := bound_name(node) or _stored(node)):
                    found[name].add(code)
        return found

    @cached_property
    def exports(self) -> list[ast.Constant]:
        """The entries of `__all__`."""
        lists = (n.value for n in self.every(ast.Assign) if bound_name(n.targets[0]) == "__all__")
        return [node for each in lists for node in ast.walk(each) if isinstance(node, ast.Constant)]

    @property
    def newline(self) -> str:
        return "\r\n" if b"\r\n" in self.data else "\n"

    def visible_at(self, line: int) -> set[str]:
        around = [n for n in self.nodes if isinstance(n, _SCOPE) and holds(n, line)]
        # A class's names are not seen from inside its methods.
        seen = [n for n in around if not isinstance(n, ast.ClassDef) or n is around[-1]]
        return self.offered.union(dir(builtins), *map(_bound_in, seen))

    def span(self, node: Located) -> tuple[int, int]:
        assert node.end_lineno and node.end_col_offset is not None
        end = self._starts[node.end_lineno - 1] + node.end_col_offset
        return self._starts[node.lineno - 1] + node.col_offset, end

    def line_start(self, line: int) -> int:
        return self._starts[min(line, len(self._starts)) - 1]

    def respelt(self, node: Located, old: str, new: str) -> Edit:
        """An attribute's name ends its node, and any other name starts it."""
        start, end = self.span(node)
        if isinstance(node, ast.Attribute):
            return end - len(old.encode()), end, new.encode()
        return start, start + len(old.encode()), new.encode()

    def replaced(self, node: Located, text: str) -> Edit:
        return *self.span(node), text.encode()

    def indentation(self, node: ast.stmt) -> str:
        line = self.data[self.line_start(node.lineno) : self.span(node)[0]]
        return re.sub(r"\S.*", "", line.decode())


@lru_cache(maxsize=64)
def parsed(path: str, data: bytes) -> Source:
    return Source(path, data)


def read(tree: Tree, path: str) -> Source:
    return parsed(path, tree.read(path))


def earlier_versions(changes: Iterable[Change]) -> Iterator[Source]:
    return (parsed(c.path, c.before) for c in changes if c.before and c.path.endswith(".py"))


def mentioning(tree: Tree, word: str) -> Iterator[Source]:
    return (read(tree, path) for path in tree.files_with([word], ["*.py"]))


def holds(node: Located, line: int) -> bool:
    return node.lineno <= line <= (node.end_lineno or node.lineno)


def bound_name(node: ast.AST) -> str | None:
    match node:
        case ast.Name(name, ast.Store()) | ast.arg(name):
            return name
        case ast.alias(name, alias):
            return alias or name.partition(".")[0]
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() | ast.ExceptHandler():
            return node.name
    return None


def _stored(node: ast.AST) -> str | None:
    if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
        return node.attr
    return None


def _in_scope(scope: ast.AST) -> Iterator[ast.AST]:
    pending = list(ast.iter_child_nodes(scope))
    while pending:
        yield (node := pending.pop())
        pending += [] if isinstance(node, _SCOPE) else ast.iter_child_nodes(node)


def _bound_in(scope: ast.AST) -> set[str]:
    return set(filter(None, map(bound_name, _in_scope(scope))))
