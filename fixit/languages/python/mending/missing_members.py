"""An import of a name that its module does not have."""

import ast
from collections.abc import Iterator

from fixit.core.trees import Tree
from fixit.languages.mending import Edit, Mend, Site
from fixit.languages.python.conventions import is_test
from fixit.languages.python.mending.missing_imports import exported
from fixit.languages.python.mending.missing_modules import moved_in_history
from fixit.languages.python.mending.module_names import (
    files_of,
    module_name,
)
from fixit.languages.python.mending.placing import importing, taken_from
from fixit.languages.python.mending.source import (
    Source,
    earlier_versions,
    mentioning,
    read,
)
from fixit.languages.python.mending.spelling import misspelt, renamed, surest


def mends(site: Site, name: str, module: str) -> list[Mend]:
    tree = site.tree
    if found := exported(site, module, name) or moved_in_history(site, f"{module}.{name}"):
        return found
    offered = {n for path in files_of(tree, module) for n in read(tree, path).offered}

    def respell(new: str) -> dict[str, list[Edit]]:
        sources = mentioning(tree, name)
        return {s.path: e for s in sources if (e := [*_respelt(tree, s, module, name, new)])}

    return renamed(site, name, offered, respell) or [
        *_moved_name(site, name, module),
        *misspelt(site, name, offered, respell),
    ]


def _respelt(tree: Tree, source: Source, module: str, old: str, new: str) -> Iterator[Edit]:
    for _, alias in importing(tree, source, module, old):
        yield source.respelt(alias, old, new)
        if alias.asname == old:
            yield (end := source.span(alias)[1]) - len(old.encode()), end, new.encode()
        if alias.asname in (None, old):
            yield from _references(source, old, new)


def _references(source: Source, old: str, new: str) -> Iterator[Edit]:
    names = (node for node in source.every(ast.Name) if node.id == old)
    yield from (source.respelt(node, old, new) for node in names)
    listed = (source.span(entry) for entry in source.exports if entry.value == old)
    yield from ((start + 1, end - 1, new.encode()) for start, end in listed)


def _moved_name(site: Site, name: str, module: str) -> list[Mend]:
    """It is sure if the author has just moved that very code there."""
    tree, sources, found = site.tree, list(mentioning(site.tree, name)), []
    earlier = earlier_versions(c for c in site.authored if module_name(tree, c.path) == module)
    lost = [old.definitions[name] for old in earlier]
    for home in (s for s in sources if name in s.defined and not is_test(s.path)):
        if (new := module_name(tree, home.path)) != module:
            edits = {
                source.path: [taken_from(tree, source, node, alias, new)]
                for source in sources
                for node, alias in importing(tree, source, module, name)
            }
            reason = f"`{name}` is in `{new}`, and not in `{module}`."
            found.append(Mend(reason, edits, home.definitions[name] in lost))
    return surest(found)
