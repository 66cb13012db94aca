"""A table of small edits. Each row undoes one kind of slip, on the syntax nodes that it names."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Set
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from fixit.languages.parsing import syntax

if TYPE_CHECKING:
    from tree_sitter import Node

# Other texts for a node, each with its odds. A boundary such as `<` for `<=` has odds of 1.
Rewrites = Iterable[tuple[str, float]]

_SIGN_ODDS = 10
_LARGEST_NODE = 2000  # bytes
_STATEMENT = re.compile(r".*(statement|declaration|definition|clause)")


class Edit(NamedTuple):
    start: int  # of the bytes that `text` replaces
    end: int
    text: bytes
    odds: float
    kind: str  # completes "by ...", as in "changing an operator"
    line: int
    statement: int  # the line that its statement starts on

    def made_in(self, source: bytes) -> bytes:
        return source[: self.start] + self.text + source[self.end :]

    def cut(self, source: bytes) -> Edit:
        """Down to the bytes that differ, so that two ways to make one change give one edit."""
        from rapidfuzz.distance import Postfix, Prefix

        old, new = source[self.start : self.end], self.text
        head = Prefix.similarity(old, new)
        tail = Postfix.similarity(old[head:], new[head:])
        return self._replace(
            start=self.start + head,
            end=self.end - tail,
            text=new[head : len(new) - tail],
            line=self.line + old.count(b"\n", 0, head),
        )


@dataclass(frozen=True)
class Row:
    kind: str
    nodes: str  # a pattern for their types
    rewrite: Callable[[Node, str], Rewrites]  # it also gets the failures' messages
    sign: str = ""  # a pattern for the messages that make this slip much likelier

    def weight(self, messages: str) -> int:
        return _SIGN_ODDS if self.sign and re.search(self.sign, messages) else 1


@dataclass(frozen=True)
class EditTable:
    rows: tuple[Row, ...]
    parse: Callable[[str, bytes], Node] = syntax.parse
    inert: str = r".*comment"  # the types of nodes in which no edit changes what the code does
    reads: Callable[[str], bool] = syntax.can_parse

    def edits(self, path: str, source: bytes, lines: Set[int], messages: str) -> Iterator[Edit]:
        """The edits on these lines, and in the statements that start on them."""
        rows = [(re.compile(row.nodes), row, row.weight(messages)) for row in self.rows]
        for node, statement in self._nodes(self.parse(path, source), lines, source):
            span, line = node.byte_range, syntax.first_line(node)
            for types, row, weight in rows:
                for text, odds in row.rewrite(node, messages) if types.fullmatch(node.type) else ():
                    if text != syntax.text(node):
                        edit = Edit(*span, text.encode(), odds * weight, row.kind, line, statement)
                        yield edit.cut(source)

    def parses(self, path: str, source: bytes) -> bool:
        return not self.parse(path, source).has_error

    def _nodes(self, root: Node, lines: Set[int], source: bytes) -> Iterator[tuple[Node, int]]:
        """Each with the line that its statement starts on."""
        pending = [(root, 0)]
        while pending:
            node, statement = pending.pop()
            first, last = syntax.first_line(node), syntax.last_line(node)
            statement = first if _STATEMENT.fullmatch(node.type) else statement
            is_wanted = statement in lines or not lines.isdisjoint(range(first, last + 1))
            if not is_wanted or re.fullmatch(self.inert, node.type):
                continue
            pending += ((child, statement) for child in reversed(node.named_children))
            fits = node.end_byte - node.start_byte <= _LARGEST_NODE
            # Rows work on text, which would not give back bytes that are not UTF-8.
            if fits and syntax.text(node).encode() == source[node.start_byte : node.end_byte]:
                yield node, statement


def replaced(node: Node, *parts: tuple[Node, str]) -> str:
    """A node's text, with other text for some nodes inside it."""
    data, start = bytearray(node.text or b""), node.start_byte
    for part, text in sorted(parts, key=lambda pair: -pair[0].start_byte):
        data[part.start_byte - start : part.end_byte - start] = text.encode()
    return data.decode()


def swapped(node: Node, one: Node, other: Node) -> str:
    return replaced(node, (one, syntax.text(other)), (other, syntax.text(one)))


def operands(node: Node) -> list[Node]:
    return [child for child in node.named_children if not child.is_extra]


def enclosing(node: Node, types: re.Pattern[str]) -> Node | None:
    """The node itself, or the nearest one around it, of such a type."""
    found: Node | None = node
    while found and not types.fullmatch(found.type):
        found = found.parent
    return found
