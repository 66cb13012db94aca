"""An import of a module, or of a name in one, that is no longer there."""

import ast
import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from fixit.core.trees import Tree
from fixit.languages.mending import Edit, Mend, Site, near_misses
from fixit.languages.python.conventions import is_test
from fixit.languages.python.mending.missing_imports import exported
from fixit.languages.python.mending.source import (
    Source,
    before,
    files_of,
    imported_from,
    mentioning,
    module_name,
    parsed,
    read,
    spelt_from,
)
from fixit.languages.python.mending.spelling import misspelt, renamed

_ALIKE = 0.6  # of its lines, for a new file to be an old one that moved


def name_in_module(site: Site, name: str, module: str) -> list[Mend]:
    tree = site.tree
    if mends := exported(site, module, name) or _moved_in_history(site, f"{module}.{name}"):
        return mends
    offered = {n for path in files_of(tree, module) for n in read(tree, path).offered}

    def respell(new: str) -> dict[str, list[Edit]]:
        sources = mentioning(tree, name)
        return {s.path: e for s in sources if (e := [*_respelt(tree, s, module, name, new)])}

    return renamed(site, name, offered, respell) or [
        *_moved_name(site, name, module),
        *misspelt(site, name, offered, respell),
    ]


def _importing(
    tree: Tree, source: Source, module: str, name: str
) -> Iterator[tuple[ast.ImportFrom, ast.alias]]:
    for node in source.imports:
        if isinstance(node, ast.ImportFrom) and imported_from(tree, source.path, node) == module:
            yield from ((node, alias) for alias in node.names if alias.name == name)


def _respelt(tree: Tree, source: Source, module: str, old: str, new: str) -> Iterator[Edit]:
    for _, alias in _importing(tree, source, module, old):
        yield source.respelt(alias, old, new)
        if alias.asname == old:
            yield (end := source.span(alias)[1]) - len(old.encode()), end, new.encode()
        if alias.asname in (None, old):
            yield from _references(source, old, new)


def _references(source: Source, old: str, new: str) -> Iterator[Edit]:
    names = (node for node in source.nodes if isinstance(node, ast.Name) and node.id == old)
    yield from (source.respelt(node, old, new) for node in names)
    listed = (source.span(entry) for entry in source.exports if entry.value == old)
    yield from ((start + 1, end - 1, new.encode()) for start, end in listed)


def _moved_name(site: Site, name: str, module: str) -> list[Mend]:
    """It is sure if the author has just moved that very code there."""
    tree, sources, mends = site.tree, list(mentioning(site.tree, name)), []
    earlier = before(c for c in site.authored if module_name(tree, c.path) == module)
    lost = [old.definitions[name] for old in earlier]
    for home in (s for s in sources if name in s.defined and not is_test(s.path)):
        if (new := module_name(tree, home.path)) != module:
            edits = {
                source.path: [_taken_from(tree, source, node, alias, new)]
                for source in sources
                for node, alias in _importing(tree, source, module, name)
            }
            reason = f"`{name}` is in `{new}`, and not in `{module}`."
            mends.append(Mend(reason, edits, home.definitions[name] in lost))
    return [mend for mend in mends if mend.is_sure] or mends


def _taken_from(
    tree: Tree, source: Source, node: ast.ImportFrom, alias: ast.alias, module: str, name: str = ""
) -> Edit:
    """The statement, with one of its names imported from elsewhere."""
    bound, name = alias.asname or alias.name, name or alias.name
    wanted = name if name == bound else f"{name} as {bound}"
    origin = module and f"from {spelt_from(tree, source.path, module, bool(node.level))} "
    statements = [f"{origin}import {wanted}"]
    if others := [other for other in node.names if other is not alias]:
        statements.insert(0, ast.unparse(ast.ImportFrom(node.module, others, node.level)))
    return source.replaced(node, (source.newline + source.indentation(node)).join(statements))


def module(site: Site, old: str) -> list[Mend]:
    return _moved_in_history(site, old) or _stand_ins(site, old)


def _moved_in_history(site: Site, old: str) -> list[Mend]:
    """A new file that is much like the old one may be it, and is if it defines just the same."""
    tails = tuple(f"/{old.replace('.', '/')}{end}" for end in (".py", "/__init__.py"))
    gone = [c for c in site.authored if c.after is None and f"/{c.path}".endswith(tails)]
    new = [c for c in site.authored if c.before is None and c.path in site.tree.entries]
    paths = {
        c.path: all(
            was.definitions[n] == read(site.tree, c.path).definitions[n] for n in was.defined
        )
        for was in (parsed(c.path, c.before or b"") for c in gone)
        for c in new
        if c.path.endswith(".py") and _is_alike(was.data, c.after or b"")
    }
    same_kind = (p for p in sorted(paths) if len(paths) == 1 or not p.endswith("__init__.py"))
    return [_follow(site.tree, old, module_name(site.tree, p), paths[p]) for p in same_kind]


def _is_alike(old: bytes, new: bytes) -> bool:
    return SequenceMatcher(None, old.splitlines(), new.splitlines()).quick_ratio() >= _ALIKE


def _stand_ins(site: Site, old: str) -> list[Mend]:
    """With no history: the modules that define all that is asked of this one."""
    tree, (package, _, stem) = site.tree, old.rpartition(".")
    asking = [
        (source.path, alias.name)
        for source in mentioning(tree, stem)
        for node in source.imports
        if isinstance(node, ast.ImportFrom) and imported_from(tree, source.path, node) == old
        for alias in node.names
    ]
    asked = {name for _, name in asking}
    homes = mentioning(tree, min(asked)) if asked else ()
    defining = {module_name(tree, source.path) for source in homes if asked <= source.defined}
    modules = {module_name(tree, path) for path in tree.entries if path.endswith(".py")}
    alike = {*near_misses(old, modules), *(m for m in modules if m.rpartition(".")[2] == stem)}
    # It may as well be a library that is not installed, or what a test asks to have written.
    is_ours = package and not any(is_test(path) for path, _ in asking)
    slips = {m for m in defining if is_ours and site.is_slip(stem, m.removeprefix(f"{package}."))}
    return [_follow(tree, old, new, new in slips) for new in sorted(defining or alike)]


def _follow(tree: Tree, old: str, new: str, is_sure: bool) -> Mend:
    sources = mentioning(tree, old.rpartition(".")[2])
    edits = {s.path: found for s in sources if (found := [*_followed(tree, s, old, new)])}
    return Mend(f"The module `{old}` is now `{new}`, and an import was missed.", edits, is_sure)


def _followed(tree: Tree, source: Source, old: str, new: str) -> Iterator[Edit]:
    (package, _, stem), (new_package, _, new_stem) = old.rpartition("."), new.rpartition(".")
    for node, alias in _importing(tree, source, package, stem):
        yield _taken_from(tree, source, node, alias, new_package, new_stem)
    for each in source.imports:
        if isinstance(each, ast.ImportFrom):
            yield from _from_moved(tree, source, each, old, new)
            continue
        for alias in (a for a in each.names if f"{a.name}.".startswith(f"{old}.")):
            yield source.respelt(alias, old, new)
            names = (n for n in source.nodes if isinstance(n, ast.Name | ast.Attribute))
            uses = () if alias.asname else (n for n in names if ast.unparse(n) == old)
            yield from (source.replaced(use, new) for use in uses)


def _from_moved(
    tree: Tree, source: Source, node: ast.ImportFrom, old: str, new: str
) -> Iterator[Edit]:
    named = imported_from(tree, source.path, node)
    if f"{named}.".startswith(f"{old}."):
        spelt = spelt_from(tree, source.path, new + named.removeprefix(old), bool(node.level))
        if found := re.compile(rb"from\s+(\S+)").match(source.data, source.span(node)[0]):
            yield *found.span(1), spelt.encode()
