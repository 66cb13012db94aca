"""Why a person should look at what a tool wrote, though the check now passes."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from fixit.core.trees import Change, Tree
from fixit.languages.fixing import HOOKS, Fixer
from fixit.languages.grammar import Files
from fixit.languages.inspector import TEST_FOLDER
from fixit.languages.registry import language_of
from fixit.proposers.base import Task
from fixit.proposers.fixers.fix_mode import FixMode
from fixit.symbols.index import SymbolIndex

_EXPECTED = re.compile(
    rf"{TEST_FOLDER.pattern}|snap|golden|expected|approved|baseline|testdata|fixture", re.I
)


def doubts(
    task: Task, index: SymbolIndex, modes: Sequence[FixMode], tree: Tree, changes: Sequence[Change]
) -> Iterator[str]:
    """`tree` is what the tools were given."""
    fixers = [fixer for mode in modes for fixer in mode.fixers]
    generates = any(fixer.generates for fixer in fixers)
    if any(mode.may_be_unsafe(tree) for mode in modes):
        yield "The project turns on unsafe fixes: check that the code does the same."
    # The whole command ran, and the tests in it may have recorded their own answers.
    for path in (c.path for c in changes if generates or not language_of(c.path)):
        if _EXPECTED.search(path):
            yield f"{path} may be what a test expects: check that the code is right."
    if generates or HOOKS in fixers:  # a hook can be any program
        yield from _losses(changes, fixers)
    if generates:
        yield from _undoings(changes, task.recent)
    if any(fixer.drops_imports for fixer in fixers):
        yield from _dropped_imports(index, tree, changes)


def _losses(changes: Sequence[Change], fixers: Sequence[Fixer]) -> Iterator[str]:
    old, new = sum(len(c.before or b"") for c in changes), sum(len(c.after or b"") for c in changes)
    if new < old / 2 or any(c.before and c.after == b"" for c in changes):
        yield "The generator wrote far less than before, so it may have failed in the sandbox."
    for change in (change for change in changes if change.before is None):
        text = (change.after or b"").decode(errors="replace")
        for found in filter(None, (re.search(f.destroys, text) for f in fixers if f.destroys)):
            yield f"{change.path} has {found[0]}: check that no data is lost."


def _undoings(changes: Sequence[Change], recent: Sequence[Change]) -> Iterator[str]:
    """An edit by hand to a generated file belongs in its source, and is not to be thrown away."""
    authored = {change.path: change for change in recent if change.before is not None}
    for change in changes:
        if change.path in authored and _words(change) & _words(authored[change.path]):
            yield f"This undoes the last change to {change.path}: check that none of it was meant."


def _words(change: Change) -> set[bytes]:
    """Those that it brings in or does away with."""
    old, new = (set(re.findall(rb"\w+", side or b"")) for side in (change.before, change.after))
    return old ^ new


def _dropped_imports(index: SymbolIndex, tree: Tree, changes: Sequence[Change]) -> Iterator[str]:
    """A linter sees one file. An import may be there for its effect, or for another file's sake."""
    after, files = tree.changed(changes), Files(tree)
    for path in (c.path for c in changes if c.before and c.after is not None):
        old, new = (index.module(each, path) for each in (tree, after))
        kept = {item.alias for item in new.outline.imports}
        for item in (i for i in old.outline.imports if i.alias and i.alias not in kept):
            places = old.grammar.modules(item.target[1:], path, files) if old.grammar else ()
            if any(not member for _, member in places):
                yield f"{path} no longer imports {item.alias}: check that it has no effect."
            elif user := next(_takers(index, after, path, str(item.alias)), None):
                yield f"{path} no longer imports {item.alias}, and {user} takes it from there."


def _takers(index: SymbolIndex, tree: Tree, path: str, name: str) -> Iterator[str]:
    """The files that import a name from this one, or that reach it as `module.name`."""
    stem = PurePosixPath(path).stem
    files, dotted = Files(tree), re.compile(rf"\b{re.escape(f'{stem}.{name}')}\b".encode())
    for other in (p for p in tree.files_with([stem]) if name.encode() in tree.read(p)):
        module = index.module(tree, other)
        if other != path and (grammar := module.grammar):
            targets = (item.target[1:] for item in module.outline.imports)
            places = (place for each in targets for place in grammar.modules(each, other, files))
            if (path, (name,)) in places or dotted.search(tree.read(other)):
                yield other
