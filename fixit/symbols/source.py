"""A file's bytes as text that encodes back to the same bytes."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from fixit.languages.grammar import Grammar
from fixit.languages.registry import language_of


@dataclass(frozen=True)
class Source:
    text: str  # line endings untouched
    encoding: str  # for `text.encode(encoding, "surrogateescape")`

    @cached_property
    def lines(self) -> list[str]:
        """Without their endings. Unlike `str.splitlines`, a form feed does not end one."""
        lines = re.sub(r"\r\n?", "\n", self.text).split("\n")
        return lines if lines[-1] else lines[:-1]


def grammar_of(path: str) -> Grammar | None:
    language = language_of(path)
    return language.grammar if language else None


def decode(path: str, data: bytes) -> Source:
    grammar = grammar_of(path)
    if grammar and (declared := grammar.encoding(data)):
        with suppress(LookupError, UnicodeError):
            text = data.decode(declared, "surrogateescape")
            if text.encode(declared, "surrogateescape") == data:
                return Source(text, declared)
    return Source(data.decode("utf-8", "surrogateescape"), "utf-8")
