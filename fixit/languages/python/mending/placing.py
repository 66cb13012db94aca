"""Adds and moves imports, as their file's author would."""

import ast
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from fixit.core.trees import Tree
from fixit.languages.mending import Edit
from fixit.languages.python.mending.module_names import (
    imported_from,
    package_of,
    spelt_from,
)
from fixit.languages.python.mending.source import (
    Source,
)

_Rank = tuple[int, bool, str]
_FUTURE, _STANDARD, _THIRD_PARTY, _OWN, _RELATIVE = range(5)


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
    if head := _leading_imports(source):
        key = partial(_order, package_of(tree, source.path).partition(".")[0])
        start, gap = source.line_start(_line_among(head, key(statement), key)), source.newline
    else:
        start, gap = source.line_start(_first_line(source)), source.newline * 2
    return start, start, (statement + gap).encode()


def importing(
    tree: Tree, source: Source, module: str, name: str
) -> Iterator[tuple[ast.ImportFrom, ast.alias]]:
    for node in source.every(ast.ImportFrom):
        if imported_from(tree, source.path, node) == module:
            yield from ((node, alias) for alias in node.names if alias.name == name)


def taken_from(
    tree: Tree, source: Source, node: ast.ImportFrom, alias: ast.alias, module: str, name: str = ""
) -> Edit:
    """The statement, with one of its names imported from elsewhere."""
    bound, name = alias.asname or alias.name, name or alias.name
    wanted = name if name == bound else f"{name} as {bound}"
    origin = module and f"from {spelt_from(tree, source.path, module, bool(node.level))} "
    statements = [f"{origin}import {wanted}"]
    if others := [other for other in node.names if other is not alias]:
        statements.insert(0, ast.unparse(ast.ImportFrom(node.module, others, node.level)))
    return source.replaced(node, (source.newline + source.indentation(node)).join(statements))


def _leading_imports(source: Source) -> list[ast.stmt]:
    """Without one that shares its line with other code."""
    code = _code(source)
    head = [*takewhile(lambda node: isinstance(node, ast.Import | ast.ImportFrom), code)]
    taken = {statement.lineno for statement in code[len(head) :]}
    return [node for node in head if node.end_lineno not in taken]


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
    """As isort has them."""
    keyword, module = statement.split()[:2]
    top = module.partition(".")[0]
    if top in sys.stdlib_module_names:
        section = _FUTURE if top == "__future__" else _STANDARD
    elif top:
        section = _OWN if top == package else _THIRD_PARTY
    else:
        section = _RELATIVE
    return section, keyword == "from", module.lower()


def _code(source: Source) -> list[ast.stmt]:
    """Without its docstring."""
    return source.module.body[ast.get_docstring(source.module) is not None :]


def _first_line(source: Source) -> int:
    first = _code(source)[0]
    return min(node.lineno for node in (first, *getattr(first, "decorator_list", ())))
