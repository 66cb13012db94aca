"""Source files, each parsed when it is first needed and then kept by its blob hash."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import msgspec

from fixit.core.text import digest
from fixit.core.trees import Tree
from fixit.languages.grammar import Definition, Kind, Outline, Usage
from fixit.symbols.source import decode, grammar_of

TOP_LEVEL = "<module>"
WORD = re.compile(r"[\w$]+")
_FORMAT = 2  # of stored outlines; raise it when a grammar comes to read a file differently
_LARGEST_PARSED = 5_000_000  # bytes; a larger file is generated, and is treated as plain text


class Module:
    """One version of one file. A file in no known language has lines and no definitions."""

    def __init__(self, path: str, data: bytes, stored: Path | None = None) -> None:
        self.path = path
        self.grammar = grammar_of(path) if len(data) <= _LARGEST_PARSED else None
        self.lines: Sequence[str] = [] if b"\0" in data else decode(path, data).lines
        self._stored = stored
        self._usages: dict[Definition, Usage] = {}

    @cached_property
    def outline(self) -> Outline:
        if not self.grammar:
            return Outline()
        if self._stored:
            with suppress(OSError, msgspec.DecodeError):  # not there yet, or half written
                return msgspec.msgpack.decode(self._stored.read_bytes(), type=Outline)
        outline = self.grammar.outline(self.path, self.lines)
        if self._stored:
            with suppress(OSError, UnicodeError):  # a full disk, or a path that is not UTF-8
                self._stored.parent.mkdir(parents=True, exist_ok=True)
                self._stored.write_bytes(msgspec.msgpack.encode(outline))
        return outline

    @property
    def whole(self) -> Definition:
        return self.part(1, len(self.lines))

    def part(self, first: int, last: int) -> Definition:
        first, last = max(first, 1), min(last, len(self.lines))
        return Definition(self.path, first, last, TOP_LEVEL, Kind.FILE, first)

    def text(self, definition: Definition) -> str:
        return "\n".join(self.lines[definition.first_line - 1 : definition.last_line])

    def named(self, name: str) -> list[Definition]:
        """Usually one, but a property has a setter and an `if` has two branches."""
        return self._by_name.get(name, [])

    def members(self, owner: str) -> list[Definition]:
        """What a class defines, or with no owner, what the file does."""
        return self._by_owner.get(owner, [])

    def at(self, line: int) -> Definition | None:
        """The innermost definition that holds a line."""
        return self._by_line.get(line)

    def usage(self, definition: Definition) -> Usage:
        if self.grammar and definition not in self._usages:
            self._usages[definition] = self.grammar.usage(definition, self.lines)
        return self._usages.get(definition, Usage())

    @cached_property
    def _by_name(self) -> dict[str, list[Definition]]:
        return self._grouped(lambda definition: definition.name)

    @cached_property
    def _by_owner(self) -> dict[str, list[Definition]]:
        return self._grouped(lambda definition: definition.owner)

    @cached_property
    def _by_line(self) -> dict[int, Definition]:
        definitions = self.outline.definitions
        return {line: d for d in definitions for line in range(d.first_line, d.last_line + 1)}

    def _grouped(self, key: Callable[[Definition], str]) -> dict[str, list[Definition]]:
        groups = defaultdict(list)
        for definition in self.outline.definitions:
            groups[key(definition)].append(definition)
        return groups


class SymbolIndex:
    """Serves any number of trees: a patched tree costs only the files that changed."""

    def __init__(self, cache: Path | None = None) -> None:
        self._cache = cache
        self._modules: dict[tuple[str, str], Module] = {}

    def module(self, tree: Tree, path: str) -> Module:
        key = path, tree.entries[path].blob
        if key not in self._modules:
            name = digest((_FORMAT, key), 40)
            self._modules[key] = Module(path, tree.read(path), self._cache and self._cache / name)
        return self._modules[key]

    def find(self, tree: Tree, name: str) -> list[Definition]:
        """The definitions of `name`, `Class.name` or `package.module.name`, tests' last."""
        parts = WORD.findall(name)
        paths = (path for path in tree.files_with(parts[-1:]) if _may_define(tree, path, parts[-1]))
        namesakes = [
            definition
            for path in sorted(paths, key=lambda path: (is_test(path), path))
            for definition in self.module(tree, path).outline.definitions
            if definition.short_name == parts[-1]
        ]
        if (exact := [d for d in namesakes if _is_called(d, parts)]) or not namesakes:
            return exact
        inherits = any(cls.bases for cls in self.find(tree, ".".join(parts[:-1])))
        return [definition for definition in namesakes if inherits and definition.owner]


def is_test(place: str | Definition) -> bool:
    """Ask of a definition where there is one: some tests live in the file that they test."""
    if isinstance(place, Definition):
        return place.test or is_test(place.path)
    grammar = grammar_of(place)
    return bool(grammar and grammar.is_test(place))


def _may_define(tree: Tree, path: str, name: str) -> bool:
    grammar = grammar_of(path)
    return bool(grammar and grammar.may_define(name, decode(path, tree.read(path)).text))


def _is_called(definition: Definition, parts: list[str]) -> bool:
    own = definition.name.split(".")
    # A package may pass on what its modules define, so `pkg.f` can be the `f` of `pkg/core.py`.
    folders = iter(WORD.findall(definition.path))
    in_module = all(part in folders for part in parts[: -len(own)])
    return in_module and own[-len(parts) :] == parts[-len(own) :]
