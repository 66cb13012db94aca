"""Go's source: its declarations, its packages, and the conventions of `go test`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from fixit.core.checks import CheckId
from fixit.languages.folders import folder_of
from fixit.languages.go.modules import Modules
from fixit.languages.grammar import Definition, Files, Import, Kind, Name
from fixit.languages.parsing.chains import NodeTypes
from fixit.languages.parsing.syntax import text
from fixit.languages.parsing.tree_grammar import Declared, Place, TreeGrammar, imported, value

if TYPE_CHECKING:
    from tree_sitter import Node

_PACKAGE_NAME = re.compile(r"(?:go-)?([^/]+?)(?:[.-]go)?(?:[./]v\d+)?$")
# The standard library calls these through its interfaces.
_IMPLICIT = re.compile(r"String|Error|Less|Read|Write|Scan|ServeHTTP|(Unm|M)arshal[A-Z]\w+")
_DECLARATION = re.compile(r"^(?:func |type |var |const |\t| +)(\w+(?:, \w+)*)", re.MULTILINE)
_GROUP = re.compile(r"(import|type|var|const)_declaration|(import|var)_spec_list")


class GoGrammar(TreeGrammar):
    NODE_TYPES = NodeTypes(
        names={"identifier", "type_identifier", "package_identifier"},
        members={"selector_expression": "field", "qualified_type": "name"},
        wrappers={
            **dict.fromkeys(("call_expression", "unary_expression", "pointer_type"), ""),
            **dict.fromkeys(("composite_literal", "generic_type", "expression_list"), ""),
            "parenthesized_expression": "",
            "type_assertion_expression": "type",
        },
        bindings={"short_var_declaration", "var_spec", "parameter_declaration", "range_clause"},
        blocks={"block", "statement_list"},
        instances=(),
    )
    DEFINES = r"^(func (\(.*?\) *)?|(type|var|const) +(\w+, )*|\s+(\w+, )*)NAME\b(?![.:]|\(.*\)$)"
    TEST_FILE = re.compile(r"_test\.go$|(^|/)testdata/")

    def declared(self, node: Node, place: Place) -> Iterator[Declared | Import | Node]:
        name = text(node.child_by_field_name("name"))
        match node.type:
            case "package_clause":
                yield imported(None, ["."], node)
            case "import_spec":
                path = text(node.child_by_field_name("path"))[1:-1]
                usual = _PACKAGE_NAME.search(path)
                alias = name or (usual[1] if usual else path)
                yield imported(None if alias == "." else alias, [path], node)
            case "function_declaration" | "method_elem":
                yield Declared(name, Kind.FUNCTION, node, implicit=name == "TestMain")
            case "method_declaration":
                yield self._method(name, node)
            case "type_spec" | "type_alias":
                yield self._type(name, node)
            case "var_spec" | "const_spec" | "field_declaration":
                names = (text(n) for n in node.children_by_field_name("name") if n.is_named)
                yield from (value(name, node) for name in names if name != "_")
            case kind if _GROUP.fullmatch(kind):
                yield node

    def modules(self, name: Name, importer: str, files: Files) -> Iterator[tuple[str, Name]]:
        here = folder_of(importer)
        folder = here if name[0] == "." else _modules(files).locate(name[0])
        if folder is None:
            return
        paths = [p for p in _package(folder, files) if folder == here or not self.is_test(p)]
        if not name[1:]:
            yield from ((path, ()) for path in paths[:1])
        else:
            yield from ((p, name[1:]) for p in paths if name[1] in _declared(files.text(p)))

    def member_files(self, cls: Definition, files: Files) -> list[str]:
        method = rf"^func \(\w* ?\*?{re.escape(cls.name)}\b"
        return files.holding(cls.name, method, _package(folder_of(cls.path), files))

    def test_named(self, check: CheckId, files: Files) -> tuple[str, Name] | None:
        folder, _, test = check.partition("::")
        # A method of a suite runs as a subtest of the function that starts the suite.
        function, method, *_ = [*re.split(r"[/ \[]", test), ""]
        sought = re.compile(rf"^func \(\w+ \*?(\w+)\) {re.escape(method)}\(", re.MULTILINE)
        for path in filter(self.is_test, _package(folder or ".", files)):
            if f"func {function}(" in files.text(path):
                suite = sought.search(files.text(path)) if method.startswith("Test") else None
                return path, (suite[1], method) if suite else (function,)
        return None

    def _method(self, name: str, node: Node) -> Declared:
        receiver = re.search(r"(\w+)\s*(\[.*\])?\s*\)", text(node.child_by_field_name("receiver")))
        full = f"{receiver[1]}.{name}" if receiver else name
        implicit = bool(_IMPLICIT.fullmatch(name)) or name in ("SetupTest", "SetupSuite")
        return Declared(full, Kind.FUNCTION, node, implicit=implicit)

    def _type(self, name: str, node: Node) -> Declared:
        shape = node.child_by_field_name("type") or node
        members = shape.named_child(0) if shape.type == "struct_type" else shape
        embedded = [
            field.child_by_field_name("type") or field.named_child(0)
            for field in (members.named_children if members else [])
            if field.type in ("field_declaration", "type_elem")
            and not field.child_by_field_name("name")
        ]
        bases = tuple(self.NODE_TYPES.chain(base)[0] for base in embedded)
        return Declared(name, Kind.CLASS, node, members, bases)


@lru_cache(maxsize=1024)
def _declared(source: str) -> frozenset[str]:
    """The names that a file may give to its package, without parsing it."""
    return frozenset(name for names in _DECLARATION.findall(source) for name in names.split(", "))


@lru_cache(maxsize=64)
def _package(folder: str, files: Files) -> list[str]:
    return [path for path in files.of_kind(".go") if folder_of(path) == folder]


@lru_cache(maxsize=8)
def _modules(files: Files) -> Modules:
    return Modules(files.tree)
