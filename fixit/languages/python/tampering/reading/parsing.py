"""Reads source as Python does, even when it is written for a newer Python than this one.

`ast` settles encodings, escapes and look-alike identifiers exactly as the interpreter will. Syntax
that it does not know is first respelled, line for line, with tree-sitter.
"""

import ast
import re
import warnings
from contextlib import suppress
from importlib.util import decode_source
from typing import TYPE_CHECKING

from fixit.languages.python import syntax_tree

if TYPE_CHECKING:
    from tree_sitter import Node

_LAZY_IMPORT = re.compile(r"^([ \t]*)lazy +(?=import |from )", re.M)
_BARE_EXCEPTIONS = re.compile(r"^([ \t]*except\*? +)([\w.]+(?:, *[\w.]+)+):", re.M)


def parse(content: bytes) -> tuple[str, ast.Module] | None:
    """The text and its tree, or None if it is not Python."""
    try:
        text = decode_source(content)
        with suppress(SyntaxError):
            return text, _parse(text)
        text = _in_older_syntax(text)
        return text, _parse(text)
    except (SyntaxError, ValueError, LookupError, RecursionError, MemoryError):
        return None


def _parse(text: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):  # about the project's escapes, not ours
        return ast.parse(text)


def _in_older_syntax(text: str) -> str:
    text = _BARE_EXCEPTIONS.sub(r"\1(\2):", _LAZY_IMPORT.sub(r"\1", text))
    source, root = text.encode(), syntax_tree.parse([text])
    return source[: root.start_byte].decode() + _respell(root, source)


def _respell(node: "Node", source: bytes) -> str:
    text = source[node.start_byte : node.end_byte].decode()
    if _declares_type_parameters(node):
        return " \\\n" * text.count("\n")
    if node.type in ("string", "concatenated_string") and "{" in text and _interpolates(node):
        return f"''.join([{_pieces(node, source)}])"
    parts, position = [], node.start_byte
    for child in node.children:
        parts += [source[position : child.start_byte].decode(), _respell(child, source)]
        position = child.end_byte
    text = "".join(parts) + source[position : node.end_byte].decode()
    return text.removeprefix("type").lstrip() if node.type == "type_alias_statement" else text


def _declares_type_parameters(node: "Node") -> bool:
    if node.type != "type_parameter" or not node.parent:
        return False
    if node.parent.type in ("function_definition", "class_definition"):
        return True
    # In `type Pair[T] = tuple[T, T]`, only the brackets before the `=` declare.
    side = node.parent.parent
    if node.next_sibling or not side or not side.next_sibling:
        return False
    return bool(side.parent and side.parent.type == "type_alias_statement")


def _interpolates(node: "Node") -> bool:
    return node.type == "interpolation" or any(map(_interpolates, node.children))


def _pieces(node: "Node", source: bytes) -> str:
    """An f-string or a t-string as the items of a list: its text, and the code inside it."""
    pieces, row = [], node.start_point.row
    code = node.child_by_field_name("expression")
    for child in node.named_children:
        pieces.append("\n" * (child.start_point.row - row))
        row = child.end_point.row
        if child == code:
            pieces.append(f"({_respell(child, source)}),")
        elif child.type in ("string", "interpolation", "format_specifier", "format_expression"):
            pieces.append(_pieces(child, source))
        if child.type in ("string_content", "format_specifier", "type_conversion"):
            literal = source[child.start_byte : child.end_byte].decode()
            pieces.append(f"{literal!r}," + "\n" * literal.count("\n"))
    return "".join(pieces) + "\n" * (node.end_point.row - row)
