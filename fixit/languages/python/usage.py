"""What a piece of Python refers to, read from top to bottom with no regard for branches."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from fixit.languages.grammar import Definition, Kind, Name, Root, Usage
from fixit.languages.parsing.syntax import first_line, last_line, text
from fixit.languages.python import syntax_tree
from fixit.languages.python.syntax_tree import chain

if TYPE_CHECKING:
    from tree_sitter import Node

_LONGEST_CHAIN = 12  # `query = query.filter()`, line after line, would grow one without end
_WORD = re.compile(r"\w+")
_UNKNOWN: Name = (Root.UNKNOWN,)


def usage(definition: Definition, lines: Sequence[str]) -> Usage:
    last = definition.body_line - 1 if definition.kind is Kind.CLASS else definition.last_line
    reader = _Reader(definition)
    pending = [syntax_tree.parse(lines[definition.first_line - 1 : last])]
    while pending:
        pending += reversed(reader.read(pending.pop()))
    return Usage(tuple(reader.references), reader.result, reader.fields, tuple(reader.statements))


class _Reader:
    def __init__(self, definition: Definition) -> None:
        self.references: list[tuple[Name, int]] = []
        self.result: Name | None = None
        self.fields: dict[str, Name] = {}
        self.statements: list[tuple[int, int]] = []
        self._definition = definition
        self._offset = definition.first_line - 1
        self._given: set[str] = set()  # parameters that get values from a mark, not a fixture
        self._locals: dict[str, Name] = {"super": (Root.SUPER,)}

    def read(self, node: Node) -> list[Node]:
        """Take note of a node, and return the parts of it that are still to be read."""
        if node.type.endswith("_statement") and _can_run(node):
            self.statements.append(
                (self._offset + first_line(node), self._offset + last_line(node))
            )
        match node.type:
            case "identifier" | "attribute" | "call":
                return self._expression(node)
            case "function_definition" | "lambda":
                return self._function(node)
            case "assignment" | "named_expression":
                return self._assignment(node)
            case "for_statement" | "for_in_clause":
                self._bind(node.named_child(0), _UNKNOWN)
            case "as_pattern":
                self._bind(node.named_children[-1], self._meaning(node.named_child(0)))
            case "keyword_argument" | "class_definition":
                return node.named_children[1:]
            case "return_statement" | "yield" if node.named_child_count:
                self._returns(node.named_child(0))
            case "import_statement" | "import_from_statement":
                return self._import(node)
        return node.named_children

    def _expression(self, node: Node) -> list[Node]:
        name, rest = chain(node)
        self._refer(self._expanded(name), node)
        if name[-1] == "usefixtures" and rest:
            for fixture in _WORD.findall(text(rest[0])):
                self._refer((Root.PARAMETER, fixture), node)
        elif name[-1] == "parametrize" and rest and "indirect" not in text(rest[0]):
            self._given.update(_WORD.findall("".join(map(text, rest[0].named_children[:1]))))
        return rest

    def _function(self, node: Node) -> list[Node]:
        self._returns(node.child_by_field_name("return_type"))
        name = node.child_by_field_name("name")
        if name and text(name) != self._definition.short_name:
            self._bind(name, _UNKNOWN)
        parameters = node.child_by_field_name("parameters")
        listed = parameters.named_children if parameters else []
        rest = [part for parameter in listed for part in self._parameter(parameter)]
        return rest + [child for child in node.named_children if child not in (name, parameters)]

    def _parameter(self, node: Node) -> list[Node]:
        name = text(node.named_child(0) if node.named_child_count else node).lstrip("*")
        if name in ("self", "cls") and self._definition.owner:
            self._locals[name] = (Root.SELF,)
            return []
        meaning = _UNKNOWN if name in self._given else (Root.PARAMETER, name)
        self._refer(meaning, node)
        self._locals[name] = self._annotated(node.child_by_field_name("type")) or meaning
        return node.named_children[1:]

    def _assignment(self, node: Node) -> list[Node]:
        target, *rest = node.named_children
        annotation = self._annotated(node.child_by_field_name("type"))
        held = annotation or self._meaning(rest[-1] if rest else None)
        if target.type in ("attribute", "subscript"):
            owner, *field = self._meaning(target)
            if owner == Root.SELF and len(field) == 1:
                self.fields.setdefault(field[0], held)
            return node.named_children
        if self._definition.kind is Kind.FUNCTION:
            # The value is read next, and `x = x.y()` must still see what `x` was.
            if held[0] != text(target):
                self._bind(target, held)
        elif self._definition.kind is Kind.VALUE:
            self.result = held
        return rest

    def _import(self, node: Node) -> list[Node]:
        for item in syntax_tree.imports(node):
            self._refer(item.target, node)
            self._locals[item.alias or "*"] = item.target
        return []

    def _bind(self, target: Node, held: Name) -> None:
        names = [name.strip("()[]* \n") for name in text(target).split(",")]
        self._locals |= dict.fromkeys(names, held if len(names) == 1 else _UNKNOWN)

    def _returns(self, node: Node | None) -> None:
        if self.result is None and node:
            self.result = self._annotated(node)

    def _annotated(self, node: Node | None) -> Name | None:
        """The type that an annotation or a value names, looking past quotes and `| None`."""
        spelled = text(node).strip("'\"").removesuffix(" | None").split(".") if node else []
        if node and all(part.isidentifier() for part in spelled):
            return self._expanded(tuple(spelled))
        meaning = self._meaning(node)
        return None if meaning == _UNKNOWN else meaning

    def _meaning(self, node: Node | None) -> Name:
        return self._expanded(chain(node)[0])

    def _expanded(self, name: Name) -> Name:
        expanded = self._locals.get(name[0], name[:1]) + name[1:]
        return expanded if len(expanded) <= _LONGEST_CHAIN else _UNKNOWN + name[-1:]

    def _refer(self, name: Name, node: Node) -> None:
        self.references.append((name, self._offset + first_line(node)))


def _can_run(statement: Node) -> bool:
    return statement.children[0].type not in ("string", "ellipsis", "global", "nonlocal")
