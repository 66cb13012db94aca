"""Small readers for tree-sitter's Python nodes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from fixit.languages.grammar import Import, Name, Root
from fixit.languages.parsing.syntax import first_line, last_line, text

if TYPE_CHECKING:
    from tree_sitter import Node

IMPORTS = ("import_statement", "import_from_statement")
# Wrappers that leave a chain of names as it is. Each has what it wraps as its first named child.
_TRANSPARENT = {"call", "await", "parenthesized_expression", "type", "generic_type"}


def parse(lines: Sequence[str]) -> Node:
    import tree_sitter_python
    from tree_sitter import Language, Parser

    parser = Parser(Language(tree_sitter_python.language()))
    return parser.parse("\n".join([*lines, ""]).encode(errors="replace")).root_node


def chain(node: Node | None) -> tuple[Name, list[Node]]:
    """The chain of names that an expression spells, and the parts of it that are not in that."""
    names: list[str] = []
    rest: list[Node] = []
    while node and node.named_child_count:
        if node.type == "attribute":
            names.append(text(node.child_by_field_name("attribute")))
        elif node.type in _TRANSPARENT:
            rest += node.named_children[1:]
        else:
            break
        node = node.named_child(0)
    if node and node.type == "identifier":
        return (text(node), *reversed(names)), rest
    return (Root.UNKNOWN, *reversed(names)), [*rest, node] if node else rest


def imports(statement: Node) -> Iterator[Import]:
    lines = first_line(statement), last_line(statement)
    module = text(statement.child_by_field_name("module_name"))
    if any(child.type == "wildcard_import" for child in statement.children):
        yield Import(None, (Root.MODULE, module), *lines)
    for item in statement.children_by_field_name("name"):
        alias = text(item.child_by_field_name("alias"))
        name = text(item.child_by_field_name("name") or item)
        if module:
            yield Import(alias or name, (Root.MODULE, module, name), *lines)
        else:
            bound = name if alias else name.partition(".")[0]  # `import a.b` binds `a`
            yield Import(alias or bound, (Root.MODULE, bound), *lines)
