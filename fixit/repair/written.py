"""What a tool wrote in a sandbox, as changes to the tree that it was given."""

import posixpath
from collections.abc import Callable, Iterator
from contextlib import suppress

from fixit.core.trees import Change, Tree, content_of
from fixit.languages.registry import LANGUAGES
from fixit.sandbox.base import Sandbox

_LARGEST_FILE = 50_000_000


def work_of(sandbox: Sandbox, tree: Tree) -> Iterator[Change]:
    """A new file counts only if git would show it."""
    is_ignored = _ignoring(tree)
    for path, file in sandbox.written(tree):
        before = content_of(tree, path)
        if before is None and is_ignored(path):
            continue
        if file is None or file.stat().st_size <= _LARGEST_FILE:
            yield Change(path, before, file.read_bytes() if file else None)


def _ignoring(tree: Tree) -> Callable[[str], bool]:
    from pathspec import GitIgnoreSpec

    litter = [p for each in LANGUAGES if each.ecosystem for p in each.ecosystem.litter]
    specs = [("", GitIgnoreSpec.from_lines([".git", *litter]))]
    for path in (path for path in tree.entries if posixpath.basename(path) == ".gitignore"):
        lines = tree.read(path).decode("utf-8-sig", "replace").splitlines()
        with suppress(ValueError):  # git passes over a pattern that pathspec refuses
            specs.append((path.removesuffix(".gitignore"), GitIgnoreSpec.from_lines(lines)))
    return lambda path: any(
        path.startswith(folder) and spec.match_file(path.removeprefix(folder))
        for folder, spec in specs
    )
