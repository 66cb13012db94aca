"""Java's source: its classes, its packages, and the conventions of JUnit and TestNG."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from fixit.core.checks import CheckId
from fixit.languages.grammar import Files, Import, Kind, Name
from fixit.languages.parsing import syntax
from fixit.languages.parsing.chains import NodeTypes
from fixit.languages.parsing.syntax import text
from fixit.languages.parsing.tree_grammar import Declared, Place, TreeGrammar, imported, value

if TYPE_CHECKING:
    from tree_sitter import Node

_CLASS = re.compile(r"(class|interface|enum|record|annotation_type)_declaration")
_SUPERTYPES = ("superclass", "super_interfaces", "extends_interfaces")
_SET_UP = re.compile(r"@(\w+\.)*(Before(Each|All|Class|Method)?|Parameters)\b")
_IMPLICIT = {"equals", "hashCode", "toString", "compareTo", "iterator", "close", "setUp"}


def _argument_source(node: Node) -> Node | None:
    """`@MethodSource("cases")` names a method, so the string is read as a call."""
    if node.type != "annotation" or not re.match(r"@(\w+\.)*MethodSource\b", text(node)):
        return None
    calls = "".join(f"{name}();" for name in re.findall(r'"(\w+)"', text(node)))
    return syntax.parse("sources.java", "\n" * node.start_point[0] + calls)


class JavaGrammar(TreeGrammar):
    NODE_TYPES = NodeTypes(
        names={"identifier", "type_identifier", "this", "super"},
        members={
            **dict.fromkeys(("scoped_identifier", "scoped_type_identifier"), ""),
            "method_reference": "",
            "method_invocation": "name",
            "field_access": "field",
        },
        wrappers={
            **dict.fromkeys(("object_creation_expression", "cast_expression"), "type"),
            **dict.fromkeys(("generic_type", "parenthesized_expression"), ""),
        },
        bindings={
            *("local_variable_declaration", "formal_parameter", "enhanced_for_statement"),
            *("resource", "assignment_expression", "field_declaration"),
        },
        blocks={"block", "constructor_body"},
        instances={"this", "super"},
        hidden=_argument_source,
    )
    DEFINES = r"^\s*NAME\s*([,({]|;?$)|(?<!\breturn)(?<!\bnew)(?<=[\w>\]])\s+NAME\b(?!\.)"
    TEST_FILE = re.compile(
        r"^(?!.*src/main/).*((^|/)(tests?|src/(\w+Test|test\w+|it))/|(Tests?|IT)\.(java|kt)$)"
    )

    def declared(self, node: Node, place: Place) -> Iterator[Declared | Import | Node]:
        name = text(node.child_by_field_name("name"))
        match node.type:
            case "import_declaration" | "package_declaration":
                yield _import(node)
            case "method_declaration":
                implicit = name in _IMPLICIT or bool(_SET_UP.search(text(node.child(0))))
                yield Declared(
                    name, Kind.FUNCTION, node, implicit=implicit, describes=name == "toString"
                )
            case "constructor_declaration" | "compact_constructor_declaration":
                yield Declared("<init>", Kind.FUNCTION, node, implicit=True)
            case "static_initializer":
                yield Declared("<clinit>", Kind.FUNCTION, node, implicit=True)
            case "field_declaration" | "constant_declaration":
                for declarator in node.children_by_field_name("declarator"):
                    yield value(text(declarator.child_by_field_name("name")), node)
            case "enum_constant" if not node.child_by_field_name("body"):
                yield value(name, node)
            case "enum_body_declarations":
                yield node
            case kind if kind == "enum_constant" or _CLASS.fullmatch(kind):
                body = node.child_by_field_name("body")
                yield Declared(name, Kind.CLASS, node, body, tuple(self._bases(node)), scope=True)

    def imports(self, path: str, root: Node) -> Iterator[Import]:
        yield imported(None, [""], root)  # a name may be given in full

    def modules(self, name: Name, importer: str, files: Files) -> Iterator[tuple[str, Name]]:
        name = tuple(filter(None, name))
        depth = next((n for n, part in enumerate(name) if part[0].isupper()), None)
        if depth is not None:
            tail = "/".join(name[: depth + 1]) + ".java"
            for path in sorted(files.ending_with(tail), key=lambda p: -_shared(p, importer))[:1]:
                yield path, name[depth:]

    def test_named(self, check: CheckId, files: Files) -> tuple[str, Name] | None:
        cls, _, test = check.partition("::")
        method = re.findall(r"^[\w$]+", test)
        return next(self.modules((*re.split(r"[.$]", cls), *method), "", files), None)

    def _bases(self, cls: Node) -> Iterator[Name]:
        for clause in (child for child in cls.named_children if child.type in _SUPERTYPES):
            for item in clause.named_children:
                bases = item.named_children if item.type == "type_list" else [item]
                yield from (self.NODE_TYPES.chain(base)[0] for base in bases)


def _import(node: Node) -> Import:
    """A file sees all of its own package, as if through a star."""
    named = (child for child in node.named_children if child.type.endswith("identifier"))
    parts = re.findall(r"[\w$]+", text(next(named, None))) or [""]
    is_star = node.type == "package_declaration" or "*" in text(node)
    return imported(None if is_star else parts[-1], parts, node)


def _shared(path: str, other: str) -> int:
    """Several modules may have a class of one name."""
    return len({*enumerate(path.split("/"))} & {*enumerate(other.split("/"))})
