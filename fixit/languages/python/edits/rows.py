"""The slips that are Python's own, and its whole table."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from fixit.languages.edits.rows import SHARED
from fixit.languages.edits.table import (
    EditTable,
    Rewrites,
    Row,
    enclosing,
    operands,
    replaced,
    swapped,
)
from fixit.languages.parsing.syntax import text, walk
from fixit.languages.python import syntax_tree
from fixit.languages.python.edits.names import FUNCTION, is_read, other_attribute, other_variable

if TYPE_CHECKING:
    from tree_sitter import Node

_VALUE = r"identifier|attribute|call|subscript"
_LOOP = re.compile("(for|while)_statement")
_QUOTED = re.compile(r"""(['"])([^'"\\{}\n]{1,80})\1""")
_MOST_QUOTED = 6
_MOST_GUARDED = 3


def _is_condition(node: Node) -> bool:
    parent = node.parent
    if parent is None:
        return False
    if parent.type == "conditional_expression":
        return node == operands(parent)[1]
    is_tested = parent.type in ("boolean_operator", "if_clause", "assert_statement")
    return is_tested or node == parent.child_by_field_name("condition")


def _negated(node: Node, _: str) -> Rewrites:
    if _is_condition(node):
        yield f"not {text(node)}", 0.8
        if node.type != "call":  # 0 and "" are values too
            yield f"{text(node)} is not None", 0.05
    elif node.parent and node.parent.type == "return_statement":
        yield f"not {text(node)}", 0.03


def _none_test(node: Node, _: str) -> Rewrites:
    if node.children[0].type == "not" and re.fullmatch(_VALUE, node.children[1].type):
        yield f"{text(node.children[1])} is None", 0.05


def _off_by_one(node: Node, _: str) -> Rewrites:
    parent = node.parent
    if parent is None or (node.type == "identifier" and not is_read(node)):
        return
    is_index = parent.type == "slice" or node == parent.child_by_field_name("subscript")
    is_limit = parent.type == "argument_list" and text(parent.prev_sibling) == "range"
    is_length = node.type == "call" and text(node.children[0]) == "len"
    is_length &= not re.search(r"[-+] ?1$", text(parent))  # that 1 is dropped or changed instead
    if is_index or is_limit or is_length:
        odds = 0.04 if parent.type in ("subscript", "comparison_operator") else 0.15
        yield from ((f"{text(node)} {sign} 1", odds) for sign in "+-")


def _branches(node: Node, _: str) -> Rewrites:
    yield swapped(node, operands(node)[0], operands(node)[-1]), 0.1


def _accumulated(node: Node, _: str) -> Rewrites:
    if node.children[1].type == "=" and enclosing(node, _LOOP):
        yield replaced(node, (node.children[1], "+=")), 0.05


def _string(node: Node, messages: str) -> Rewrites:
    """A failure that quotes this string may also quote the one that was expected."""
    from rapidfuzz.fuzz import ratio

    quoted = list(dict.fromkeys(match[2] for match in _QUOTED.finditer(messages)))
    written = text(node)
    for other in quoted[:_MOST_QUOTED] if "\n" not in written else ():
        if written in quoted or ratio(written, other) >= 70:
            yield other, 0.3


def _awaited(node: Node, _: str) -> Rewrites:
    function, parent = enclosing(node, FUNCTION), node.parent
    if function and function.children[0].type == "async" and parent and parent.type != "await":
        is_chained = parent.type in ("attribute", "subscript", "call")
        yield f"(await {text(node)})" if is_chained else f"await {text(node)}", 0.3


def _returned(node: Node, _: str) -> Rewrites:
    is_last = not node.next_named_sibling and enclosing(node, FUNCTION)
    if is_last and not re.search("assignment|string|yield", node.children[0].type):
        yield f"return {text(node)}", 0.05


def _guarded(node: Node, messages: str) -> Rewrites:
    """Leave the function or the loop's turn before a statement that trips over None."""
    if "NoneType" not in messages or not enclosing(node, FUNCTION):
        return
    if not (lead := _line_break_before(node)):
        return
    in_loop = enclosing(node.parent or node, _LOOP)
    step = "\t" if lead.endswith("\t") else "    "
    for name in _used_as_objects(node)[:_MOST_GUARDED]:
        for way_out in ("return None", "continue") if in_loop else ("return None",):
            yield f"if {name} is None:{lead}{step}{way_out}{lead}{text(node)}", 0.2


def _guarded_condition(node: Node, messages: str) -> Rewrites:
    if "NoneType" in messages and _is_condition(node):
        for name in _used_as_objects(node)[:_MOST_GUARDED]:
            yield f"{name} is not None and {text(node)}", 0.3


def _used_as_objects(node: Node) -> list[str]:
    """The variables and fields that a statement's first line uses."""
    heading = (part for part in walk(node) if part.start_point[0] == node.start_point[0])
    names = (
        text(part)
        for part in heading
        if re.fullmatch(r"(self\.)?\w+", text(part))
        and (part.type == "attribute" or (part.type == "identifier" and is_read(part)))
        and not (part.parent and part.parent.type == "call")
    )
    return [name for name in dict.fromkeys(names) if name != "self"]


def _line_break_before(statement: Node) -> str:
    """The line ending and the indentation, as the file writes them."""
    function = enclosing(statement, FUNCTION) or statement
    before = (function.text or b"")[: statement.start_byte - function.start_byte]
    found = re.search(rb"\r?\n[ \t]*\Z", before[-200:])
    return found[0].decode() if found else ""


def _parse(_: str, source: bytes) -> Node:
    # A byte that is not UTF-8 is parsed as one question mark, so no offset moves.
    return syntax_tree.parse([source.decode(errors="surrogateescape")])


_ROWS = (
    Row("negating a condition", f"{_VALUE}|parenthesized_expression", _negated),
    Row("testing for None", "not_operator", _none_test),
    Row("moving a boundary by one", "identifier|attribute|call", _off_by_one),
    Row("swapping branches", "conditional_expression", _branches),
    Row("changing an operator", "assignment", _accumulated),
    Row("using another variable", "identifier", other_variable),
    Row("using another attribute", "attribute", other_attribute),
    Row("changing a string", "string_content", _string),
    Row("adding a missing await", "call", _awaited, sign="coroutine"),
    Row("adding a missing return", "expression_statement", _returned, sign=r"\bNone"),
    Row("guarding against None", r"(expression|return|for|if)_statement", _guarded),
    Row("guarding against None", f"{_VALUE}|comparison_operator", _guarded_condition),
)
EDITS = EditTable(
    (*SHARED, *_ROWS), _parse, inert=r"comment|type|import\w+", reads=lambda p: p.endswith(".py")
)
