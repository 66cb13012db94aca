"""The command that runs a project's tests."""

import re
import shlex
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

_NEEDS_SHELL = re.compile(r"[|&;<>$`*?~()\n]")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")


class Service(Struct, frozen=True):
    """A server that the tests expect, of which each trial gets a throwaway copy."""

    kind: Literal["postgres", "redis"]
    host: str
    port: int
    image: str
    user: str = "postgres"
    database: str = "postgres"
    password: str = ""


class Prebuilt(Struct, frozen=True, tag=True):
    name: str


class Dockerfile(Struct, frozen=True, tag=True):
    """An image that the project builds. The paths are relative to the repository's root."""

    context: str
    path: str
    arguments: dict[str, str] = {}
    target: str | None = None


class Generated(Struct, frozen=True, tag=True):
    """An image that fixit builds, from a recipe in `sandbox-images` and what CI says."""

    base: str | None = None
    versions: dict[str, str] = {}  # by runtime
    setup: tuple[tuple[str, ...], ...] = ()  # the job's commands, which may name tools to install


Image = Prebuilt | Dockerfile | Generated


class Command(Struct, frozen=True):
    argv: tuple[str, ...]
    directory: str = "."  # relative to the repository's root
    # What the project's CI adds to it:
    env: dict[str, str] = {}
    checks: tuple["Command", ...] = ()  # the job's other steps, such as a type checker
    unproved: tuple[str, ...] = ()  # other jobs and platforms
    services: tuple[Service, ...] = ()
    image: Image | None = None  # None to borrow this machine's toolchain

    @classmethod
    def from_words(cls, words: Sequence[str], directory: str) -> "Command":
        """As typed after `--`, where people also quote the whole line or start with `NAME=x`."""
        if len(words) == 1 and " " in words[0]:
            return cls.from_line(words[0], directory)
        return cls(("env", *words) if _ASSIGNMENT.match(words[0]) else tuple(words), directory)

    @classmethod
    def from_line(cls, line: str, directory: str) -> "Command":
        try:
            words = shlex.split(line)
        except ValueError:
            words = []
        if not words or _NEEDS_SHELL.search(line) or _ASSIGNMENT.match(line):
            # As in CI, a failure anywhere in the line fails it, also before a `| tee`.
            words = ["bash", "-eo", "pipefail", "-c", line]
        return cls(tuple(words), directory)

    @property
    def words(self) -> list[str]:
        """Every word, those of a shell line included."""
        return [word for part in self.argv for word in (part, *re.findall(r"[^\s;&|'\"()]+", part))]

    def __str__(self) -> str:
        return self.argv[4] if self.argv[:2] == ("bash", "-eo") else shlex.join(self.argv)
