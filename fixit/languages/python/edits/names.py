"""The wrong variable or attribute: which other names could stand where one does."""

from __future__ import annotations

import re
from collections import Counter
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from fixit.languages.edits.table import Rewrites, enclosing
from fixit.languages.parsing.syntax import text, walk

if TYPE_CHECKING:
    from tree_sitter import Node

FUNCTION = re.compile("function_definition")
_CLASS = re.compile("class_definition|module")
_PATTERNS = re.compile(r"\w*parameters|\w*pattern(_list|_target)?|typed_parameter")
_BINDS = re.compile(r"assignment|for_statement|for_in_clause|named_expression|\w*default_parameter")
_UNREAD_ODDS = 10  # of a name that nothing reads, against one in use
_MOST_OTHERS = 12


class _Scope(NamedTuple):
    bound: dict[str, int]  # each local name, with the byte from which it has a value
    reads: Counter[str]


def other_variable(node: Node, _: str) -> Rewrites:
    function, name = enclosing(node, FUNCTION), text(node)
    if not (function and is_read(node)) or name in ("self", "cls"):
        return ()
    scope, outer = _scope(function), function.parent and enclosing(function.parent, FUNCTION)
    bound = (_scope(outer).bound if outer else {}) | scope.bound
    if name not in bound:
        return ()
    others = [o for o, since in bound.items() if since <= node.start_byte]
    odds = {
        other: _likeness(name, other) * (1 if scope.reads[other] else _UNREAD_ODDS)
        for other in others
        if other not in (name, "self", "cls", "_")
    }
    # If this is the only use of the name, the author would have had no reason to bind it.
    return _shared_out(odds, 0.5 if scope.reads[name] > 1 else 0.05)


def other_attribute(node: Node, _: str) -> Rewrites:
    """Among those that the same class uses on the same object, and that are called or not alike."""
    owner, name = text(node.child_by_field_name("object")), text(node.children[-1])
    used = _attributes(enclosing(node, _CLASS) or node).get((owner, _is_called(node)), ())
    odds = {f"{owner}.{other}": _likeness(name, other) for other in used if other != name}
    return _shared_out(odds, 0.05 if _is_called(node) else 0.15)


def is_read(name: Node) -> bool:
    parent = name.parent
    if parent is None or _is_bound(name):
        return False
    labels = parent.child_by_field_name("attribute"), parent.child_by_field_name("name")
    return name not in labels


def _is_bound(name: Node) -> bool:
    parent = name.parent
    if parent and _BINDS.fullmatch(parent.type):
        return name == parent.children[parent.children[0].type in ("for", "async")]
    return bool(parent and _PATTERNS.fullmatch(parent.type))


def _is_called(node: Node) -> bool:
    return bool(node.parent and node.parent.type == "call")


@lru_cache(maxsize=32)
def _scope(function: Node) -> _Scope:
    names = [node for node in walk(function) if node.type == "identifier"]
    bound = {text(name): _bound_from(name) for name in reversed(names) if _is_bound(name)}
    return _Scope(bound, Counter(text(name) for name in names if is_read(name)))


def _bound_from(name: Node) -> int:
    binder = enclosing(name, _BINDS)
    if binder and binder.type == "for_in_clause" and binder.parent:
        return binder.parent.start_byte  # a comprehension uses its variable first
    return binder.end_byte if binder and binder.type == "assignment" else name.end_byte


@lru_cache(maxsize=32)
def _attributes(scope: Node) -> dict[tuple[str, bool], dict[str, None]]:
    found: dict[tuple[str, bool], dict[str, None]] = {}
    for node in walk(scope):
        if node.type == "attribute":
            use = text(node.child_by_field_name("object")), _is_called(node)
            found.setdefault(use, {})[text(node.children[-1])] = None
    return found


def _likeness(name: str, other: str) -> float:
    from rapidfuzz.fuzz import ratio

    return 1 + 4 * (ratio(name, other) / 100) ** 2


def _shared_out(odds: dict[str, float], total: float) -> Rewrites:
    """More names to choose from make each less likely, though not in proportion."""
    best = sorted(odds, key=lambda other: -odds[other])[:_MOST_OTHERS]
    return [(other, total * odds[other] / (1 + len(odds))) for other in best]
