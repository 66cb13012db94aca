"""Puts an import where its file's author would."""

import ast
import sys
from collections.abc import Callable, Sequence
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from fixit.core.trees import Tree
from fixit.languages.mending import Edit
from fixit.languages.python.mending.source import Source, imported_from, package_of, spelt_from

_Rank = tuple[int, bool, str]


class Import(NamedTuple):
    module: str  # none for a plain `import`
    alias: str  # such as `numpy as np`

    def __str__(self) -> str:
        return f"from {self.module} import {self.alias}" if self.module else f"import {self.alias}"


def added(tree: Tree, source: Source, new: Import) -> Edit:
    """Into a statement for the same module, or else in order among those of its kind."""
    froms = [node for node in source.module.body if isinstance(node, ast.ImportFrom)]
    for node in froms:
        if imported_from(tree, source.path, node) == new.module and node.names[0].name != "*":
            return _joined(source, node, new.alias)
    is_relative = any(node.level for node in froms)
    statement = str(Import(spelt_from(tree, source.path, new.module, is_relative), new.alias))
    key = partial(_order, package_of(tree, source.path).partition(".")[0])
    head = [*takewhile(_is_import, code := _code(source))]
    head = [node for node in head if all(node.end_lineno != s.lineno for s in code[len(head) :])]
    line = _line_among(head, key(statement), key) if head else _first_line(source)
    text = statement + source.newline * (1 if head else 2)
    return source.line_start(line), source.line_start(line), text.encode()


def _is_import(node: ast.stmt) -> bool:
    return isinstance(node, ast.Import | ast.ImportFrom)


def _line_among(head: Sequence[ast.stmt], wanted: _Rank, key: Callable[[str], _Rank]) -> int:
    """Beside a statement of its own kind, since blank lines set the kinds apart."""
    ranks = {node: key(ast.unparse(node)) for node in head}
    earlier = [node for node in head if ranks[node] < wanted]
    later = head[head.index(earlier[-1]) + 1 :] if earlier else head
    if later and not (earlier and ranks[earlier[-1]][0] == wanted[0]):
        return later[0].lineno
    return (earlier[-1].end_lineno or 0) + 1


def _joined(source: Source, node: ast.ImportFrom, alias: str) -> Edit:
    def order(name: str) -> tuple[bool, bool, str]:
        return not name.isupper(), not name[0].isupper(), name.lower()

    is_column = node.names[0].lineno != node.lineno
    gap = source.newline + " " * node.names[0].col_offset if is_column else " "
    if later := next((a for a in node.names if order(a.name) > order(alias)), None):
        return source.span(later)[0], source.span(later)[0], f"{alias},{gap}".encode()
    end = source.span(node.names[-1])[1]
    return end, end, f",{gap}{alias}".encode()


def _order(package: str, statement: str) -> _Rank:
    """As isort has them: the future, the standard library, other packages, and the project."""
    keyword, module = statement.split()[:2]
    top = module.partition(".")[0]
    kinds = (
        top == "__future__",
        top in sys.stdlib_module_names,
        top not in (package, ""),
        top,
        True,
    )
    return [*map(bool, kinds)].index(True), keyword == "from", module.lower()


def _code(source: Source) -> list[ast.stmt]:
    """Without its docstring."""
    return source.module.body[ast.get_docstring(source.module) is not None :]


def _first_line(source: Source) -> int:
    first = _code(source)[0]
    return min(node.lineno for node in (first, *getattr(first, "decorator_list", ())))
