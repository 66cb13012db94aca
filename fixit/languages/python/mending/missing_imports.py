"""The import that a name lacks: as the project writes it, or from the standard library."""

import ast
import re
from collections.abc import Iterator, Sequence

from fixit.core.trees import Tree
from fixit.languages.grammar import Files
from fixit.languages.mending import Mend, Site
from fixit.languages.python.conventions import is_test
from fixit.languages.python.mending.module_names import (
    files_of,
    imported_from,
    loaded_file,
    module_name,
)
from fixit.languages.python.mending.placing import Import, added
from fixit.languages.python.mending.source import (
    Source,
    bound_name,
    earlier_versions,
    mentioning,
    read,
)

_LIBRARY = (
    *("abc", "base64", "bisect", "collections", "collections.abc", "contextlib", "copy"),
    *("dataclasses", "datetime", "decimal", "enum", "fractions", "functools", "hashlib", "heapq"),
    *("http", "inspect", "io", "itertools", "json", "math", "numbers", "operator", "os"),
    *("os.path", "pathlib", "pprint", "random", "re", "shutil", "statistics", "string"),
    *("subprocess", "tempfile", "textwrap", "threading", "time", "types", "typing"),
    *("unittest", "unittest.mock", "urllib.parse", "uuid", "warnings", "weakref", "zoneinfo"),
    # Less often meant, but rivals for `sleep`, `escape`, `loads`, `choice` and `quote`:
    *("asyncio", "glob", "html", "pickle", "secrets", "shlex"),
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
    tree = site.tree

    def mend(statement: Import, is_sure: bool) -> Mend:
        edits = {source.path: [added(tree, source, statement)]}
        return Mend(f"`{name}` was not imported: `{statement}`.", edits, is_sure)

    earlier = [*earlier_versions(c for c in site.authored if c.path == source.path)]
    if had := dict.fromkeys(each for old in earlier for each in _as_imported(tree, old, name)):
        return [mend(statement, is_sure=True) for statement in had]
    reads = (node for node in source.every(ast.Attribute) if node.value in uses)
    used = sorted({node.attr for node in reads if isinstance(node.ctx, ast.Load)})
    habits = _habits(tree, source, name)
    lost = {code for old in earlier for code in old.definitions[name]}
    # A plain word that is only passed along may as well be a variable that nobody set.
    is_import = bool(used) or not uses or not name.islower() or _is_called(source, uses)

    def is_sure(statement: Import) -> bool:
        homes = [read(tree, path) for path in files_of(tree, statement.module)]
        if lost:
            return any(home.definitions[name] == lost for home in homes)  # it only moved
        # Many a module has its own `logger`, and a method's name may just lack its `self.`.
        is_private = statement not in habits and any(_is_variable(home, name) for home in homes)
        return is_import and not is_private and not source.definitions[name]

    return [mend(each, is_sure(each)) for each in _working(site, source, name, used, habits)]


def exported(site: Site, module: str, name: str) -> list[Mend]:
    """A module that lists a name in `__all__` has to have it."""
    sources = (read(site.tree, path) for path in files_of(site.tree, module))
    listing = (s for s in sources if name in (e.value for e in s.exports) and name not in s.offered)
    return [mend for source in listing for mend in mends(site, source, name, ())]


def _is_variable(home: Source, name: str) -> bool:
    assigned = map(bound_name, home.every(ast.Name))
    return name == name.lower() and name in assigned


def _installed(tree: Tree, source: Source, name: str, used: Sequence[str]) -> list[Import]:
    """The modules that the file already draws on come first."""
    drawn_on = {imported_from(tree, source.path, node) for node in source.every(ast.ImportFrom)}
    members = [Import(m, name) for m in sorted(_LIBRARY, key=lambda m: m not in drawn_on)]
    return [Import("", name), *members] if used else members


def _is_called(source: Source, uses: Sequence[ast.Name]) -> bool:
    called = [node.func for node in source.every(ast.Call)]
    called += (each for node in source.nodes for each in getattr(node, "decorator_list", ()))
    return not set(uses).isdisjoint(called)


def _working(
    site: Site, source: Source, name: str, used: list[str], habits: list[Import]
) -> list[Import]:
    """The project's own modules may not load while this file is broken, so they need not."""
    homes = [*_defining(site.tree, source, name)]
    own = [*homes, *habits]
    choices = [*dict.fromkeys([*own, *_installed(site.tree, source, name, used)])]
    statements = [(str(each), each not in own and bool(each.module)) for each in choices]
    printed = site.probe(_TRY.format(statements=statements, name=name, used=used, mark=_MARK))
    rows = (line.split()[1:] for line in printed.splitlines() if line.startswith(_MARK))
    objects = {choices[int(number)]: identity for number, identity in rows}
    distinct = {objects[each]: each for each in reversed(objects)}.values()
    failed = (each for each in own if each not in objects and each.alias == name)
    unloaded = [each for each in failed if loaded_file(site.tree, "", each.module or name)]
    # Each definition is another thing, while a habit is most likely another way to one of them.
    kept = {*distinct, *([each for each in unloaded if each in homes] or unloaded[:1])}
    return [each for each in choices if each in kept]


def _defining(tree: Tree, source: Source, name: str) -> Iterator[Import]:
    homes = [other.path for other in _others(tree, source, name) if name in other.defined]
    yield from (Import(module_name(tree, path), name) for path in homes)
    files = Files(tree)
    for path in (*files.ending_with(f"{name}.py"), *files.ending_with(f"{name}/__init__.py")):
        package = module_name(tree, path).rpartition(".")[0]
        if path != source.path and _may_use(source, path):
            yield Import(package, name)


def _habits(tree: Tree, source: Source, name: str) -> list[Import]:
    """How the project's other files import the name."""
    here, others = module_name(tree, source.path), _others(tree, source, name)
    found = (each for other in others for each in _as_imported(tree, other, name))
    return [each for each in found if each.module != here]


def _others(tree: Tree, source: Source, name: str) -> Iterator[Source]:
    others = (other for other in mentioning(tree, name) if other.path != source.path)
    return (other for other in others if _may_use(source, other.path))


def _may_use(source: Source, path: str) -> bool:
    return is_test(source.path) or not (is_test(path) or _ASIDE.search(path))


def _as_imported(tree: Tree, source: Source, name: str) -> Iterator[Import]:
    for node in source.imports:
        module = imported_from(tree, source.path, node) if isinstance(node, ast.ImportFrom) else ""
        yield from (Import(module, ast.unparse(a)) for a in node.names if bound_name(a) == name)
