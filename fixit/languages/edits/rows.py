"""Slips that look the same in every language: operators, numbers, opposites and order."""

from __future__ import annotations

import re
from collections.abc import Mapping
from itertools import combinations
from typing import TYPE_CHECKING

from fixit.languages.edits.table import EditTable, Rewrites, Row, operands, replaced, swapped
from fixit.languages.parsing.syntax import text

if TYPE_CHECKING:
    from tree_sitter import Node

# What each operator may have been meant as, with the odds.
OPERATORS: Mapping[str, Mapping[str, float]] = {
    "<": {"<=": 1, ">": 0.4, ">=": 0.3, "==": 0.05, "!=": 0.05},
    "<=": {"<": 1, ">=": 0.4, ">": 0.3, "==": 0.1},
    ">": {">=": 1, "<": 0.4, "<=": 0.3, "==": 0.05, "!=": 0.05},
    ">=": {">": 1, "<=": 0.4, "<": 0.3, "==": 0.1},
    "==": {"!=": 1, "<=": 0.05, ">=": 0.05, "<": 0.02, ">": 0.02},
    "!=": {"==": 1, "<": 0.05, ">": 0.05},
    "===": {"!==": 1},
    "!==": {"===": 1},
    "is": {"is not": 1, "==": 0.1},
    "is not": {"is": 1, "!=": 0.1},
    "in": {"not in": 1},
    "not in": {"in": 1},
    "and": {"or": 1},
    "or": {"and": 1},
    "&&": {"||": 1},
    "||": {"&&": 1},
    "+": {"-": 1, "*": 0.1, "%": 0.01},
    "-": {"+": 1, "*": 0.03, "/": 0.02},
    "*": {"/": 0.4, "+": 0.3, "//": 0.2, "**": 0.1, "-": 0.05, "%": 0.03},
    "/": {"*": 0.6, "//": 0.5, "%": 0.05, "-": 0.03, "+": 0.03},
    "//": {"/": 0.6, "*": 0.4, "%": 0.3, "-": 0.03, "+": 0.03},
    "%": {"//": 0.2, "/": 0.1, "*": 0.05, "+": 0.05, "-": 0.03},
    "**": {"*": 0.4},
    "&": {"|": 0.7, "^": 0.1},
    "|": {"&": 0.7, "^": 0.1},
    "^": {"|": 0.3, "&": 0.3},
    "<<": {">>": 0.7},
    ">>": {"<<": 0.7},
    "++": {"--": 1},
    "--": {"++": 1},
}
# Words that are taken for each other, alone or as a part of a name.
_OPPOSITES = (
    "true false, min max, any all, break continue, floor ceil, lower upper, left right, first last",
    "start end, start stop, startswith endswith, starts ends, keys values, append extend",
    "lstrip rstrip strip, find rfind, split rsplit, partition rpartition, ljust rjust, pop popleft",
    "encode decode, some every, push unshift, width height, prefix suffix",
)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_NUMBER = re.compile(r"(?<![\w.])-?\d{1,9}(?:\.\d{1,9})?(?![\w.])")
_MOST_QUOTED_NUMBERS = 6
_OPERATION = r"(binary|comparison|boolean)_operator|(binary|update|assignment)_expression"
_ASSIGNMENT = r"augmented_assignment.*|compound_assignment_expr|(assignment|inc|dec)_statement"
_ORDERED = {"-", "/", "//", "%", "**", "<<", ">>", "in", "not in"}


def _operator(node: Node, _: str) -> Rewrites:
    for token in (child for child in node.children if not child.is_named):
        others = OPERATORS.get(token.type)
        if others is None and (plain := OPERATORS.get(token.type.removesuffix("="))):
            others = {f"{other}=": odds for other, odds in plain.items()} | {"=": 0.3}
        for other, odds in (others or {}).items():
            # Outside Python `//` starts a comment, which can leave code that parses.
            if not other.startswith("//") or node.type.endswith(("operator", "assignment")):
                yield replaced(node, (token, other)), odds


def _number(node: Node, messages: str) -> Rewrites:
    written, before = text(node), text(node.prev_sibling)
    is_unsigned_part = before == "-" and node.parent and node.parent.child_count == 2
    if is_unsigned_part or not _NUMBER.fullmatch(written):
        return
    value = float(written) if "." in written else int(written)
    # Counting starts at 0 or 1, so a 2 was more often meant as a 1 than as a 3.
    for other, odds in ((value - 1, 0.7), (value + 1, 0.5), (0, 0.05), (1, 0.05)):
        if other > 0 or before not in ("+", "-"):  # nobody writes `+ 0` or `- -1`
            yield str(type(value)(round(other, 9))), odds * (0.4 if other < 0 else 1)
    quoted = list(dict.fromkeys(_NUMBER.findall(messages)))[:_MOST_QUOTED_NUMBERS]
    for other_written in quoted:  # the value that a test expected, if this is the one that it got
        yield other_written, (1 if written in quoted else 0.05) / len(quoted)


def _opposite(node: Node, _: str) -> Rewrites:
    groups = [group.split() for line in _OPPOSITES for group in line.split(",")]
    written = text(node)
    for word in _WORD.finditer(written):
        others = [o for group in groups if word[0].lower() in group for o in group]
        case = str.upper if word[0].isupper() else str.title if word[0].istitle() else str.lower
        for other in others:
            odds = 0.7 if word[0] == written else 0.1
            yield written[: word.start()] + case(other) + written[word.end() :], odds


def _unnegated(node: Node, _: str) -> Rewrites:
    if node.children[0].type in ("not", "!", "-", "~"):
        yield text(node.children[-1]), 1 if node.children[0].type in ("not", "!") else 0.3


def _negated(node: Node, _: str) -> Rewrites:
    condition = node.child_by_field_name("condition")
    if condition and condition.type == "parenthesized_expression":
        condition = operands(condition)[0]
    if condition and not re.match(r"binary|unary|let", condition.type):
        yield replaced(node, (condition, f"!{text(condition)}")), 0.6


def _one_operand(node: Node, _: str) -> Rewrites:
    operator, parts = text(node.child_by_field_name("operator")), operands(node)
    if operator in ("+", "-") and text(parts[-1]) == "1":
        yield text(parts[0]), 0.5
    elif operator in ("and", "or", "&&", "||"):
        yield from ((text(part), 0.05) for part in parts)


def _swapped_operands(node: Node, _: str) -> Rewrites:
    operator, parts = node.children[1].type, operands(node)
    if len(parts) == 2 and (operator in _ORDERED or operator == "+"):
        yield swapped(node, *parts), 0.15 if operator in ("-", "/") else 0.05


def _swapped_items(node: Node, _: str) -> Rewrites:
    parts = [part for part in operands(node) if not re.search("keyword|splat|spread", part.type)]
    usual = 0.4 if "argument" in node.type else 0.08
    for (i, one), (j, other) in combinations(enumerate(parts[:6]), 2):
        yield swapped(node, one, other), usual / (j - i) ** 2 / (len(parts) - 1) ** 0.5


SHARED = (
    Row("changing an operator", f"{_OPERATION}|{_ASSIGNMENT}", _operator),
    Row("changing a number", r"integer|float|number|\w*(int|float)\w*_literal|unary_\w+", _number),
    Row("using the opposite", r"\w*identifier|true|false|boolean_literal", _opposite),
    Row("using the opposite", r"(break|continue)_(statement|expression)", _opposite),
    Row("dropping a negation", r"(not|unary)_operator|unary_expression", _unnegated),
    Row("dropping an operand", _OPERATION, _one_operand),
    Row("swapping operands", _OPERATION, _swapped_operands),
    Row("swapping arguments", r"argument_list|arguments", _swapped_items),
    Row("swapping values", r"tuple|expression_list|pattern_list", _swapped_items),
)
# For the languages that write `!` and `&&`.
C_LIKE = EditTable(
    (*SHARED, Row("negating a condition", r"(if|while)_\w+|ternary_expression", _negated))
)
