"""The chain of names that an expression spells.

The parsers agree on the names of fields, so a language need only say which nodes do what.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from fixit.languages.grammar import Name, Root
from fixit.languages.parsing.syntax import part, text, walk

if TYPE_CHECKING:
    from tree_sitter import Node

UNKNOWN: Name = (Root.UNKNOWN,)
_ROOTS = {"this": Root.SELF, "Self": Root.SELF, "self": Root.SELF, "super": Root.SUPER}
_VARIABLES = ("identifier", "shorthand_property_identifier_pattern")


@dataclass(frozen=True)
class NodeTypes:
    """A language's node types, by what they do."""

    names: Collection[str]
    members: Mapping[str, str]  # `a.b`: the field that holds `b`, if not the last child
    wrappers: Mapping[str, str]  # leave a chain as it is: the field of it, if not the first child
    bindings: Collection[str]  # declare or assign: a target, with a type or a value
    blocks: Collection[str]  # hold statements
    instances: Collection[str]  # the names by which a method knows its instance
    transparent: Collection[str] = ()  # stand for what is in them: `Box`, `unwrap`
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
            if inner and member and text(member) not in self.transparent:
                names.append(text(member))
            node = inner or member
        return (*(root if node and root else UNKNOWN), *reversed(names)), rest[::-1]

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
            if node.type == "generic_type" and text(inner).rpartition(":")[2] in self.transparent:
                inner = next(iter(node.named_children[-1].named_children), inner)
            return inner, None
        return None, None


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
            held = UNKNOWN
