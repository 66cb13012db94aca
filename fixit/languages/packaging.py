"""How a language's dependencies are declared, and how the installed ones are looked into.

Installed files are only ever read by a script in the sandbox, which has nothing else to show.
"""

from collections.abc import Callable, Mapping
from typing import Protocol

from msgspec import Struct

Probe = Callable[[str], str]  # runs a script in the sandbox, and returns the end of its output


class Package(Struct, frozen=True):
    name: str
    version: str
    modules: tuple[str, ...]  # the names that it is imported by
    notes: str  # the path of its changelog, or else of its description
    involved: bool  # the failures point to it


class Leads(Struct, frozen=True):
    """What may point to a package. Paths are as `Packaging.installed_path` gives them."""

    packages: tuple[str, ...]  # whose wanted versions have changed
    places: tuple[tuple[str, int], ...]  # its frames
    used: tuple[str, ...]  # modules that the failing lines or the errors name
    imported: tuple[str, ...]  # modules that count only if they define one of the types
    types: tuple[str, ...]


class Survey(Struct, frozen=True):
    packages: tuple[Package, ...] = ()
    sources: tuple[str, ...] = ()  # the line at each of the places


class Packaging(Protocol):
    @property
    def folder(self) -> str:
        """What the paths of installed files start with, wherever they really are."""

    def wanted(self, path: str, content: bytes) -> Mapping[str, str]:
        """The version that a file asks for, by package. Empty for any other kind of file."""

    def installed_path(self, path: str) -> str | None:
        """The path under `folder`, if this is an installed file."""

    def package_module(self, module: str) -> str | None:
        """The top of an imported module, unless it is local or comes with the toolchain."""

    def survey(self, probe: Probe, leads: Leads) -> Survey: ...

    def read(self, probe: Probe, path: str, start: int, end: int) -> str:
        """Lines of a file, or a folder's names. These three answer in words for a model."""

    def define(self, probe: Probe, symbol: str, path: str) -> str:
        """Empty if it is not found. Without a path, the symbol starts with its module."""

    def search(self, probe: Probe, regex: str, glob: str) -> str: ...
