"""Tells a change in what tests expect from a change in how they are written.

A fix mode runs the whole command, and a hook can be any program. Either may record the code's
present answers in the tests, as inline snapshot tools do. A formatter changes no value.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from typing import TYPE_CHECKING

from fixit.core.trees import Change, Tree
from fixit.languages.inspector import serves_tests
from fixit.languages.parsing.syntax import first_line, text, walk
from fixit.languages.registry import language_of
from fixit.symbols.index import SymbolIndex, is_test

if TYPE_CHECKING:
    from tree_sitter import Node

# The types of syntax nodes, in any of the grammars.
_STRING = re.compile(r"(\w+_)?string(_literal)?")
_NUMBER = re.compile(r"integer|float|number|\w*(int|integer|float|point)_literal")
_CONSTANT = re.compile(r"true|false|none|null|nil|undefined|-|(char\w*|rune|null)_literal")
_CALL = re.compile(r"call(_expression)?|(macro|method)_invocation")
_IGNORED = re.compile(r"[(),;]|\w*comment|line_continuation|import_\w+|use_declaration")

_ASSERTING = re.compile("assert|expect|snapshot", re.I)
_DOCTEST = re.compile(r">>> .*?(?=\n\s*\n|\"{3}|'{3}|\Z)", re.S)
_DOCTEST_LAYOUT = re.compile(r"""(?m)^ *\.\.\. |[\s(),'"]""")


def changes_expectations(index: SymbolIndex, before: Tree, after: Tree, change: Change) -> bool:
    """Whether an edit to a file changes a doctest, an assertion, or a literal in test code."""
    old, new = map(_doctests, change.texts)
    if old != new:
        return True
    return _expected(index, before, change.path) != _expected(index, after, change.path)


def _doctests(source: str) -> list[str]:
    return [_DOCTEST_LAYOUT.sub("", example) for example in _DOCTEST.findall(source)]


def _expected(index: SymbolIndex, tree: Tree, path: str) -> list[object]:
    language = language_of(path)
    if not (language and language.edits):
        return []
    module = index.module(tree, path)
    if is_test(path) or serves_tests(path):
        tests = [module.whole]
    else:
        tests = [definition for definition in module.outline.definitions if definition.test]
    if not tests:
        return []
    lines = {line for test in tests for line in range(test.first_line, test.last_line + 1)}
    root = language.edits.parse(path, tree.read(path))
    return [_value(node) for node in _significant(root) if first_line(node) in lines]


def _significant(root: Node) -> Iterator[Node]:
    """Every literal, and every token of an assertion, in source order."""
    pending = [(root, False)]
    while pending:
        node, in_assertion = pending.pop()
        if _IGNORED.fullmatch(node.type) or _is_docstring(node):
            continue
        if _is_literal(node) or (in_assertion and not node.child_count):
            yield node
            continue
        if in_assertion and node.type == "tuple":  # these parentheses are not layout
            yield node
        in_assertion = in_assertion or _is_assertion(node)
        pending += ((child, in_assertion) for child in reversed(node.children))


def _is_docstring(node: Node) -> bool:
    return node.type == "expression_statement" and node.children[0].type == "string"


def _is_literal(node: Node) -> bool:
    if node.type == "property_identifier":  # a formatter may take the quotes off a key
        return bool(node.parent and node.parent.type == "pair")
    return any(kind.fullmatch(node.type) for kind in (_STRING, _NUMBER, _CONSTANT))


def _is_assertion(node: Node) -> bool:
    if _CALL.fullmatch(node.type):
        return any(_ASSERTING.search(text(part)) for part in node.children[:-1])
    return node.type == "assert_statement"


def _value(node: Node) -> object:
    """The same for all the spellings that a formatter chooses between."""
    if _STRING.fullmatch(node.type):
        content = "".join(text(part) for part in walk(node) if _is_content(part))
        content = re.sub(r"""\\(?=['"])|\r""", "", content)
        return re.sub(r"\\[xuU][0-9a-fA-F]+", lambda escape: escape[0].lower(), content)
    if _NUMBER.fullmatch(node.type):
        with suppress(InvalidOperation):
            return node.type, Decimal(text(node))
        return text(node).lower()
    return node.named_child_count if node.type == "tuple" else text(node)


def _is_content(part: Node) -> bool:
    """Some grammars put an escape inside a string's content, and others beside it."""
    if part.type == "escape_sequence":
        return not (part.parent and _is_content(part.parent))
    return part.type.endswith(("_content", "_fragment"))
