"""The packages in a repository, as their manifests describe them."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

import msgspec

from fixit.core.trees import Tree
from fixit.languages.folders import is_under, path_in, text_of, upwards

MANIFEST = "package.json"
LOCK_FILES = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "package-lock.json": "npm",
    "npm-shrinkwrap.json": "npm",
}
_DEPENDENCIES = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")


@dataclass(frozen=True)
class Package:
    folder: str  # "." at the root
    manifest: Mapping[str, Any] = field(default_factory=dict, compare=False)

    @property
    def name(self) -> str:
        return str(self.manifest.get("name", ""))

    @property
    def scripts(self) -> dict[str, str]:
        return self._table("scripts")

    @property
    def dependencies(self) -> dict[str, str]:
        return {name: v for key in _DEPENDENCIES for name, v in self._table(key).items()}

    @property
    def entry_points(self) -> list[str]:
        fields = [self.manifest.get(key) for key in ("main", "module", "types", "exports", "bin")]
        return [self.path(target) for target in strings_in(fields)]

    def path(self, inside: str) -> str:
        return path_in(self.folder, inside)

    def holds(self, path: str) -> bool:
        return is_under(path, self.folder)

    def _table(self, key: str) -> dict[str, str]:
        table = self.manifest.get(key)
        return {k: str(v) for k, v in table.items()} if isinstance(table, dict) else {}


def read_package(tree: Tree, folder: str) -> Package:
    """A manifest that is missing or broken says nothing. The package manager will complain."""
    with suppress(ValueError, RecursionError):
        text = text_of(tree, folder, MANIFEST)
        return Package(folder, msgspec.json.decode(text, type=dict[str, Any]))
    return Package(folder)


def packages_in(tree: Tree) -> list[Package]:
    manifests = (PurePosixPath(path) for path in tree.entries if path.endswith(MANIFEST))
    own = (m for m in manifests if m.name == MANIFEST and "node_modules" not in m.parts)
    return [read_package(tree, str(manifest.parent)) for manifest in own]


def packages_upwards(tree: Tree, directory: str) -> list[Package]:
    """One for this folder and for each above it, also where there is no manifest."""
    return [read_package(tree, folder) for folder in upwards(directory)]


def manager_of(tree: Tree, directory: str) -> str:
    """The package manager that the nearest manifest or lock file names."""
    for package in packages_upwards(tree, directory):
        if named := re.match(r"(npm|pnpm|yarn)@", str(package.manifest.get("packageManager"))):
            return named[1]
        for lock, manager in LOCK_FILES.items():
            if package.path(lock) in tree.entries:
                return manager
    return "npm"


def strings_in(value: object) -> Iterator[str]:
    """A field such as `exports` may be one path, or tables and lists of them."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from strings_in(inner)
