"""Answers a model's questions about the task's tree. Every answer is bounded."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate

from fixit.core.conversation import Answers, ToolCall
from fixit.core.redaction import Redactor
from fixit.core.text import some
from fixit.core.trees import Tree
from fixit.languages.registry import LANGUAGES
from fixit.proposers.base import Task
from fixit.proposers.edits.applying import no_such_file
from fixit.proposers.edits.document import Document
from fixit.proposers.edits.edit import EditError
from fixit.proposers.model.calls import Call, CallError, Probe, Read, Search, validated
from fixit.proposers.model.templates import clip
from fixit.symbols.index import SymbolIndex

MOST_CALLS = 8
MOST_LINES = 400
MOST_CHARACTERS = 16_000
MOST_DEFINITIONS = 3
MOST_NAMESAKES = 8
MOST_MATCHES = 40
LONGEST_LINE = 1000
LONGEST_MATCH = 200
LONGEST_OUTPUT = 4000


class Toolbox:
    def __init__(self, task: Task, index: SymbolIndex, redact: Redactor) -> None:
        self._task = task
        self._index = index
        self._redact = redact

    def answers(self, calls: Sequence[ToolCall]) -> Answers:
        too_many = f"Not run: make at most {MOST_CALLS} calls at once."
        return tuple(
            (call.id, self._answer(call) if number < MOST_CALLS else too_many)
            for number, call in enumerate(calls)
        )

    def _answer(self, call: ToolCall) -> str:
        try:
            arguments = validated(call)
            if answer := self._from_packages(arguments):
                return clip(self._redact(answer), LONGEST_OUTPUT)
            match arguments:
                case Read(path, symbol) if symbol:
                    return self._read_symbol(symbol, path.removeprefix("./"))
                case Read(path, _, start, end):
                    return self._read_lines(path.removeprefix("./"), start, end)
                case Search(regex, glob):
                    return self._search(regex, glob)
                case Probe(code):
                    output = self._redact(self._task.probe(code))
                    return clip(output, LONGEST_OUTPUT) or "It printed nothing."
        except (CallError, EditError) as error:
            return f"Error: {clip(str(error), LONGEST_OUTPUT)}"

    def _from_packages(self, call: Call) -> str | None:
        """The answer from what is installed, if the call is about that and not the repository."""
        tree, probe = self._task.tree, self._task.probe
        for packaging in (language.packaging for language in LANGUAGES if language.packaging):
            match call:
                case Search(regex, glob) if place := packaging.installed_path(glob):
                    return packaging.search(probe, regex, place)
                case Read(path) if path in tree.entries:
                    return None
                case Read(path, symbol, start, end) if place := packaging.installed_path(path):
                    if not symbol:
                        return packaging.read(probe, place, start, end)
                    missing = f"Error: {place} defines no function or class {symbol}. Try search."
                    return packaging.define(probe, symbol, place) or missing
                case Read(_, symbol) if self._is_foreign(symbol):
                    return packaging.define(probe, symbol, "")
        return None

    def _is_foreign(self, symbol: str) -> bool:
        """Whether a dotted name starts with something that the repository does not define."""
        names = symbol, symbol.partition(".")[0]
        return "." in symbol and not any(self._index.find(self._task.tree, n) for n in names)

    def _read_symbol(self, symbol: str, path: str) -> str:
        found = self._index.find(self._task.tree, symbol)
        found = [definition for definition in found if definition.path == path] or found
        if not found:
            raise CallError(f"Nothing named {symbol} is defined in the repository. Try search.")
        shown, rest = found[:MOST_DEFINITIONS], found[MOST_DEFINITIONS:]
        parts = [self._read_lines(d.path, d.first_line, d.last_line) for d in shown]
        if rest:
            places = [f"{d.name} at {d.path}:{d.first_line}" for d in rest]
            parts.append(f"Also {some(places, MOST_NAMESAKES)}. Give a class or a path to choose.")
        return "\n".join(parts)

    def _read_lines(self, path: str, start: int, end: int) -> str:
        if not path:
            raise CallError("Give a symbol or a path.")
        lines = self._lines(self._task.tree, path)
        first, last = max(start, 1), min(end or len(lines), len(lines))
        if first > last:
            raise CallError(f"That range is empty: {path} has {len(lines)} lines.")
        shown = [*_within_limits(lines[first - 1 : last])]
        reached = first + len(shown) - 1
        more = [f"[To go on, read with start={reached + 1}.]"] if reached < last else []
        return "\n".join([f"{path}:{first}-{reached} of {len(lines)} lines", *shown, *more])

    def _lines(self, tree: Tree, path: str) -> list[str]:
        """Redacted as a whole, because a few lines of a private key do not look like one."""
        if path not in tree.entries:
            raise CallError(no_such_file(path, tree))
        return Document(path, tree.read(path), self._redact).lines

    def _search(self, regex: str, glob: str) -> str:
        tree = self._task.tree
        try:
            # To git, `*` crosses folders already, and `a/**/b` would miss `a/b`.
            globs = [glob, glob.replace("**/", "")] if glob else []
            matches = tree.grep(regex, globs, MOST_MATCHES + 1)
        except ValueError as error:
            raise CallError(f"Bad search: {error}") from None
        lines_of = cache(lambda path: self._lines(tree, path))
        rows = [
            f"{path}:{line}: {clip(''.join(lines_of(path)[line - 1 : line]), LONGEST_MATCH)}"
            for path, line, _ in matches[:MOST_MATCHES]
        ]
        more = ["[There are more. Narrow the search.]"] if len(matches) > MOST_MATCHES else []
        return "\n".join(rows + more) or "No line matches."


def _within_limits(lines: Sequence[str]) -> Iterator[str]:
    clipped = [clip(line, LONGEST_LINE) for line in lines[:MOST_LINES]]
    sizes = accumulate(map(len, clipped))
    return (line for line, size in zip(clipped, sizes, strict=True) if size <= MOST_CHARACTERS)
