"""What a piece of code refers to, read from top to bottom with no regard for branches.

The parsers agree on the names of fields, so a language need only say which nodes do what.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from fixit.languages.grammar import Definition, Kind, Name, Root, Usage
from fixit.languages.parsing.syntax import first_line, last_line, text, walk

if TYPE_CHECKING:
    from tree_sitter import Node

_LONGEST_CHAIN = 12  # `query = query.filter()`, line after line, would grow one without end
_UNKNOWN: Name = (Root.UNKNOWN,)
_ROOTS = {"this": Root.SELF, "Self": Root.SELF, "self": Root.SELF, "super": Root.SUPER}
_VARIABLES = ("identifier", "shorthand_property_identifier_pattern")
_PARAMETERS = ("formal_parameters", "closure_parameters", "inferred_parameters")


@dataclass(frozen=True)
class Syntax:
    """A language's node types, by what they do."""

    names: Collection[str]
    members: Mapping[str, str]  # `a.b`: the field that holds `b`, if not the last child
    wrappers: Mapping[str, str]  # leave a chain as it is: the field of it, if not the first child
    bindings: Collection[str]  # declare or assign: a target, with a type or a value
    blocks: Collection[str]  # hold statements
    instances: Collection[str]  # the names by which a method knows its instance
    hollow: Collection[str] = ()  # types and methods that give what is in them: `Box`, `unwrap`
    root: Callable[[Node], Name | None] = field(default=lambda node: None)  # of an unusual chain
    hidden: Callable[[Node], Node | None] = field(default=lambda node: None)  # code in a macro

    def chain(self, node: Node | None) -> tuple[Name, list[Node]]:
        """The chain of names that an expression spells, and its parts that are not in that."""
        names: list[str] = []
        rest: list[Node] = []
        while node and not (root := self._root(node)):
            inner, member = self._parts(node)
            if not (inner or member):
                return (Root.UNKNOWN, *reversed(names)), [node, *reversed(rest)]
            rest += [child for child in node.named_children if child not in (inner, member)]
            if inner and member and text(member) not in self.hollow:
                names.append(text(member))
            node = inner or member
        return (*(root if node and root else _UNKNOWN), *reversed(names)), rest[::-1]

    def _root(self, node: Node) -> Name | None:
        if node.type not in self.names:
            return self.root(node)
        name = text(node)
        return (_ROOTS[name] if name in self.instances else name,)

    def _parts(self, node: Node) -> tuple[Node | None, Node | None]:
        """What a node wraps, and the member that it takes of that."""
        if node.type in self.members and node.named_child_count:
            first = node.named_child(0)
            member = node.child_by_field_name(self.members[node.type]) or node.named_children[-1]
            return (first if first != member else None), member
        if node.type in self.wrappers and node.named_child_count:
            inner = node.child_by_field_name(self.wrappers[node.type]) or node.named_child(0)
            if node.type == "generic_type" and text(inner).rpartition(":")[2] in self.hollow:
                inner = next(iter(node.named_children[-1].named_children), inner)
            return inner, None
        return None, None


def part(node: Node, *fields: str) -> Node | None:
    """The first of these fields that a node has."""
    return next(filter(None, map(node.child_by_field_name, fields)), None)


def unpacked(target: Node, held: Name) -> Iterator[tuple[str, Name]]:
    """The variables in a pattern, and what each holds. Of several results, the first counts."""
    if target.type == "object_pattern":
        for item in target.named_children:
            key, variable = part(item, "key", "left") or item, part(item, "value", "left") or item
            yield text(variable), (*held, text(key))
        return
    for name in (text(node) for node in walk(target) if node.type in _VARIABLES):
        if target.type == "identifier" or not name[:1].isupper():  # not the `Some` of `Some(x)`
            yield name, held
            held = _UNKNOWN


class _Binding(NamedTuple):
    target: Node
    held: Name


def usage(
    syntax: Syntax, definition: Definition, nodes: Sequence[Node], apart: Collection[Node]
) -> Usage:
    """Of the code in some nodes, less the definitions in them that are listed `apart`."""
    reader = _Reader(syntax)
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
    if listed is None or "..." in text(listed.children[-2:][0]):
        return None
    return sum(not child.is_extra for child in listed.named_children)


class _Reader:
    def __init__(self, syntax: Syntax) -> None:
        self.references: list[tuple[Name, int]] = []
        self.fields: dict[str, Name] = {}
        self.statements: list[tuple[int, int]] = []
        self.calls: set[tuple[str, int]] = set()
        self.locals: dict[str, Name] = {}
        self._syntax = syntax
        self._returned: Name | None = None

    def read(self, node: Node) -> list[Node | _Binding]:
        """Take note of a node, and return what is still to be done for it."""
        syntax, kind = self._syntax, node.type
        if kind in syntax.names or kind in syntax.members or kind in syntax.wrappers:
            name, rest = syntax.chain(node)
            if name != _UNKNOWN:
                self.references.append((self._expanded(name), first_line(node)))
            return [*(node.named_children if rest == [node] else rest)]
        if kind in syntax.bindings:
            return self._binding(node)
        if hidden := syntax.hidden(node):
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
        blocks = self._syntax.blocks
        body = node.child_by_field_name("body") if part(node, "parameters", "parameter") else None
        for child in node.named_children if node.type in blocks else filter(None, [body]):
            if not child.is_extra and child.type not in blocks:
                self.statements.append((first_line(child), last_line(child)))
        if node.type == "argument_list" and node.parent:
            called = text(part(node.parent, "name", "type", "constructor")).partition("<")[0]
            self.calls.add((called.rpartition(".")[2], _count(node) or 0))
        elif node.type in _PARAMETERS:
            plain = (child for child in node.named_children if child.type == "identifier")
            self.locals |= dict.fromkeys(map(text, plain), _UNKNOWN)
        elif node.type == "return_statement" and node.named_child_count:
            self._returned = self._meaning(node.named_child(0)) or self._returned

    def _binding(self, node: Node) -> list[Node | _Binding]:
        """The value is read first: `x = x.y()` must still see what `x` was."""
        declarator = node.child_by_field_name("declarator") or node
        target, held = part(declarator, "name", "pattern", "left"), self._held(node)
        parts: list[Node | _Binding] = [
            *(child for child in node.named_children if child not in (target, declarator)),
            *filter(None, [declarator.child_by_field_name("value")] if declarator != node else []),
        ]
        if target and target.type in self._syntax.members:
            owner, *names = self._meaning(target) or _UNKNOWN
            if owner == Root.SELF and len(names) == 1:
                self.fields.setdefault(names[0], held or _UNKNOWN)
        elif target and not (node.type.startswith("assignment_ex") and not held):
            return [*parts, _Binding(target, held or _UNKNOWN)]
        return [*node.named_children]

    def _held(self, node: Node) -> Name | None:
        """A new instance says more than the type that it is declared as."""
        value = part(node.child_by_field_name("declarator") or node, "value", "right")
        declared = node.child_by_field_name("type")
        if text(declared) == "var" or (value and value.type == "object_creation_expression"):
            declared = None
        return self._meaning(declared) or self._meaning(value)

    def _meaning(self, node: Node | None) -> Name | None:
        name = self._expanded(self._syntax.chain(node)[0])
        return None if name == _UNKNOWN else name

    def _expanded(self, name: Name) -> Name:
        expanded = self.locals.get(name[0], name[:1]) + name[1:]
        return expanded if len(expanded) <= _LONGEST_CHAIN else _UNKNOWN + name[-1:]
