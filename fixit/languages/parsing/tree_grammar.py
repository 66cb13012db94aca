"""The part of a grammar that JavaScript, Go, Rust and Java share."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from fixit.languages.grammar import Definition, Files, Import, Kind, Name, Outline, Root, Usage
from fixit.languages.parsing import syntax
from fixit.languages.parsing.chains import NodeTypes
from fixit.languages.parsing.syntax import first_line, last_line
from fixit.languages.parsing.usage import usage_of

if TYPE_CHECKING:
    from tree_sitter import Node

_MINIFIED = 500  # characters in a line, on average; such a file is treated as plain text
_DEEPEST = 30  # definitions inside one another; deeper ones are part of the last
_FUNCTION_INSIDE = re.compile(r"=>|->|\bfunc(tion\b[\w *]*)? ?\(")


class Declared(NamedTuple):
    """A definition, as a language finds it. The flags are those of `Definition`."""

    name: str
    kind: Kind
    node: Node  # the one that has its parameters and its body, or its value
    members: Node | None = None  # whose children may be definitions too
    bases: tuple[Name, ...] = ()
    implicit: bool = False
    describes: bool = False
    test: bool = False
    scope: bool = False


class Place(NamedTuple):
    """Where a node stands."""

    path: str
    owner: Definition | None = None
    lead: tuple[Node, ...] = ()  # the comments and attributes right above it

    @property
    def attributes(self) -> str:
        return "\n".join(syntax.text(node) for node in self.lead if not node.is_extra)


class _Parsed(NamedTuple):
    outline: Outline
    root: Node | None
    nodes: dict[Definition, list[Node]]  # its attributes, and then its own


class TreeGrammar(ABC):
    NODE_TYPES: ClassVar[NodeTypes]
    DEFINES: ClassVar[str]  # a pattern for a line that may define NAME
    TEST_FILE: ClassVar[re.Pattern[str]]

    @abstractmethod
    def declared(self, node: Node, place: Place) -> Iterable[Declared | Import | Node]:
        """What a node defines and imports, and the nodes whose children may do so too."""

    def imports(self, path: str, root: Node) -> Iterable[Import]:
        """Those that are not found along with the definitions."""
        return ()

    def encoding(self, data: bytes) -> str | None:
        return None

    def may_define(self, name: str, text: str) -> bool:
        if name not in text:
            return False
        defines = re.compile(self.DEFINES.replace("NAME", re.escape(name)))
        return any(defines.search(line[:_MINIFIED]) for line in text.splitlines() if name in line)

    def outline(self, path: str, lines: Sequence[str]) -> Outline:
        return _parse(self, path, "\n".join(lines)).outline

    def usage(self, definition: Definition, lines: Sequence[str]) -> Usage:
        parsed = _parse(self, definition.path, "\n".join(lines))
        apart = {nodes[-1] for nodes in parsed.nodes.values()}
        loose = (node for node in _within(parsed.root, definition) if node not in apart)
        nodes = parsed.nodes.get(definition) or list(loose)
        return usage_of(self.NODE_TYPES, definition, nodes, apart)

    def member_files(self, cls: Definition, files: Files) -> Iterable[str]:
        return ()

    def is_test(self, path: str) -> bool:
        return bool(self.TEST_FILE.search(path))

    def fixture_files(self, path: str) -> Iterable[str]:
        return ()


def imported(alias: str | None, module: Sequence[str], node: Node) -> Import:
    return Import(alias, (Root.MODULE, *module), first_line(node), last_line(node))


def value(name: str, node: Node) -> Declared:
    """A value that holds code is a function: its lines run in tests, and may be at fault."""
    kind = Kind.FUNCTION if _FUNCTION_INSIDE.search(syntax.text(node)) else Kind.VALUE
    return Declared(name, kind, node)


@lru_cache(maxsize=64)
def _parse(grammar: TreeGrammar, path: str, text: str) -> _Parsed:
    if not syntax.can_parse(path) or len(text) > _MINIFIED * (text.count("\n") + 2):
        return _Parsed(Outline(), None, {})
    root = syntax.parse(path, text.removeprefix("\ufeff") + "\n")
    nodes: dict[Definition, list[Node]] = {}
    imports: list[Import] = []
    pending = _children(root, Place(path))
    while pending:
        node, place = pending.pop()
        for found in [node] if node.is_error else grammar.declared(node, place):
            if isinstance(found, Import):
                imports.append(found)
            elif not isinstance(found, Declared):
                pending += _children(found, place)
            elif found.name:
                definition = _definition(found, node, place)
                nodes[definition] = [*(n for n in place.lead if not n.is_extra), found.node]
                if found.members and definition.name.count(".") < _DEEPEST:
                    pending += _children(found.members, Place(path, definition))
    return _Parsed(Outline(tuple(nodes), (*imports, *grammar.imports(path, root))), root, nodes)


def _children(parent: Node, place: Place) -> list[tuple[Node, Place]]:
    """Last first. What leads up to the parent, such as an `export`, leads up to the first."""
    found = []
    lead, above = list(place.lead), 0
    for node in parent.named_children:
        if lead and lead[-1].is_extra and first_line(node) > last_line(lead[-1]) + 1:
            lead = [earlier for earlier in lead if not earlier.is_extra]
        if not node.type.endswith(("comment", "attribute_item", "decorator")):
            found.append((node, place._replace(lead=tuple(lead))))
            lead, above = [], last_line(node)
        elif first_line(node) > above:
            lead.append(node)
    return found[::-1]


def _definition(found: Declared, whole: Node, place: Place) -> Definition:
    owner, last = place.owner, last_line(whole)
    first = first_line(place.lead[0] if place.lead else whole)
    comments = [node for node in place.lead if node.is_extra]
    body = found.node.child_by_field_name("body") or found.members
    return Definition(
        path=place.path,
        first_line=first,
        last_line=last,
        name=f"{owner.name}.{found.name}" if owner else found.name,
        kind=found.kind,
        body_line=min(_opening_line(body) if body else first_line(whole), last),
        doc=(first_line(comments[0]), last_line(comments[-1])) if comments else None,
        bases=found.bases,
        implicit=found.implicit,
        describes=found.describes,
        test=found.test or bool(owner and owner.test),
        scope=found.scope,
    )


def _opening_line(body: Node) -> int:
    """A brace ends the signature's line, so what is inside starts on the next."""
    has_brace = body.child_count > 0 and body.children[0].type == "{"
    return first_line(body) + 1 if has_brace else first_line(body)


def _within(root: Node | None, part: Definition) -> Iterator[Node]:
    """The outermost nodes that start in some lines."""
    pending = root.named_children[::-1] if root else []
    while pending:
        node = pending.pop()
        if part.first_line <= first_line(node) <= part.last_line:
            yield node
        elif first_line(node) < part.first_line <= last_line(node):
            pending += node.named_children[::-1]
