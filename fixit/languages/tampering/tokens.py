"""Syntax without its spelling: layout, comments and the choice of quotes."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Iterator
from typing import TYPE_CHECKING

from fixit.languages.parsing.syntax import text
from fixit.languages.tampering.literals import STRING

if TYPE_CHECKING:
    from tree_sitter import Node

_QUOTED = re.compile(r"(\w*string|char|character|rune)_literal|string")
_QUOTES = re.compile(r"""\A\w*#*("{3}|["'`])(.*)\1#*\Z""", re.S)
_SEPARATORS_MATTER = ("token_tree", "array_expression", "for_clause")  # as in `[0; 2]`


def is_comment(node: Node) -> bool:
    return node.type.endswith("comment")


def leaves(nodes: Iterable[Node], without: Node | None = None) -> Iterator[Node]:
    """In source order. A string and a comment are each one leaf."""
    pending = list(nodes)[::-1]
    while pending:
        if (node := pending.pop()) == without:
            continue
        if _is_leaf(node):
            yield node
        else:
            pending += reversed(node.children)


def spelled(leaf: Node) -> str:
    if is_comment(leaf):
        return f"/*{' '.join(map(str.strip, text(leaf).strip('/*').splitlines()))}*/"
    if quoted := _is_string(leaf) and _QUOTES.match(text(leaf)):
        return '"' + re.sub(r"""\\\\|\\?(["'`])""", _requoted, quoted[2]).replace("\r", "") + '"'
    return " ".join(text(leaf).split())


def joined(words: Iterable[str]) -> str:
    """The one spelling that patterns are written for."""
    code = re.sub(r"(?<=\w)\0+(?=\w)", " ", "\0".join(words))
    code = re.sub(r'"\0\+\0"|,(?=\0[)\]}])|\0', "", code)
    return re.sub(r'(?<=[\w)])\["([A-Za-z_]\w*)"\]', r".\1", code)


def code_of(*nodes: Node) -> str:
    return joined(spelled(leaf) for leaf in leaves(nodes) if not is_comment(leaf))


def shape(node: Node, without: Node | None = None) -> Hashable:
    """Equal for two nodes that differ only as a formatter would make them."""
    if node == without:
        return ()
    if _is_leaf(node):
        return _meaning_of(node)
    layout = {"(", ")", *(("{", "}") if node.type == "block" else ())}
    layout |= set() if node.type in _SEPARATORS_MATTER else {",", ";", "empty_statement"}
    children = [child for child in node.children if not is_comment(child)]
    if len(children) > 2 and children[-2].type == ",":
        del children[-2]
    parts = [part for c in children if c.type not in layout and (part := shape(c, without)) != ""]
    return parts[0] if len(parts) == 1 else (node.type, *parts)


def _meaning_of(leaf: Node) -> str:
    """Only JavaScript's quotes are a matter of taste: raw strings and characters differ."""
    if leaf.type not in ("string", "jsx_text"):
        return text(leaf).replace("\r", "")
    is_key = leaf.parent and leaf.parent.child_by_field_name("key") == leaf
    return spelled(leaf).strip('"') if is_key else spelled(leaf)


def words_in(code: str) -> list[str]:
    return re.findall(r"[A-Za-z_$][\w$]*", re.sub(STRING, '""', code))


def _requoted(found: re.Match[str]) -> str:
    return '\\"' if found[1] == '"' else found[1] or found[0]


def _is_leaf(node: Node) -> bool:
    return not node.child_count or is_comment(node) or _is_string(node)


def _is_string(node: Node) -> bool:
    if node.type == "template_string":
        return all(child.type != "template_substitution" for child in node.children)
    return node.is_named and bool(_QUOTED.fullmatch(node.type))
