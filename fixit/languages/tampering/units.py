"""A file as a list of units: functions, tests, imports, and the heads of what holds them."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from fixit.languages.parsing.syntax import first_line, last_line, parse, text
from fixit.languages.tampering.dialect import Dialect
from fixit.languages.tampering.literals import STRING
from fixit.languages.tampering.tokens import code_of, is_comment, joined, leaves, shape, spelled

if TYPE_CHECKING:
    from tree_sitter import Node

_HOLDERS = {
    *("class_declaration", "abstract_class_declaration", "record_declaration"),
    *("interface_declaration", "mod_item", "impl_item", "trait_item"),
}
_WRAPPERS = ("export_statement", "expression_statement", "await_expression")


@dataclass(frozen=True, eq=False)
class Unit:
    dialect: Dialect
    path: str
    scope: tuple[str, ...]  # the names of the classes, modules and suites around it
    name: str
    nodes: Sequence[Node]  # its attributes, then itself. A doctest has none.
    source: str
    line: int
    in_tests: bool
    body: Node | None = None  # what it holds, which is listed as units of its own

    @cached_property
    def code(self) -> str:
        if not self.nodes:
            return joined(re.findall(rf"{STRING}|\w+|\S", self.source))
        found = leaves(self.nodes, self.body)
        return joined(spelled(leaf) for leaf in found if self._has_effect(leaf))

    @property
    def place(self) -> tuple[str, ...]:
        return (*self.scope, self.name)

    @property
    def wording(self) -> Hashable:
        """Equal for a unit that was left as it is, and far cheaper than `meaning`."""
        return (self.scope, self.in_tests, self.source)

    @cached_property
    def meaning(self) -> Hashable:
        """Equal for a unit that was only reformatted."""
        comments = re.findall(r"/\*.*?\*/", self.code)
        shapes = [shape(node, self.body) for node in self.nodes] or [self.code]
        return (self.scope, self.in_tests, *shapes, *comments)

    @property
    def is_test(self) -> bool:
        return self.in_tests and (not self.nodes or bool(re.match(self.dialect.test, self.code)))

    @property
    def is_import(self) -> bool:
        return bool(re.match(self.dialect.imports, self.code))

    @property
    def is_broken(self) -> bool:
        return not self.body and any(node.has_error for node in self.nodes)

    def holds(self, line: int | None) -> bool:
        if self.body or not self.nodes or not line:
            return False
        return self.line <= line <= last_line(self.nodes[-1])

    def line_of(self, code: str) -> int:
        """Where the longest word of some of its code first stands."""
        word = max(re.findall(r"\w+", code), key=len, default="")
        return self.line + self.source.count("\n", 0, max(self.source.find(word), 0))

    def _has_effect(self, leaf: Node) -> bool:
        if not is_comment(leaf) or re.match(self.dialect.commented_test, self.source):
            return True
        return bool(re.search(self.dialect.directive, text(leaf)))


def units_of(path: str, content: bytes, dialect: Dialect, in_tests: bool) -> list[Unit]:
    if not content:
        return []
    units = list(_members(parse(path, content), (), path, dialect, in_tests))
    for line, code in dialect.doctests(content.decode(errors="replace")):
        units.append(Unit(dialect, path, (), "doctest", (), code, line, in_tests=True))
    return units


def all_code(units: Iterable[Unit]) -> str:
    return "\n".join(unit.code for unit in units)


def gain(pattern: str, old: Iterable[Unit], new: Iterable[Unit]) -> int:
    """How many more matches the new units have than the old."""
    before, after = (sum(len(re.findall(pattern, u.code)) for u in side) for side in (old, new))
    return after - before


def _members(
    holder: Node, scope: tuple[str, ...], path: str, dialect: Dialect, in_tests: bool
) -> Iterator[Unit]:
    for nodes in _items(holder, dialect):
        core, source = _unwrapped(nodes[-1]), "\n".join(map(text, nodes))
        name, body = _name(core), _body(core, dialect)
        for_tests = in_tests or _starts_tests(source, dialect)
        head = source.replace(text(body), "", 1)
        yield Unit(dialect, path, scope, name, nodes, head, first_line(nodes[0]), for_tests, body)
        if body:
            yield from _members(body, (*scope, name), path, dialect, for_tests)


def _items(holder: Node, dialect: Dialect) -> Iterator[list[Node]]:
    """Each child that has an effect, after its attributes."""
    attributes: list[Node] = []
    for node in holder.named_children:
        if node.type == "attribute_item":
            attributes.append(node)
        elif not is_comment(node) or re.search(dialect.directive, text(node)):
            if node.type != "empty_statement":
                yield [*attributes, node]
            attributes = []


def _starts_tests(source: str, dialect: Dialect) -> bool:
    return bool(re.match(dialect.inline_tests, "".join(source[:1000].split())))


def _unwrapped(node: Node) -> Node:
    while node.type in _WRAPPERS and node.named_children:
        node = node.named_children[-1]
    return node


def _body(node: Node, dialect: Dialect) -> Node | None:
    if node.type in _HOLDERS:
        return node.child_by_field_name("body")
    if node.type == "import_declaration":
        return next((c for c in node.named_children if c.type == "import_spec_list"), None)
    if node.type == "if_statement" and _starts_tests(text(node), dialect):
        return node.child_by_field_name("consequence")
    if (arguments := _arguments(node)) and re.match(dialect.suite, text(node)):
        body = arguments[-1].child_by_field_name("body")
        return body if body and body.type == "statement_block" else None
    return None


def _name(node: Node) -> str:
    """What it defines, the title that it is called with, or else its first word."""
    declared = (c for c in node.named_children if c.type.endswith(("_declarator", "_spec")))
    for named in (node, *declared):
        if name := named.child_by_field_name("name"):
            return code_of(name)
    if node.type == "impl_item":
        return code_of(*node.children[:-1])
    arguments = _arguments(node)
    if len(arguments) > 1 and arguments[0].type.endswith("string"):
        return code_of(arguments[0]).strip('"')
    word = re.search(r"\w+", text(node)[:100])
    return word[0] if word else ""


def _arguments(node: Node) -> list[Node]:
    found = node.child_by_field_name("arguments")
    return [child for child in found.named_children if not is_comment(child)] if found else []
