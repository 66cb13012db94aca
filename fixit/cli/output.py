"""Writes to the terminal. Whatever came from a log, source or a model stays text."""

import os
import re
import sys
from functools import cache
from typing import TYPE_CHECKING

import msgspec

from fixit.core.errors import Interrupted
from fixit.core.redaction import Redactor, secret_values
from fixit.core.text import printable

if TYPE_CHECKING:
    from rich.console import Console

Part = str | tuple[str, str]  # text, or text and its style

_LABEL_WIDTH = 8
_WORKFLOW_COMMAND = re.compile(r"(?m)^(\s*:)(?=:)|(##)(?=\[)")


@cache
def redactor() -> Redactor:
    return Redactor(secret_values(os.environ))


def safe(text: str) -> str:
    """GitHub's runner obeys a line that starts with `::`, and `##[` anywhere."""
    return _WORKFLOW_COMMAND.sub(r"\g<0> ", redactor()(printable(text)))


@cache
def console(stderr: bool) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def say(*parts: Part, indent: int = 0, stderr: bool = False, wrap: bool = True) -> None:
    stream = sys.stderr if stderr else sys.stdout
    pieces = [(part, "") if isinstance(part, str) else part for part in parts]
    if not stream.isatty():  # plain lines, with no wait for rich to load
        line = safe(" " * indent + "".join(text for text, _ in pieces))
        encodable = line.encode(stream.encoding, "replace").decode(stream.encoding)
        print(encodable, file=stream, flush=True)
        return
    from rich.text import Text

    terminal = console(stderr)
    text = Text.assemble(*((safe(words), style) for words, style in pieces))
    # A line that starts with a label keeps its other rows out of the labels' column.
    first = pieces[0][0] if pieces else ""
    hang = _LABEL_WIDTH if len(first) == _LABEL_WIDTH and first.endswith(" ") else 0
    label, rest = text[:hang], text[hang:]
    for row in rest.wrap(terminal, terminal.width - indent - hang) if wrap else [rest]:
        row.rstrip()
        terminal.print(Text(" " * indent) + label + row, soft_wrap=True)
        label = Text(" " * hang)


def has_a_person() -> bool:
    """Some CI services give each job a terminal."""
    return sys.stdin.isatty() and sys.stdout.isatty() and not os.environ.get("CI")


def confirm(question: str) -> bool:
    print(f"\n{question} [y/N] ", end="", flush=True)  # `input` would write it to stderr
    try:
        return input().strip().lower() in ("y", "yes")
    except (EOFError, Interrupted):  # the run is over, so there is nothing to resume
        say()
        return False


def complain(cause: str, remedy: str) -> None:
    say(("fixit: ", "bold red"), cause, stderr=True)
    say(remedy, stderr=True)


def print_json(value: object) -> None:
    encoded = msgspec.json.format(msgspec.json.encode(value)).replace(b"##[", rb"#\u0023[")
    sys.stdout.buffer.write(encoded + b"\n")
    sys.stdout.flush()
