"""A break, and the little that its makers need to read and edit Python."""

import ast
from dataclasses import dataclass
from functools import cache
from itertools import accumulate

Files = dict[str, bytes]


@dataclass(frozen=True)
class Break:
    description: str
    red: Files
    right: Files  # what a perfect repair gives
    earlier: Files | None = None  # the commit before, for a break that history may show
    command: tuple[str, ...] = ()  # the package's tests by default

    @property
    def history(self):
        return [self.earlier, self.red] if self.earlier else [self.red]


@cache
def parse(source):
    return ast.parse(source)


def nodes(source, *types):
    return [node for node in ast.walk(parse(source)) if isinstance(node, types)]


@cache
def _line_starts(source):
    return list(accumulate(map(len, source.splitlines(keepends=True)), initial=0))


def span(source, node):
    starts = _line_starts(source)
    start = starts[node.lineno - 1] + node.col_offset
    return start, starts[node.end_lineno - 1] + node.end_col_offset


def text(source, node):
    return source[slice(*span(source, node))].decode()


def edited(source, edits):
    """Each edit is a span and its new text."""
    for (start, end), new in sorted(edits, reverse=True):
        source = source[:start] + new.encode() + source[end:]
    return source


def module_name(path):
    return path.removeprefix("src/").removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def absolute_module(path, node):
    """The module that a `from` statement in this file names."""
    package = path.removeprefix("src/").split("/")[: -node.level] if node.level else []
    return ".".join([*package, *filter(None, [node.module])])
