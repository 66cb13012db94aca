"""An import of a module that is no longer there."""

import ast
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import product

from fixit.core.trees import Tree
from fixit.languages.mending import Edit, Mend, Site, near_misses
from fixit.languages.python.conventions import is_test
from fixit.languages.python.mending.module_names import (
    imported_from,
    module_name,
    spelt_from,
)
from fixit.languages.python.mending.placing import importing, taken_from
from fixit.languages.python.mending.source import (
    Source,
    mentioning,
    parsed,
    read,
)

_ALIKE = 0.6  # of its lines, for a new file to be an old one that moved


def mends(site: Site, old: str) -> list[Mend]:
    return moved_in_history(site, old) or _likely_modules(site, old)


def moved_in_history(site: Site, old: str) -> list[Mend]:
    """A new file that is much like the old one may be it, and is if it defines just the same."""
    tails = tuple(f"/{old.replace('.', '/')}{end}" for end in (".py", "/__init__.py"))
    gone = [c for c in site.authored if c.after is None and f"/{c.path}".endswith(tails)]
    created = [c for c in site.authored if c.before is None and c.path.endswith(".py")]
    heirs: dict[str, bool] = {}
    for lost, new in product(gone, created):
        if new.path in site.tree.entries and _is_alike(lost.contents[0], new.contents[1]):
            was, now = parsed(lost.path, lost.contents[0]), read(site.tree, new.path)
            heirs[new.path] = all(was.definitions[n] == now.definitions[n] for n in was.defined)
    paths = (p for p in sorted(heirs) if len(heirs) == 1 or not p.endswith("__init__.py"))
    return [_follow(site.tree, old, module_name(site.tree, path), heirs[path]) for path in paths]


def _is_alike(old: bytes, new: bytes) -> bool:
    return SequenceMatcher(None, old.splitlines(), new.splitlines()).quick_ratio() >= _ALIKE


def _likely_modules(site: Site, old: str) -> list[Mend]:
    """With no history: the modules that define all that is asked of this one."""
    tree, (package, _, stem) = site.tree, old.rpartition(".")
    asking = [
        (source.path, alias.name)
        for source in mentioning(tree, stem)
        for node in source.every(ast.ImportFrom)
        if imported_from(tree, source.path, node) == old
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
    edits = {s.path: found for s in sources if (found := [*_edits_in(tree, s, old, new)])}
    return Mend(f"The module `{old}` is now `{new}`, and an import was missed.", edits, is_sure)


def _edits_in(tree: Tree, source: Source, old: str, new: str) -> Iterator[Edit]:
    (package, _, stem), (new_package, _, new_stem) = old.rpartition("."), new.rpartition(".")
    for node, alias in importing(tree, source, package, stem):
        yield taken_from(tree, source, node, alias, new_package, new_stem)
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
