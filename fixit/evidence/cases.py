"""Finds the case that a failure is about: a row of a table, or files of input and output."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from posixpath import splitext

from fixit.core.checks import Failure
from fixit.evidence import excerpts
from fixit.evidence.excerpts import Excerpt
from fixit.evidence.scene import Scene
from fixit.languages.grammar import Definition, Kind
from fixit.symbols.index import is_test
from fixit.symbols.source import grammar_of

_LITERAL = re.compile(r"""(["'`])((?:\\.|.)+?)\1|()(-?\d[\d.]{2,})""")
_FILE_NAME = re.compile(r"\b\w[\w-]{0,80}\.[a-z]\w{0,7}\b")
_AMONG_TESTS = re.compile(r"(^|/)_*(tests?|testing|testdata|specs?|fixtures?)_*/")
_FILE_LINES = 60
_MESSAGE_READ, _LINE_READ = 1000, 300  # characters
_MOST_LINES, _LONGEST_ROW = 5000, 20
_TELLING = 3  # characters of literals that the failure repeats, and no other row has


def failing_case(scene: Scene, failure: Failure) -> Iterator[Excerpt]:
    """The row with the most literals that the failure's name and message repeat."""
    told = _plain(f"{failure.name.partition('::')[2]} {failure.message[:_MESSAGE_READ]}")
    test = scene.test_of(failure)
    rows = {
        (path, number): {word for word in _literals(line) if word in told}
        for path, number, line in (_lines(scene, test.definition) if test else ())
    }
    holders = Counter(word for words in rows.values() for word in words)
    scores = {row: sum(len(word) / holders[word] for word in words) for row, words in rows.items()}
    if max(scores.values(), default=0) >= _TELLING:
        path, number = max(scores, key=scores.__getitem__)
        yield Excerpt(path, frozenset(_row(scene.graph.module(path).lines, number)))


def case_files(scene: Scene, failure: Failure) -> Iterator[Excerpt]:
    """The tests' data files that its name or values name, and their namesakes beside them."""
    values = (value for frame in scene.frames(failure)[:2] for value in frame.values.values())
    told, files = " ".join([failure.name.partition("::")[2], *values]), scene.graph.files
    named = (files.ending_with(name) for name in dict.fromkeys(_FILE_NAME.findall(told)))
    stems = {splitext(paths[0])[0] for paths in named if len(paths) == 1 and _is_data(paths[0])}
    for path in files.tree.entries if stems else ():
        if splitext(path)[0] in stems and _is_data(path):
            yield excerpts.whole(scene, scene.graph.module(path).whole, _FILE_LINES)


def _is_data(path: str) -> bool:
    return bool(_AMONG_TESTS.search(path)) and not grammar_of(path)


def _lines(scene: Scene, test: Definition) -> Iterator[tuple[str, int, str]]:
    """Of a long test, the tables and files that a test uses, and the loose code in its suites."""
    used = {d for d in scene.used_by(test) if is_test(d) or d.kind is Kind.FILE}
    used.update([test] if test.last_line - test.first_line > _LONGEST_ROW else [])
    for path in sorted({definition.path for definition in [test, *used]}):
        module = scene.graph.module(path)
        for number, line in enumerate(module.lines[:_MOST_LINES], 1):
            holder = module.at(number)
            in_suite = holder and holder.test and holder.scope and number >= holder.body_line
            if holder in used or in_suite or (not holder and (is_test(path) or not module.grammar)):
                yield path, number, line


def _literals(line: str) -> Iterator[str]:
    return (_plain(found[1] or found[3]) for found in _LITERAL.findall(line[:_LINE_READ]))


def _plain(text: str) -> str:
    """Runners put underscores for the spaces in a case's name."""
    return text.replace("_", " ")


def _row(lines: Sequence[str], number: int) -> range:
    """A line, or the short block that it opens or is in."""
    depth = [len(line) - len(line.lstrip()) for line in lines]
    first = number
    if not re.search(r"[{\[(]\s*$|^\s*[{\[(]", lines[number - 1]):
        first = next((n for n in range(number, 0, -1) if depth[n - 1] < depth[number - 1]), number)
    below = (n for n in range(first + 1, len(lines) + 1) if depth[n - 1] <= depth[first - 1])
    last = next(below, first)
    is_block = number < last <= first + _LONGEST_ROW and last > first + 1
    return range(first, last + 1) if is_block else range(number, number + 1)
