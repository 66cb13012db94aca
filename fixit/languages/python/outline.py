"""The definitions and imports of a Python file. Function bodies are not entered."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from fixit.languages.grammar import Definition, Import, Kind, Name, Outline
from fixit.languages.parsing.syntax import first_line, last_line, text
from fixit.languages.python import syntax_tree
from fixit.languages.python.syntax_tree import chain

if TYPE_CHECKING:
    from tree_sitter import Node

_DEFINITIONS = ("function_definition", "class_definition")
_CONTAINER = re.compile(r"(if|try|with)_statement|(elif|else|except|finally)_clause|block|ERROR")
_IMPLICIT = re.compile(
    r"__\w+__|(asyncS|s)etUp(Class|Module|TestData)?|setup_(method|class|function|module)"
)
_FIXTURE = re.compile(r"^\s*@(?:\w+\.)*fixture\b(?:[^@]*?\bname\s*=\s*['\"](\w+))?", re.MULTILINE)
_AUTOUSE = re.compile(r"\bautouse\s*=\s*True")
_OVERLOAD = re.compile(r"@(\w+\.)?overload\b")


def outline(path: str, lines: Sequence[str]) -> Outline:
    definitions: list[Definition] = []
    imports: list[Import] = []
    pending = [(node, "") for node in reversed(syntax_tree.parse(lines).named_children)]
    while pending:
        node, prefix = pending.pop()
        inner = node.child_by_field_name("definition") or node
        if inner.type in _DEFINITIONS:
            definitions += _definition(path, prefix, node, inner)
            if inner.type == "class_definition" and (body := inner.child_by_field_name("body")):
                pending.append((body, f"{definitions[-1].name}."))
        elif node.type in syntax_tree.IMPORTS:
            imports += syntax_tree.imports(node)
        elif node.type == "expression_statement":
            definitions += _values(path, prefix, node)
        elif _CONTAINER.fullmatch(node.type):
            pending += [(child, prefix) for child in reversed(node.named_children)]
    return Outline(tuple(definitions), tuple(imports))


def _definition(path: str, prefix: str, whole: Node, node: Node) -> Iterator[Definition]:
    name = text(node.child_by_field_name("name"))
    decorators = "\n".join(map(text, whole.named_children[:-1])) if whole != node else ""
    is_class = node.type == "class_definition"
    if not is_class and _OVERLOAD.search(decorators):
        return
    fixture = _FIXTURE.search(decorators)
    colon = next((child for child in node.children if child.type == ":"), node)
    yield Definition(
        path=path,
        first_line=first_line(whole),
        last_line=last_line(whole),
        name=prefix + name,
        kind=Kind.CLASS if is_class else Kind.FUNCTION,
        body_line=min(first_line(colon) + 1, last_line(whole)),
        doc=_docstring(node.child_by_field_name("body")),
        bases=_bases(node.child_by_field_name("superclasses")),
        fixture=(fixture[1] or name) if fixture else None,
        implicit=bool(_AUTOUSE.search(decorators) if fixture else _IMPLICIT.fullmatch(name)),
        describes=name == "__repr__",
    )


def _docstring(body: Node | None) -> tuple[int, int] | None:
    statement = body.named_child(0) if body and body.named_child_count else None
    if statement and [child.type for child in statement.children] == ["string"]:
        return first_line(statement), last_line(statement)
    return None


def _bases(arguments: Node | None) -> tuple[Name, ...]:
    bases = arguments.named_children if arguments else []
    plain = (base.named_child(0) if base.type == "subscript" else base for base in bases)
    return tuple(chain(base)[0] for base in plain)


def _values(path: str, prefix: str, statement: Node) -> Iterator[Definition]:
    first, last = first_line(statement), last_line(statement)
    node: Node | None = statement.child(0)
    while node and node.type == "assignment":
        left = node.named_child(0)
        for target in left.named_children if "pattern" in left.type else [left]:
            if target.type == "identifier":
                yield Definition(path, first, last, prefix + text(target), Kind.VALUE, first)
        node = node.child_by_field_name("right")
