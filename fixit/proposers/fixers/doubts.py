"""Why a person should look at what a tool wrote, though the check now passes."""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import PurePosixPath

from fixit.core.trees import Change, Tree
from fixit.languages.fixing import HOOKS, Fixer
from fixit.languages.grammar import Files
from fixit.languages.inspector import EXPECTATION_WORDS, TEST_FOLDER
from fixit.languages.registry import language_of
from fixit.proposers.base import Task
from fixit.proposers.fixers.expectations import changes_expectations
from fixit.proposers.fixers.fix_mode import FixMode
from fixit.symbols.index import SymbolIndex

_EXPECTED = re.compile(rf"{TEST_FOLDER.pattern}|{EXPECTATION_WORDS}", re.I)


def doubts(
    task: Task, index: SymbolIndex, modes: Sequence[FixMode], tree: Tree, changes: Sequence[Change]
) -> Iterator[str]:
    """`tree` is what the tools were given."""
    fixers = [fixer for mode in modes for fixer in mode.fixers]
    generates = any(fixer.generates for fixer in fixers)
    if any(mode.may_be_unsafe(tree) for mode in modes):
        yield "The project turns on unsafe fixes: check that the code does the same."
    for path in _recordings(index, tree, changes, generates):
        yield f"{path} may be what a test expects: check that the code is right."
    if generates or HOOKS in fixers:  # a hook can be any program
        yield from _losses(changes, fixers)
    if generates:
        yield from _undoings(changes, task.recent)
    if any(fixer.drops_imports for fixer in fixers):
        yield from _dropped_imports(index, tree, changes)


def _recordings(
    index: SymbolIndex, tree: Tree, changes: Sequence[Change], generates: bool
) -> Iterator[str]:
    """The whole command ran, and the tests in it may have recorded their own answers."""
    after = tree.changed(changes)
    for change in changes:
        is_data = (generates or not language_of(change.path)) and _EXPECTED.search(change.path)
        is_edit = change.before is not None and change.after is not None
        if is_data or (is_edit and changes_expectations(index, tree, after, change)):
            yield change.path


def _losses(changes: Sequence[Change], fixers: Sequence[Fixer]) -> Iterator[str]:
    old_size = sum(len(change.contents[0]) for change in changes)
    new_size = sum(len(change.contents[1]) for change in changes)
    if new_size < old_size / 2 or any(c.before and c.after == b"" for c in changes):
        yield "The generator wrote far less than before, so it may have failed in the sandbox."
    for change, fixer in product(changes, fixers):
        is_new = change.before is None
        if is_new and fixer.destroys and (found := re.search(fixer.destroys, change.texts[1])):
            yield f"{change.path} has {found[0]}: check that no data is lost."


def _undoings(changes: Sequence[Change], recent: Sequence[Change]) -> Iterator[str]:
    """An edit by hand to a generated file belongs in its source, and is not to be thrown away."""
    authored = {change.path: change for change in recent if change.before is not None}
    for change in changes:
        if change.path in authored and _changed_words(change) & _changed_words(
            authored[change.path]
        ):
            yield f"This undoes the last change to {change.path}: check that none of it was meant."


def _changed_words(change: Change) -> set[bytes]:
    old, new = (set(re.findall(rb"\w+", side)) for side in change.contents)
    return old ^ new


def _dropped_imports(index: SymbolIndex, tree: Tree, changes: Sequence[Change]) -> Iterator[str]:
    """A linter sees one file. An import may be there for its effect, or for another file's sake."""
    after, files = tree.changed(changes), Files(tree)
    for path in (c.path for c in changes if c.before and c.after is not None):
        old, new = index.module(tree, path), index.module(after, path)
        kept = {item.alias for item in new.outline.imports}
        for item in (i for i in old.outline.imports if i.alias and i.alias not in kept):
            places = old.grammar.modules(item.target[1:], path, files) if old.grammar else ()
            if any(not member for _, member in places):
                yield f"{path} no longer imports {item.alias}: check that it has no effect."
            elif user := next(_importers(index, after, path, str(item.alias)), None):
                yield f"{path} no longer imports {item.alias}, and {user} takes it from there."


def _importers(index: SymbolIndex, tree: Tree, path: str, name: str) -> Iterator[str]:
    """The files that import a name from this one, or that reach it as `module.name`."""
    stem = PurePosixPath(path).stem
    files, dotted = Files(tree), re.compile(rf"\b{re.escape(f'{stem}.{name}')}\b".encode())
    for other in tree.files_with([stem]):
        if other == path or name.encode() not in (source := tree.read(other)):
            continue
        module = index.module(tree, other)
        if grammar := module.grammar:
            targets = (item.target[1:] for item in module.outline.imports)
            places = (place for each in targets for place in grammar.modules(each, other, files))
            if (path, (name,)) in places or dotted.search(source):
                yield other
