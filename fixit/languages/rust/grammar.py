"""Rust's source: its items, the code inside its macros, and the conventions of `cargo test`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from fixit.core.checks import CheckId
from fixit.languages.grammar import Definition, Files, Import, Kind, Name
from fixit.languages.parsing import syntax
from fixit.languages.parsing.chains import NodeTypes
from fixit.languages.parsing.syntax import part, text
from fixit.languages.parsing.tree_grammar import Declared, Place, TreeGrammar, imported
from fixit.languages.rust import crates

if TYPE_CHECKING:
    from tree_sitter import Node

_TEST = re.compile(r"#\[(cfg\((all\()?test\b|(\w+::)*(\w*test\w*|quickcheck)\b)")
_ITEMS = re.compile(r"\b(fn|impl|mod|struct)\b")
_TOKEN_HOLDERS = ("macro_invocation", "macro_rule", "attribute")
_PASSING = {"unwrap", "expect", "clone", "as_ref", "as_mut", "borrow", "borrow_mut", "map_err"}


def _tokens(node: Node) -> Node | None:
    """The parser leaves a macro's arguments as tokens. Most are a tuple, an array or a block."""
    if node.type != "token_tree" or not (node.parent and node.parent.type in _TOKEN_HOLDERS):
        return None
    return _reparsed(re.sub(r"\$(?=\w)|(?<=\w)!(?=\()", "", text(node)) + ";", node)


def _reparsed(code: str, node: Node) -> Node:
    """On the lines where the node stands."""
    return syntax.parse("macro.rs", "\n" * node.start_point[0] + code)


class RustGrammar(TreeGrammar):
    NODE_TYPES = NodeTypes(
        names={"identifier", "type_identifier", "primitive_type", "self", "super", "crate"},
        members={
            **dict.fromkeys(("scoped_identifier", "scoped_type_identifier"), "name"),
            "field_expression": "field",
        },
        wrappers={
            **dict.fromkeys(("call_expression", "try_expression", "await_expression"), ""),
            **dict.fromkeys(("generic_function", "generic_type", "struct_expression"), ""),
            **dict.fromkeys(("generic_type_with_turbofish", "parenthesized_expression"), ""),
            **dict.fromkeys(("abstract_type", "dynamic_type"), "trait"),
            "reference_expression": "value",
            "reference_type": "type",
        },
        bindings={"let_declaration", "let_condition", "parameter", "const_item", "static_item"},
        blocks={"block"},
        instances={"self", "Self"},
        transparent={"Result", "Option", "Box", "Rc", "Arc", "RefCell", *_PASSING},
        hidden=_tokens,
    )
    DEFINES = r"\b(fn|struct|enum|trait|type|const|static|mod|macro_rules!) +(mut )?NAME\b|\bNAME: "
    TEST_FILE = re.compile(r"(^|/)(tests|benches)/.*\.rs$|(^|[/_])tests?\.rs$")

    modules = staticmethod(crates.modules)

    def declared(self, node: Node, place: Place) -> Iterator[Declared | Import | Node]:
        name, body = text(node.child_by_field_name("name")), node.child_by_field_name("body")
        test = bool(_TEST.search(place.attributes))
        match node.type:
            case "function_item" | "function_signature_item" | "macro_definition":
                traits = place.owner.bases if place.owner else ()
                debug = any(trait[-1] == "Debug" for trait in traits)
                yield Declared(
                    name, Kind.FUNCTION, node, implicit=bool(traits), describes=debug, test=test
                )
            case "struct_item" | "union_item" | "trait_item":
                yield Declared(name, Kind.CLASS, node, body, test=test)
            case "enum_item" | "type_item":
                aliased = node.children_by_field_name("type")
                yield Declared(name, Kind.CLASS, node, bases=self._names(aliased), test=test)
            case "mod_item" if body:
                yield Declared(name, Kind.CLASS, node, body, test=test, scope=True)
            case "impl_item":
                traits = self._names(node.children_by_field_name("trait"))
                subject = self.NODE_TYPES.chain(node.child_by_field_name("type"))[0][-1]
                yield Declared(subject, Kind.CLASS, node, body, traits, test=test)
            case "const_item" | "static_item" | "field_declaration":
                yield Declared(name, Kind.VALUE, node, test=test)
            case "expression_statement":
                yield node
            case "macro_invocation":
                yield _made_by_macro(node, test)

    def imports(self, path: str, root: Node) -> Iterator[Import]:
        for match in syntax.matches(path, "(use_declaration argument: (_) @used)", root):
            for alias, name in _used(match["used"]):
                yield imported(alias, name, match["used"])
        yield imported(None, ["self"], root)  # its child modules, and the crates

    def member_files(self, cls: Definition, files: Files) -> list[str]:
        block = rf"^(impl\b.*|(pub\S* )?(struct|enum|trait)) &?{re.escape(cls.name)}\b"
        return files.holding(cls.name, block, crates.beside(cls.path, files))

    def test_named(self, check: CheckId, files: Files) -> tuple[str, Name] | None:
        path, *name = re.split(r"[ \[]", re.sub(r"<.*>", "", check))[0].split("::")
        if not (path.endswith(".rs") and path in files):
            return None
        if name[:1] == ["doc"] and not crates.child(path, "doc", files):
            return path, tuple(n for n in name[1:] if n not in re.split("[/.]", path)[:-1])
        return crates.descend(path, tuple(name), files)[-1]

    def _names(self, nodes: list[Node]) -> tuple[Name, ...]:
        return tuple(self.NODE_TYPES.chain(node)[0] for node in nodes)


def _made_by_macro(node: Node, test: bool) -> Declared | Node:
    """The items in its arguments, or else one thing named by the first: often a test."""
    tokens = node.named_children[-1]
    code = text(tokens)[1:-1]
    if _ITEMS.search(re.sub(r'".*"|//.*', "", code)) or "static ref " in code:
        return _reparsed(code.replace("static ref ", "static "), tokens)
    first = next((text(n) for n in tokens.named_children if n.type == "identifier"), "")
    return Declared(first, Kind.FUNCTION if first.islower() else Kind.VALUE, node, test=test)


def _used(tree: Node) -> Iterator[tuple[str | None, Name]]:
    """The names that a `use` binds, and the path of each."""
    pending: list[tuple[Node, Name]] = [(tree, ())]
    while pending:
        node, prefix = pending.pop()
        path = (*prefix, *re.findall(r"[\w#]+", text(part(node, "path"))))
        if node.type in ("scoped_use_list", "use_list"):
            listed = part(node, "list") or node
            pending += [(item, path) for item in listed.named_children if not item.is_extra]
            continue
        if node.type != "use_as_clause":
            path = (*prefix, *re.findall(r"[\w#]+", text(node)))
        path = path[:-1] if path[1:] and path[-1] == "self" else path
        if path:
            alias = text(part(node, "alias")) or path[-1]
            yield None if node.type == "use_wildcard" else alias, path
