"""The import that a name lacks: as the project writes it, or from the standard library."""

import ast
import re
from collections.abc import Iterator, Sequence

from fixit.core.trees import Tree
from fixit.languages.grammar import Files
from fixit.languages.mending import Mend, Site
from fixit.languages.python.grammar import PythonGrammar
from fixit.languages.python.mending.placing import Import, added
from fixit.languages.python.mending.source import (
    Source,
    bound_name,
    imported_from,
    mentioning,
    module_name,
    parsed,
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


def mends(site: Site, source: Source, name: str, uses: Sequence[ast.Name]) -> list[Mend]:
    """One for each object that the name may stand for."""
    reads = (n for n in source.nodes if isinstance(n, ast.Attribute) and n.value in uses)
    used = sorted({node.attr for node in reads if isinstance(node.ctx, ast.Load)})
    earlier = (parsed(c.path, c.before or b"") for c in site.authored if c.path == source.path)
    had = [each for old in earlier for each in _as_imported(site.tree, old, name)]
    own = [*_defining(site.tree, source, name), *_habits(site.tree, source, name)]
    found = had[:1] or _working(site, name, used, own, _installed(site.tree, source, name, used))
    # A plain word that is only passed along may as well be a variable that nobody set.
    is_sure = bool(had or used) or not name.islower() or _is_called(source, uses)
    return [
        Mend(
            f"`{name}` was not imported: `{each}`.",
            {source.path: [added(site.tree, source, each)]},
            is_sure,
        )
        for each in found
    ]


def _installed(tree: Tree, source: Source, name: str, used: Sequence[str]) -> list[Import]:
    """The modules that the file already draws on come first."""
    froms = (node for node in source.imports if isinstance(node, ast.ImportFrom))
    drawn_on = {imported_from(tree, source.path, node) for node in froms}
    members = [Import(m, name) for m in sorted(_LIBRARY, key=lambda m: m not in drawn_on)]
    return [Import("", name), *members] if used else members


def _is_called(source: Source, uses: Sequence[ast.Name]) -> bool:
    called = [node.func for node in source.nodes if isinstance(node, ast.Call)]
    called += (each for node in source.nodes for each in getattr(node, "decorator_list", ()))
    return not set(uses).isdisjoint(called)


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
