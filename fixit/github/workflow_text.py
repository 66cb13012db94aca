"""Edits a workflow as text, so that its comments and layout stay as they are."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode


def entries(node: Node | None) -> dict[str, Node]:
    pairs = node.value if isinstance(node, MappingNode) else ()
    return {key.value: value for key, value in pairs if isinstance(key, ScalarNode)}


def items(node: Node | None) -> list[Node]:
    return list(node.value) if isinstance(node, SequenceNode) else []


def text_of(node: Node | None) -> str:
    return str(node.value) if isinstance(node, ScalarNode) else ""


def is_block(node: Node | None) -> bool:
    return isinstance(node, MappingNode | SequenceNode) and not node.flow_style


def written(mapping: Mapping[str, object]) -> list[str]:
    text = yaml.safe_dump(dict(mapping), sort_keys=False, width=2**16, allow_unicode=True)
    return text.splitlines()


@dataclass(frozen=True)
class Workflow:
    text: str

    @property
    def root(self) -> dict[str, Node]:
        return entries(yaml.compose(self.text, yaml.BaseLoader))

    def node(self, *path: str | int) -> Node | None:
        node: Node | None = self.root.get(str(path[0]))
        for key in path[1:]:
            node = items(node)[key] if isinstance(key, int) else entries(node).get(key)
        return node

    def with_key(self, mapping: Node, key: str, value: object, before: str = "") -> "Workflow":
        """Set a key of a block mapping: in its place, before another key, or at the end."""
        keys = {name.value: name for name, _ in mapping.value}
        column = mapping.value[0][0].start_mark.column
        new = [" " * column + line for line in written({key: value})]
        if old := keys.get(key):
            return self._spliced(old.start_mark.line, self._end(old.start_mark.line, column), new)
        if following := keys.get(before):
            line = self._above_comments(following.start_mark.line)
        else:
            line = self._end(mapping.value[-1][0].start_mark.line, column)
        return self._spliced(line, line, new)

    def with_step(self, after: Node, step: Mapping[str, object]) -> "Workflow":
        lines, first = self._lines, after.start_mark.line
        first = next(n for n in range(first, -1, -1) if lines[n].lstrip().startswith("-"))
        dash = _indent(lines[first])
        new = [f"{' ' * dash}{'  ' if n else '- '}{line}" for n, line in enumerate(written(step))]
        gap = [] if lines[self._above_comments(first) - 1].strip() else [""]
        end = self._end(first, dash)
        return self._spliced(end, end, gap + new)

    @property
    def _lines(self) -> list[str]:
        return self.text.splitlines(keepends=True)

    def _end(self, first: int, column: int) -> int:
        """The line after the last that belongs to what starts here."""
        return max(self._deeper(first, column), default=first) + 1

    def _deeper(self, first: int, column: int) -> Iterator[int]:
        for number, line in enumerate(self._lines[first + 1 :], first + 1):
            if line.strip() and _indent(line) > column:
                yield number
            elif line.strip() and not line.lstrip().startswith("#"):
                return

    def _above_comments(self, line: int) -> int:
        column = _indent(self._lines[line])
        while self._lines[line - 1].startswith(" " * column + "#"):
            line -= 1
        return line

    def _spliced(self, start: int, stop: int, new: Sequence[str]) -> "Workflow":
        lines, ending = self._lines, "\r\n" if "\r\n" in self.text else "\n"
        above = "".join(lines[:start])
        above += "" if above.endswith("\n") else ending
        return Workflow(above + "".join(line + ending for line in new) + "".join(lines[stop:]))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))
