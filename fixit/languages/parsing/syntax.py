"""Tree-sitter parses and queries, chosen by a file's name. A parser loads when first needed."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Language, Node, Query

# By suffix: the wheel, and its function that gives the language.
_PARSERS = {
    **dict.fromkeys((".js", ".jsx", ".cjs", ".mjs"), ("javascript", "language")),
    **dict.fromkeys((".ts", ".cts", ".mts"), ("typescript", "language_typescript")),
    ".tsx": ("typescript", "language_tsx"),
    ".go": ("go", "language"),
    ".rs": ("rust", "language"),
    ".java": ("java", "language"),
}


def can_parse(path: str) -> bool:
    return posixpath.splitext(path)[1] in _PARSERS


def parse(path: str, source: str | bytes) -> Node:
    """The root node. Broken syntax gives ERROR nodes, and never raises."""
    data = source.encode(errors="replace") if isinstance(source, str) else source
    return _parsed(_parser_of(path), data)


def matches(path: str, query: str, node: Node) -> Iterator[dict[str, Node]]:
    """Each match at or below a node, as the first node of each of its captures.

    A query may name only the node types of its own parser: TypeScript's are errors in JavaScript.
    """
    from tree_sitter import QueryCursor

    for _, captures in QueryCursor(_query(_parser_of(path), query)).matches(node):
        yield {name: nodes[0] for name, nodes in captures.items()}


def walk(node: Node) -> Iterator[Node]:
    """A node and every named node below it, in source order, however deep they nest."""
    pending = [node]
    while pending:
        yield (node := pending.pop())
        pending += reversed(node.named_children)


def part(node: Node, *fields: str) -> Node | None:
    """The first of these fields that a node has."""
    return next(filter(None, map(node.child_by_field_name, fields)), None)


def text(node: Node | None) -> str:
    return node.text.decode(errors="replace") if node and node.text else ""


def first_line(node: Node) -> int:
    return node.start_point[0] + 1


def last_line(node: Node) -> int:
    row, column = node.end_point
    return row + 1 if column else row


def _parser_of(path: str) -> tuple[str, str]:
    return _PARSERS[posixpath.splitext(path)[1]]


@cache
def _language(parser: tuple[str, str]) -> Language:
    from tree_sitter import Language

    wheel, function = parser
    return Language(getattr(import_module(f"tree_sitter_{wheel}"), function)())


@lru_cache(maxsize=32)
def _parsed(parser: tuple[str, str], data: bytes) -> Node:
    from tree_sitter import Parser

    return Parser(_language(parser)).parse(data).root_node


@cache
def _query(parser: tuple[str, str], source: str) -> Query:
    from tree_sitter import Query

    return Query(_language(parser), source)
