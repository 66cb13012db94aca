"""The many ways in which JavaScript and TypeScript define, import and export things."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, TypeAlias

from fixit.languages.grammar import Import, Kind, Name, Root
from fixit.languages.parsing.chains import NodeTypes, unpacked
from fixit.languages.parsing.syntax import first_line, last_line, part, text, walk
from fixit.languages.parsing.tree_grammar import Declared, Place, imported, value

if TYPE_CHECKING:
    from tree_sitter import Node

Found: TypeAlias = "Iterator[Declared | Import | Node]"

_LONG = 60  # lines; the functions inside a longer one are definitions of their own
_FUNCTION = re.compile(
    r"(generator_)?function(_expression|_declaration)?|arrow_function|method_definition"
)
_CLASS = re.compile(r"(abstract_)?class(_declaration)?|interface_declaration|(internal_)?module")
_CONTAINER = re.compile(
    r"(expression|if|try|for|for_in|labeled)_statement|(lexical|variable)_declaration"
    r"|statement_block|else_clause|(parenthesized|unary|sequence|await)_expression"
)
_CAST = re.compile(r"(parenthesized|as|satisfies)_expression")
_SUITE = re.compile(r"[fx]?describe|context|suite")
_HOOK = re.compile(r"(before|after)(Each|All)?|setup|suiteSetup")
_TEST_WORD = re.compile(rf"[fx]?it|x?test|specify|tape|{_SUITE.pattern}|{_HOOK.pattern}")
_DECLARES_TESTS = re.compile(r"^[ \t]*(describe|it|test)\b[\w.]*\(", re.MULTILINE)
_COMPUTED = re.compile(r"\$\{.*?\}+|%[a-zA-Z#$]|\$[\w.]+")
_IMPLICIT = {"constructor", "toString", "toJSON", "valueOf"}


def _required(node: Node) -> Name | None:
    """`require("x")` and `import("x")` start a chain in a module."""
    if node.type == "call_expression" and node.child(0).type in ("identifier", "import"):
        arguments = _arguments(node) if text(node.child(0)) in ("require", "import") else []
        if arguments and arguments[0].type == "string":
            return Root.MODULE, text(arguments[0])[1:-1]
    return None


NODE_TYPES = NodeTypes(
    names={"identifier", "type_identifier", "shorthand_property_identifier", "this", "super"},
    members={"member_expression": "property", "nested_type_identifier": "name"},
    wrappers=dict.fromkeys(
        (
            *("call_expression", "new_expression", "await_expression", "non_null_expression"),
            *("parenthesized_expression", "as_expression", "type_annotation", "generic_type"),
        ),
        "",
    ),
    bindings={
        *("variable_declarator", "assignment_expression", "for_in_statement"),
        *("required_parameter", "optional_parameter"),
    },
    blocks={"statement_block"},
    instances={"this", "super"},
    transparent={"Promise", "Readonly", "prototype", "call", "apply", "bind"},
    root=_required,
)


def declared(node: Node, place: Place) -> Found:
    name = text(part(node, "name", "key", "property")).strip("'\"").replace(".", " ")
    held = part(node, "value", "right")
    match node.type:
        case "import_statement" | "export_statement":
            yield from _module_statement(node, place)
        case "variable_declarator" if held and NODE_TYPES.chain(held)[0][0] == Root.MODULE:
            variables = unpacked(node.named_child(0), NODE_TYPES.chain(held)[0])
            yield from (imported(alias, target[1:], node) for alias, target in variables)
        case "variable_declarator" if not name.replace("$", "_").isidentifier():
            return
        case "variable_declarator" if held and held.type == "assignment_expression":
            yield from _shared(name, held, place)
        case "assignment_expression" if held:
            yield from _assignment(node, held, place)
        case "pair" if held and not place.owner:
            yield from _exported(name, held, place)
        case "variable_declarator" | "pair" | "field_definition" | "public_field_definition":
            yield from _defined(name, held or node, place)
        case "enum_declaration" | "type_alias_declaration" | "property_signature":
            yield Declared(name, Kind.VALUE, node)
        case "method_signature" | "abstract_method_signature":
            yield Declared(name, Kind.FUNCTION, node)
        case "return_statement" if node.named_child_count:
            yield from _exported("", node.named_child(0), place)
        case "call_expression":
            yield from _call(node, place)
        case kind if _FUNCTION.fullmatch(kind) or _CLASS.fullmatch(kind):
            yield from _defined(name, node, place)
        case kind if _CONTAINER.fullmatch(kind):
            yield node


def _defined(name: str, node: Node, place: Place) -> Iterator[Declared]:
    """What binding a value to a name defines. A function's variables are part of it."""
    node = _bare(node)
    function = node if _FUNCTION.fullmatch(node.type) else next(_functions_in(node), None)
    if _CLASS.fullmatch(node.type):
        is_namespace = node.type.endswith("module")
        yield Declared(name, Kind.CLASS, node, part(node, "body"), _bases(node), scope=is_namespace)
    elif function:
        inner = part(function, "body") if last_line(node) - first_line(node) > _LONG else None
        implicit = name.rpartition(".")[2] in _IMPLICIT
        yield Declared(name, Kind.FUNCTION, function, inner, implicit=implicit, scope=bool(inner))
    elif methods := next(filter(_has_methods, [node, *_arguments(node)]), None):
        yield Declared(name, Kind.CLASS, node, methods)
    elif not (place.owner and place.owner.kind is Kind.FUNCTION):
        yield value(name, node)


def _assignment(node: Node, held: Node, place: Place) -> Found:
    """`a = b = value` defines the last name, and makes the others stand for it."""
    target, _ = NODE_TYPES.chain(part(node, "left"))
    exported = next((target[n + 1 :] for n, word in enumerate(target) if word == "exports"), None)
    name = ".".join(n for n in (target if exported is None else exported) if n not in tuple(Root))
    if held.type == "assignment_expression":
        yield node
        held = part(held, "left") or held
    if exported is not None:
        yield from _exported(name, held, place)
    elif name and held.type not in ("identifier", "member_expression"):
        yield from _defined(name, held, place)


def _shared(name: str, assignment: Node, place: Place) -> Found:
    """`const app = module.exports = value`."""
    held = assignment
    while held.type == "assignment_expression":
        *_, alias = NODE_TYPES.chain(part(held, "left"))[0]
        yield imported("default" if alias == "exports" else alias, ["", name], assignment)
        held = held.named_children[-1]
    yield from _defined(name, held, place)


def _exported(name: str, node: Node, place: Place) -> Found:
    """With no name, the default export. The members of one that is an object are exports too."""
    node = _bare(node)
    target, _ = NODE_TYPES.chain(node)
    if node.type == "object" and not name:
        yield node
    elif target[0] != Root.UNKNOWN and not next(_functions_in(node), None):
        if not place.owner:
            module = target[1:] if target[0] == Root.MODULE else ("", *target)
            yield imported(name or "default", module, node)
    else:
        spelled = text(part(next(_functions_in(node), node), "name"))
        own = name or spelled or posixpath.basename(place.path).partition(".")[0]
        yield from _defined(own, node, place)
        if not (name or place.owner):
            yield imported("default", ["", own], node)


def _module_statement(node: Node, place: Place) -> Found:
    source = text(part(node, "source"))[1:-1]
    held = part(node, "declaration", "value")
    if held and any(child.type == "default" for child in node.children):
        yield from _exported("", held, place)
    elif held:
        yield node
    elif source and node.type == "export_statement" and node.named_child_count == 1:
        yield imported(None, [source], node)
    for item in () if held else walk(node):
        first = text(item.named_child(0)) if item.named_child_count else ""
        if item.type.endswith("_specifier"):
            yield imported(text(part(item, "alias")) or first, [source, first], node)
        elif item.type.startswith("namespace_"):
            yield imported(first, [source], node)
        elif item.type == "import_clause" and item.child(0).type == "identifier":
            yield imported(first, [source, "default"], node)


def _call(node: Node, place: Place) -> Found:
    """A suite, a test or a hook; a wrapper around a module; or something given a callback."""
    callee, arguments = NODE_TYPES.chain(node.child(0))[0], _arguments(node)
    functions = list(_functions_in(node))
    body = part(functions[-1], "body") if functions else None
    word = next(filter(_TEST_WORD.fullmatch, callee[::-1]), "")
    if word in callee[:2] and arguments and (body or arguments[1:]):
        yield _test_block(word, node, body)
    elif callee in ((Root.UNKNOWN,), ("define",)) or _DECLARES_TESTS.search(text(body)):
        yield from filter(None, (part(function, "body") for function in functions[::-1]))
    elif arguments and not (place.owner and place.owner.kind is Kind.FUNCTION):
        named = [n for n in NODE_TYPES.chain(arguments[0])[0] if n != Root.UNKNOWN]
        titled = [_title(argument) for argument in arguments if argument.type == "string"]
        name = ".".join([*named, *titled[:1]]) or f"{callee[-1]}()"
        yield from (d for d in _defined(name, node, place) if d.kind is not Kind.VALUE)


def _test_block(word: str, call: Node, body: Node | None) -> Declared:
    """Titles are in quotes, so that a suite does not hide the function that it is named after."""
    if _HOOK.fullmatch(word):
        return Declared(word, Kind.FUNCTION, call, implicit=not word.startswith("after"))
    name = f'"{_title(_arguments(call)[0])}"'
    if _SUITE.fullmatch(word):
        return Declared(name, Kind.CLASS, call, body, test=True, scope=True)
    return Declared(name, Kind.FUNCTION, call, test=True)


def _title(node: Node) -> str:
    """With a star for whatever is computed, and no dot, which would split the name."""
    spelled = text(node)
    if node.type == "binary_expression":
        spelled = f"""'*{"*".join(text(n)[1:-1] for n in walk(node) if n.type == "string")}*'"""
    elif node.type not in ("string", "template_string"):
        return "*"
    title = _COMPUTED.sub("*", re.sub(r"\\(\W)", r"\1", spelled[1:-1]))
    return " ".join(title.replace(".", " ").replace("::", " ").split())


def _functions_in(node: Node) -> Iterator[Node]:
    """The functions that a call runs at once, or is given."""
    if node.type in ("call_expression", "new_expression"):
        callee = _bare(node.named_child(0))
        callee = _bare(part(callee, "object") or callee)
        parts = (callee, *map(_bare, _arguments(node)))
        yield from (each for each in parts if _FUNCTION.fullmatch(each.type))


def _arguments(call: Node) -> list[Node]:
    listed = part(call, "arguments")
    return [node for node in listed.named_children if not node.is_extra] if listed else []


def _has_methods(node: Node) -> bool:
    values = (part(item, "value") or item for item in node.named_children if node.type == "object")
    return any(_FUNCTION.fullmatch(held.type) for held in values)


def _bases(cls: Node) -> tuple[Name, ...]:
    clauses = [c for c in cls.named_children if c.type in ("class_heritage", "extends_type_clause")]
    items = (item for clause in clauses for item in clause.named_children)
    bases = (base for i in items for base in (i.named_children if "clause" in i.type else [i]))
    return tuple(NODE_TYPES.chain(base)[0] for base in bases)


def _bare(node: Node) -> Node:
    while _CAST.fullmatch(node.type) and node.named_child_count:
        node = node.named_child(0)
    return node
