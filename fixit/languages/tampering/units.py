"""A file as a list of units: functions, tests, imports, and the heads of what holds them."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from fixit.languages.inspector import surplus
from fixit.languages.parsing.syntax import first_line, last_line, parse, text
from fixit.languages.tampering.dialect import Dialect
from fixit.languages.tampering.literals import STRING
from fixit.languages.tampering.tokens import (
    code_of,
    is_comment,
    joined,
    leaves,
    shape,
    spelled,
)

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
        return joined(spelled(leaf) for leaf in found if not is_comment(leaf) or self._counts(leaf))

    @cached_property
    def meaning(self) -> Hashable:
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

    def _counts(self, comment: Node) -> bool:
        dialect = self.dialect
        is_output = re.match(dialect.commented_test, self.source)
        return bool(is_output or re.search(dialect.directive, text(comment)))


def units_of(path: str, content: bytes, dialect: Dialect, in_tests: bool) -> list[Unit]:
    if not content:
        return []
    examples = dialect.doctests(content.decode(errors="replace"))
    doctests = [Unit(dialect, (), "doctest", (), code, line, True) for line, code in examples]
    return [*_members(parse(path, content), (), dialect, in_tests), *doctests]


def differences(old: Sequence[Unit], new: Sequence[Unit]) -> tuple[list[Unit], list[Unit]]:
    """The units that are gone, and those that are fresh. Comparing text first saves most work."""
    keys: list[Callable[[Unit], Hashable]] = [
        lambda unit: (unit.scope, unit.in_tests, unit.source),
        lambda unit: unit.meaning,
    ]
    for key in keys:
        old, new = surplus(old, new, key), surplus(new, old, key)
    return list(old), list(new)


def _members(
    holder: Node, scope: tuple[str, ...], dialect: Dialect, in_tests: bool
) -> Iterator[Unit]:
    nodes: list[Node] = []
    for node in holder.named_children:
        if is_comment(node) and not re.search(dialect.directive, text(node)):
            continue
        nodes.append(node)
        if node.type != "attribute_item":
            if node.type != "empty_statement":
                yield (unit := _unit(nodes, scope, dialect, in_tests))
                if unit.body:
                    yield from _members(unit.body, (*scope, unit.name), dialect, unit.in_tests)
            nodes = []


def _unit(nodes: list[Node], scope: tuple[str, ...], dialect: Dialect, in_tests: bool) -> Unit:
    core, source = _unwrapped(nodes[-1]), "\n".join(map(text, nodes))
    in_tests = in_tests or _starts_tests(source, dialect)
    body = _body(core, dialect)
    head = source.replace(text(body), "", 1)
    return Unit(dialect, scope, _name(core), nodes, head, first_line(nodes[0]), in_tests, body)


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
    if (arguments := _arguments(node))[1:] and arguments[0].type.endswith("string"):
        return code_of(arguments[0]).strip('"')
    return "".join(re.findall(r"\w+", text(node)[:100])[:1])


def _arguments(node: Node) -> list[Node]:
    found = node.child_by_field_name("arguments")
    return [child for child in found.named_children if not is_comment(child)] if found else []
