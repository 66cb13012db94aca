"""What a language knows of the commands that CI runs, and of building an image to run them in."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise
from typing import Protocol

from fixit.core.command import Command, Generated
from fixit.languages.project import Project


class Role(Enum):
    TESTS = auto()
    CHECK = auto()  # a linter, a formatter or a type checker


@dataclass(frozen=True)
class Recipe:
    """How to build one of `sandbox-images`. The whole tree is in its context, as `project/`."""

    name: str
    arguments: Mapping[str, str]
    manifests: Sequence[str]  # the files that decide the dependencies, given as `manifests/`


class Toolchain(Protocol):
    def role(self, command: Command) -> Role | None: ...

    def offline(self, project: Project, command: Command) -> Command | None:
        """The same work with no network in the project's environment, if it is sure to start."""

    def in_image(self, project: Project, command: Command) -> Command:
        """With no path into the host's environment, and with the tree ahead of installed copies."""

    def recipe(self, project: Project, directory: str, image: Generated) -> Recipe: ...


def operands(argv: Sequence[str], valued: Container[str]) -> list[str]:
    """The words after the program that are no option, nor the value of one of the `valued`."""
    words = (word for before, word in pairwise(argv) if before not in valued)
    return [word for word in words if not word.startswith("-")]
