"""Every edit worth a trial, likeliest first. The same evidence always gives the same order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from fixit.core.checks import Failure
from fixit.core.findings import Suspect
from fixit.core.trees import Breakage, Change, Tree
from fixit.languages.edits.table import Edit, EditTable
from fixit.languages.registry import language_of
from fixit.proposers.search.habits import Habits
from fixit.proposers.search.reversals import reversals
from fixit.symbols.index import SymbolIndex, is_test

_MOST_MESSAGES, _LONGEST_MESSAGE = 3, 400
_LARGEST_FILE = 500_000  # bytes
_MOST_EDITS = 2000  # of one suspect, which may be a table of thousands of numbers
_SUSPECT_TRUST, _LINE_DECAY = 0.8, 0.6
_SIGNATURE_ODDS = 0.3  # of a default value, which no trace shows


@dataclass(frozen=True)
class Guess:
    path: str
    source: bytes = field(repr=False)
    edit: Edit
    odds: float

    @property
    def change(self) -> Change:
        return Change(self.path, self.source, self.edit.made_in(self.source))

    @property
    def key(self) -> tuple[str, int, int, bytes]:
        """The same for two guesses that make the same change."""
        return self.path, self.edit.start, self.edit.end, self.edit.text

    def parses(self) -> bool:
        """As well as the file did before: a grammar may be older than the code."""
        table, path = _table_of(self.path), self.path
        after = self.edit.made_in(self.source)
        return not table or table.parses(path, after) or not table.parses(path, self.source)


def guesses(
    index: SymbolIndex,
    tree: Tree,
    suspects: Sequence[Suspect],
    failures: Sequence[Failure],
    breakage: Breakage | None,
) -> list[Guess]:
    sources = _editable(tree, [suspect.file for suspect in suspects])
    habits, messages = Habits(sources.values()), _messages(failures)
    found: list[Guess] = []
    for suspect in (suspect for suspect in suspects if suspect.file in sources):
        source, trust = sources[suspect.file], suspect.odds**_SUSPECT_TRUST
        for edit, odds in islice(_edits_at(suspect, index, tree, source, messages), _MOST_EDITS):
            odds *= trust * edit.odds * habits.odds(edit, source)
            found.append(Guess(suspect.file, source, edit, odds))
    for change in breakage.changes if breakage else ():
        if source := sources.get(change.path, b""):
            found += [Guess(change.path, source, e, e.odds) for e in reversals(change, source)]
    return _merged([guess for guess in found if not _is_in_test(guess, index, tree)])


def _editable(tree: Tree, paths: Sequence[str]) -> dict[str, bytes]:
    own = (path for path in dict.fromkeys(paths) if path in tree.entries and not is_test(path))
    return {path: source for path in own if len(source := tree.read(path)) <= _LARGEST_FILE}


def _edits_at(
    suspect: Suspect, index: SymbolIndex, tree: Tree, source: bytes, messages: str
) -> Iterator[tuple[Edit, float]]:
    """Each with the odds of its line."""
    if not (suspect.lines and (table := _table_of(suspect.file))):
        return
    odds = {line: place**-_LINE_DECAY for place, line in enumerate(suspect.lines, 1)}
    if definition := index.module(tree, suspect.file).at(suspect.line):
        odds = dict.fromkeys(range(suspect.line, definition.body_line), _SIGNATURE_ODDS) | odds
    for edit in table.edits(suspect.file, source, odds.keys(), messages):
        # Only the first line of a long statement is sure to be traced.
        if line_odds := odds.get(edit.line) or odds.get(edit.statement):
            yield edit, line_odds


def _is_in_test(guess: Guess, index: SymbolIndex, tree: Tree) -> bool:
    """A source file can hold tests too, and examples that are run from its documentation."""
    if not (definition := index.module(tree, guess.path).at(guess.edit.line)):
        return False
    first, last = definition.doc or (0, 0)
    return definition.test or first <= guess.edit.line <= last


def _merged(found: Sequence[Guess]) -> list[Guess]:
    """An edit that was reached in two ways has the odds of both, and the name of the first."""
    merged: dict[tuple[object, ...], Guess] = {}
    for guess in found:
        first = merged.get(guess.key)
        merged[guess.key] = replace(first, odds=first.odds + guess.odds) if first else guess
    return sorted(merged.values(), key=lambda guess: -guess.odds)


def _messages(failures: Sequence[Failure]) -> str:
    texts = (f"{failure.error_type}: {failure.message}" for failure in failures[:_MOST_MESSAGES])
    return "\n".join(text[:_LONGEST_MESSAGE] for text in texts)


def _table_of(path: str) -> EditTable | None:
    language = language_of(path)
    return language.edits if language and language.edits and language.edits.reads(path) else None
