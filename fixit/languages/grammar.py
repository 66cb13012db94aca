"""How a language's source is read.

A grammar turns syntax into the few shapes below and knows its language's conventions. Following
names through files and classes is the same for every language, and lives in `fixit.symbols`.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import StrEnum
from functools import cached_property
from typing import Protocol

from msgspec import Struct

from fixit.core.checks import CheckId
from fixit.core.trees import Tree

# A chain of names with the calls left out: `Cart().items.add(x)` is ("Cart", "items", "add").
# It starts with a name in the file's scope, or with a Root.
Name = tuple[str, ...]

_TITLE = re.compile(r'(?<![^.])"([^.]*)"(?:\.|$)')


class Root(StrEnum):
    MODULE = "<import>"  # followed by a module, spelled as `Grammar.modules` reads it
    SELF = "<self>"
    SUPER = "<super>"
    PARAMETER = "<parameter>"  # followed by its name; in a test, a request for a fixture
    UNKNOWN = "<unknown>"


class Kind(StrEnum):
    FUNCTION = "function"
    CLASS = "class"  # anything with members: a struct, an interface, a suite of tests
    VALUE = "value"
    FILE = "file"  # a file, or the part of one that lies outside any definition


class Definition(Struct, frozen=True, order=True, array_like=True):
    """Something that a file or a class defines. Only a long function has members of its own."""

    path: str
    first_line: int  # decorators included
    last_line: int
    name: str  # qualified within the file, with dots: `Class.method`
    kind: Kind
    body_line: int  # the first line past the signature, unless all is on one line
    doc: tuple[int, int] | None = None  # the first and last line of its documentation
    bases: tuple[Name, ...] = ()
    fixture: str | None = None  # the name by which tests ask for it
    implicit: bool = False  # runs without being named: a constructor, an operator, a test's set-up
    describes: bool = False  # a test runner calls it to print a value when a test fails
    test: bool = False  # test code, even if its file is not a test file
    scope: bool = False  # the code inside it can use its members by their bare names

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def label(self) -> str:
        """Its name for a reader. The titles of a test, as in `"cart"."adds"`, are `cart > adds`."""
        return _TITLE.sub(r"\1 > ", self.name).removesuffix(" > ")

    @property
    def owner(self) -> str:
        """The qualified name of its class, or nothing."""
        return self.name.rpartition(".")[0]


class Import(Struct, frozen=True, array_like=True):
    alias: str | None  # None brings in every name: a star import, or the rest of a Go package
    target: Name
    first_line: int
    last_line: int


class Outline(Struct, frozen=True, array_like=True):
    definitions: tuple[Definition, ...] = ()  # in source order, a class before its members
    imports: tuple[Import, ...] = ()


class Usage(Struct, frozen=True):
    """What some code refers to, with local variables replaced by what they evidently hold."""

    references: tuple[tuple[Name, int], ...] = ()  # each with its line
    result: Name | None = None  # what it returns or holds
    fields: dict[str, Name] = {}  # what it stores on its instance
    statements: tuple[tuple[int, int], ...] = ()  # the first and last line of each that can run
    parameters: int | None = None  # how many it takes, where overloads may differ in that
    calls: frozenset[tuple[str, int]] = frozenset()  # names, with how many arguments they are given


class Files:
    """A tree whose files can be looked up by how their paths end."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._texts: dict[str, str] = {}

    def __contains__(self, path: str) -> bool:
        return path in self.tree.entries

    def ending_with(self, tail: str) -> list[str]:
        """The paths whose last whole segments are `tail`."""
        alike = self._by_ending.get("/".join(tail.split("/")[-2:]), ())
        ending = f"/{tail}"
        return [path for path in alike if path == tail or path.endswith(ending)]

    def of_kind(self, suffix: str) -> list[str]:
        return self._by_suffix.get(suffix, [])

    def holding(self, word: str, pattern: str, paths: Iterable[str]) -> list[str]:
        """Those of the files with a line that matches. The word rules out most of them faster."""
        having = (path for path in paths if word in self.text(path))
        return [path for path in having if re.search(pattern, self.text(path), re.MULTILINE)]

    def text(self, path: str) -> str:
        """For a quick look at a file, which is empty if it is not there."""
        if path not in self._texts:
            data = self.tree.read(path) if path in self else b""
            self._texts[path] = data.decode("utf-8-sig", "replace")
        return self._texts[path]

    @cached_property
    def _by_suffix(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in self.tree.entries:
            paths[posixpath.splitext(path)[1]].append(path)
        return paths

    @cached_property
    def _by_ending(self) -> dict[str, list[str]]:
        """By name, and by folder and name: a large project has hundreds of files of one name."""
        paths = defaultdict(list)
        for path in self.tree.entries:
            parts = path.rsplit("/", 2)
            paths[parts[-1]].append(path)
            if parts[1:]:
                paths[f"{parts[-2]}/{parts[-1]}"].append(path)
        return paths


class Grammar(Protocol):
    """Lines come without their endings and count from 1. Broken syntax must not raise."""

    def encoding(self, data: bytes) -> str | None:
        """The encoding that a file declares."""

    def may_define(self, name: str, text: str) -> bool:
        """A quick look that spares parsing the files which only use a name. In doubt, true."""

    def outline(self, path: str, lines: Sequence[str]) -> Outline: ...

    def usage(self, definition: Definition, lines: Sequence[str]) -> Usage:
        """What one definition in a file refers to. A class's members speak for themselves."""

    def modules(self, name: Name, importer: str, files: Files) -> Iterable[tuple[str, Name]]:
        """The files that an import may mean, likeliest first, each with the name to seek in it."""

    def member_files(self, cls: Definition, files: Files) -> Iterable[str]:
        """Other files that may add members to a class."""

    def is_test(self, path: str) -> bool:
        """Whether a file holds tests, or only serves them."""

    def test_named(self, check: CheckId, files: Files) -> tuple[str, Name] | None:
        """The file that a test's id points to, and the test's name in it."""

    def fixture_files(self, path: str) -> Iterable[str]:
        """Other files that may give fixtures to the tests in this one, nearest first."""
