"""The parts that make up support for a language. The imports lead to each part's protocol."""

from dataclasses import dataclass

from fixit.languages.edits.table import EditTable
from fixit.languages.fixing import Fixer
from fixit.languages.grammar import Grammar
from fixit.languages.inspector import Inspector
from fixit.languages.logs.format import LogFormat
from fixit.languages.mending import Mender
from fixit.languages.packaging import Packaging
from fixit.languages.running.harness import Ecosystem
from fixit.languages.toolchain import Toolchain


@dataclass(frozen=True, eq=False)
class Language:
    name: str
    suffixes: tuple[str, ...]
    log_formats: tuple[LogFormat, ...] = ()
    grammar: Grammar | None = None
    inspector: Inspector | None = None
    ecosystem: Ecosystem | None = None
    packaging: Packaging | None = None
    toolchain: Toolchain | None = None
    edits: EditTable | None = None
    fixers: tuple[Fixer, ...] = ()
    mender: Mender | None = None
