"""The import that a name lacks: as the project writes it, or from the standard library."""

import ast
import re
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import dropwhile, takewhile
from typing import NamedTuple

from fixit.core.trees import Tree
from fixit.languages.grammar import Files
from fixit.languages.mending import Edit, Mend, Site
from fixit.languages.python.grammar import PythonGrammar
from fixit.languages.python.mending.source import (
    Source,
    bound_name,
    imported_from,
    mentioning,
    module_name,
    package_of,
    parsed,
    spelt_from,
)

_LIBRARY = (
    *("abc", "base64", "bisect", "collections", "collections.abc", "contextlib", "copy"),
    *("dataclasses", "datetime", "decimal", "enum", "fractions", "functools", "hashlib", "heapq"),
    *("http", "inspect", "io", "itertools", "json", "math", "numbers", "operator", "os"),
    *("os.path", "pathlib", "pprint", "random", "re", "shutil", "statistics", "string"),
    *("subprocess", "tempfile", "textwrap", "threading", "time", "types", "typing"),
    *("unittest", "unittest.mock", "urllib.parse", "uuid", "warnings", "weakref", "zoneinfo"),
)
_ASIDE = re.compile(r"(^|/)(docs?|examples?|benchmarks?|scripts)/|^setup\.py$")
_MARK = "binding:"
# Prints each statement that works, with a number for the object that it binds.
_TRY = """
import contextlib, sys
kept = []
for number, (statement, must_be_public) in enumerate({statements!r}):
    with contextlib.suppress(BaseException):
        scope = {{}}
        exec(statement, scope)
        value, home = scope[{name!r}], sys.modules[statement.split()[1]]
        public = getattr(home, "__all__", [{name!r}] if type(value) is not type(sys) else [])
        if (not must_be_public or {name!r} in public) and all(hasattr(value, a) for a in {used!r}):
            kept.append(value)
            print("\\n{mark}", number, id(value))
"""


class Import(NamedTuple):
    module: str  # none for a plain `import`
    alias: str  # such as `numpy as np`

    def __str__(self) -> str:
        return f"from {self.module} import {self.alias}" if self.module else f"import {self.alias}"


def mends(site: Site, source: Source, name: str, uses: Sequence[ast.Name]) -> list[Mend]:
    """One for each object that the name may stand for."""
    reads = (n for n in source.nodes if isinstance(n, ast.Attribute) and n.value in uses)
    used = sorted({node.attr for node in reads if isinstance(node.ctx, ast.Load)})
    earlier = (parsed(c.path, c.before or b"") for c in site.authored if c.path == source.path)
    had = [each for old in earlier for each in _as_imported(site.tree, old, name)]
    own = [*_defining(site.tree, source, name), *_habits(site.tree, source, name)]
    library = [Import(module, name) for module in _LIBRARY]
    library += [Import("", name)] if name in sys.stdlib_module_names else []
    found = had[:1] or _working(site, name, used, own, library)
    return [
        Mend(
            f"`{name}` was not imported: `{each}`.", {source.path: [added(site.tree, source, each)]}
        )
        for each in found
    ]


def _working(
    site: Site, name: str, used: list[str], own: list[Import], library: list[Import]
) -> list[Import]:
    """The project's own modules may not load while this file is broken, so they need not."""
    choices = [*dict.fromkeys([*own, *library])]
    statements = [(str(each), each not in own and bool(each.module)) for each in choices]
    printed = site.probe(_TRY.format(statements=statements, name=name, used=used, mark=_MARK))
    rows = (line.split()[1:] for line in printed.splitlines() if line.startswith(_MARK))
    objects = {choices[int(number)]: identity for number, identity in rows}
    distinct: dict[str, Import] = {}
    for each in choices:
        if each in objects or (each in own and each.alias == name and _is_ours(site.tree, each)):
            distinct.setdefault(objects.get(each, "not loaded"), each)
    return list(distinct.values())


def _is_ours(tree: Tree, statement: Import) -> bool:
    return any(PythonGrammar().modules((statement.module or statement.alias,), "", Files(tree)))


def _defining(tree: Tree, source: Source, name: str) -> Iterator[Import]:
    homes = [other.path for other in _others(tree, source, name) if name in other.defined]
    yield from (Import(module_name(tree, path), name) for path in homes)
    for path in (
        *Files(tree).ending_with(f"{name}.py"),
        *Files(tree).ending_with(f"{name}/__init__.py"),
    ):
        package = module_name(tree, path).rpartition(".")[0]
        if path != source.path and _may_use(source, path):
            yield Import(package, name)


def _habits(tree: Tree, source: Source, name: str) -> Iterator[Import]:
    return (
        each for other in _others(tree, source, name) for each in _as_imported(tree, other, name)
    )


def _others(tree: Tree, source: Source, name: str) -> Iterator[Source]:
    others = (other for other in mentioning(tree, name) if other.path != source.path)
    return (other for other in others if _may_use(source, other.path))


def _may_use(source: Source, path: str) -> bool:
    is_test = PythonGrammar().is_test
    return is_test(source.path) or not (is_test(path) or _ASIDE.search(path))


def _as_imported(tree: Tree, source: Source, name: str) -> Iterator[Import]:
    for node in source.imports:
        module = imported_from(tree, source.path, node) if isinstance(node, ast.ImportFrom) else ""
        yield from (Import(module, ast.unparse(a)) for a in node.names if bound_name(a) == name)


def file_of(tree: Tree, source: Source, node: ast.ImportFrom) -> str | None:
    spelt = "." * node.level + (node.module or "")
    return next(
        (path for path, _ in PythonGrammar().modules((spelt,), source.path, Files(tree))), None
    )


def added(tree: Tree, source: Source, new: Import) -> Edit:
    """Into a statement for the same module, or else in order among those of its kind."""
    top = [node for node in source.module.body if isinstance(node, ast.Import | ast.ImportFrom)]
    froms = [node for node in top if isinstance(node, ast.ImportFrom)]
    for node in froms:
        if imported_from(tree, source.path, node) == new.module and node.names[0].name != "*":
            return _joined(source, node, new.alias)
    is_relative = any(node.level for node in froms)
    spelt = new._replace(
        module=new.module and spelt_from(tree, source.path, new.module, is_relative)
    )
    package = package_of(tree, source.path).partition(".")[0]
    run = [*takewhile(top.__contains__, dropwhile(lambda n: n not in top, source.module.body))]
    key = partial(_order, package)
    before = [node for node in run if key(ast.unparse(node)) < key(str(spelt))]
    line = (before[-1].end_lineno or 0) + 1 if before else _first_line(source)
    if run and not (before and key(ast.unparse(before[-1]))[0] == key(str(spelt))[0]):
        line = next((node.lineno for node in run if node.lineno >= line), line)
    gap = "" if run else source.newline
    return (
        source.line_start(line),
        source.line_start(line),
        f"{spelt}{source.newline}{gap}".encode(),
    )


def _joined(source: Source, node: ast.ImportFrom, alias: str) -> Edit:
    def order(name: str) -> tuple[bool, bool, str]:
        return not name.isupper(), not name[0].isupper(), name.lower()

    is_column = node.names[0].lineno != node.lineno
    gap = source.newline + " " * node.names[0].col_offset if is_column else " "
    if later := next((a for a in node.names if order(a.name) > order(alias)), None):
        return source.span(later)[0], source.span(later)[0], f"{alias},{gap}".encode()
    end = source.span(node.names[-1])[1]
    return end, end, f",{gap}{alias}".encode()


def _order(package: str, statement: str) -> tuple[int, bool, str]:
    """As isort has them: the future, the standard library, other packages, and the project."""
    keyword, module = statement.split()[:2]
    top = module.partition(".")[0]
    kinds = (
        top == "__future__",
        top in sys.stdlib_module_names,
        top not in (package, ""),
        top,
        True,
    )
    return [*map(bool, kinds)].index(True), keyword == "from", module.lower()


def _first_line(source: Source) -> int:
    """Of the code, after any docstring."""
    statement = source.module.body[ast.get_docstring(source.module) is not None]
    return min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))
