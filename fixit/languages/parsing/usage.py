"""What a piece of code refers to, read from top to bottom with no regard for branches."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple

from fixit.languages.grammar import Definition, Kind, Name, Root, Usage
from fixit.languages.parsing.chains import UNKNOWN, NodeTypes, unpacked
from fixit.languages.parsing.syntax import first_line, last_line, part, text

if TYPE_CHECKING:
    from tree_sitter import Node

_LONGEST_CHAIN = 12  # `query = query.filter()`, line after line, would grow one without end
_PARAMETERS = ("formal_parameters", "closure_parameters", "inferred_parameters")


class _Binding(NamedTuple):
    target: Node
    held: Name


def usage_of(
    types: NodeTypes, definition: Definition, nodes: Sequence[Node], apart: Collection[Node]
) -> Usage:
    """Of the code in some nodes, less the definitions in them that are listed `apart`."""
    reader = _Reader(types)
    pending: list[Node | _Binding] = [*reversed(nodes)]
    own = set(nodes)
    while pending:
        item = pending.pop()
        if isinstance(item, _Binding):
            reader.locals.update(unpacked(*item))
        elif item in own or item not in apart:
            pending += reversed(reader.read(item))
    return Usage(
        references=tuple(reader.references),
        result=reader.result(nodes[-1], definition.kind) if nodes else None,
        fields=reader.fields,
        statements=tuple(sorted(s for s in reader.statements if s[1] >= definition.body_line)),
        parameters=_count(part(nodes[-1], "parameters")) if nodes else None,
        calls=frozenset(reader.calls),
    )


def _count(listed: Node | None) -> int | None:
    """Of parameters or arguments. None if they are in no list, or the last takes any number."""
    if listed is None or listed.child_count < 2 or "..." in text(listed.children[-2]):
        return None
    return sum(not child.is_extra for child in listed.named_children)


class _Reader:
    def __init__(self, types: NodeTypes) -> None:
        self.references: list[tuple[Name, int]] = []
        self.fields: dict[str, Name] = {}
        self.statements: list[tuple[int, int]] = []
        self.calls: set[tuple[str, int]] = set()
        self.locals: dict[str, Name] = {}
        self._types = types
        self._returned: Name | None = None

    def read(self, node: Node) -> list[Node | _Binding]:
        """Take note of a node, and return what is still to be done for it."""
        types, kind = self._types, node.type
        if kind in types.names or kind in types.members or kind in types.wrappers:
            name, rest = types.chain(node)
            if name != UNKNOWN:
                self.references.append((self._expanded(name), first_line(node)))
            return [*(node.named_children if rest == [node] else rest)]
        if kind in types.bindings:
            return self._binding(node)
        if hidden := types.hidden(node):
            return [hidden]
        self._note(node)
        named = node.child_by_field_name("name") if node.child_by_field_name("body") else None
        return [child for child in node.named_children if child != named]

    def result(self, node: Node, kind: Kind) -> Name | None:
        if kind is Kind.VALUE:
            return self._held(node) or self._meaning(node)
        declared = part(node, "return_type", "result", "type")
        if declared and declared.type == "parameter_list" and declared.named_child_count:
            declared = part(declared.named_child(0), "type")
        return self._meaning(declared) or self._returned or self._meaning(part(node, "body"))

    def _note(self, node: Node) -> None:
        blocks = self._types.blocks
        body = node.child_by_field_name("body") if part(node, "parameters", "parameter") else None
        for child in node.named_children if node.type in blocks else filter(None, [body]):
            if not child.is_extra and child.type not in blocks:
                self.statements.append((first_line(child), last_line(child)))
        if node.type == "argument_list" and node.parent:
            called = text(part(node.parent, "name", "type", "constructor")).partition("<")[0]
            self.calls.add((called.rpartition(".")[2], _count(node) or 0))
        elif node.type in _PARAMETERS:
            plain = (child for child in node.named_children if child.type == "identifier")
            self.locals |= dict.fromkeys(map(text, plain), UNKNOWN)
        elif node.type == "return_statement" and node.named_child_count:
            self._returned = self._meaning(node.named_child(0)) or self._returned

    def _binding(self, node: Node) -> list[Node | _Binding]:
        """The value is read first: `x = x.y()` must still see what `x` was."""
        declarator = node.child_by_field_name("declarator") or node
        target, held = part(declarator, "name", "pattern", "left"), self._held(node)
        if target and target.type in self._types.members:
            owner, *names = self._meaning(target) or UNKNOWN
            if owner == Root.SELF and len(names) == 1:
                self.fields.setdefault(names[0], held or UNKNOWN)
        elif target and not (node.type.startswith("assignment_ex") and not held):
            others = [child for child in node.named_children if child not in (target, declarator)]
            value = declarator.child_by_field_name("value") if declarator != node else None
            return [*others, *filter(None, [value]), _Binding(target, held or UNKNOWN)]
        return [*node.named_children]

    def _held(self, node: Node) -> Name | None:
        """A new instance says more than the type that it is declared as."""
        value = part(node.child_by_field_name("declarator") or node, "value", "right")
        declared = node.child_by_field_name("type")
        if text(declared) == "var" or (value and value.type == "object_creation_expression"):
            declared = None
        return self._meaning(declared) or self._meaning(value)

    def _meaning(self, node: Node | None) -> Name | None:
        name = self._expanded(self._types.chain(node)[0])
        return None if name == UNKNOWN else name

    def _expanded(self, name: Name) -> Name:
        expanded = self.locals.get(name[0], name[:1]) + name[1:]
        return expanded if len(expanded) <= _LONGEST_CHAIN else UNKNOWN + name[-1:]
