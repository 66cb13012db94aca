"""What a package is built into: the folders, such as `dist`, that it needs and the tree lacks."""

import posixpath
import re
from collections.abc import Container, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from fixit.languages.folders import upwards
from fixit.languages.javascript.resolution import SUFFIXES
from fixit.languages.javascript.running.installation import module_folders
from fixit.languages.javascript.running.packages import Package
from fixit.languages.project import Project
from fixit.languages.running.tools import has_link
from fixit.sandbox.folders import walk

_SCRIPTS = ("build", "compile", "prepare", "prepack")
_USUAL = ("dist", "lib", "build", "out")
_CODE = (*SUFFIXES, ".css", ".node", ".wasm")


@dataclass(frozen=True)
class Output:
    project: Project
    package: Package
    in_tree: Container[str]  # the tree's files and folders

    @cached_property
    def paths(self) -> list[str]:
        """The topmost folder or file of each entry point that the tree lacks."""
        package = self.package
        usual = [path for path in map(package.path, _USUAL) if path in self.project.ignored]
        paths = []
        for target in (*package.entry_points, *usual):
            top = next((step for step in upwards(target)[::-1] if step not in self.in_tree), "")
            is_plain = top and not re.search(r"\*|\.\.|node_modules|(^|/)\.git$", top)
            if is_plain and package.holds(top) and f"{top}.js" not in self.in_tree:
                paths.append(top)
        return list(dict.fromkeys(paths))

    @cached_property
    def on_host(self) -> list[Path]:
        """A manifest can name any path, such as `.env` or one behind a committed link."""
        paths = (self.project.root / path for path in self.paths)
        inside = (path for path in paths if path.exists() and not has_link(self.project, path))
        return list(filter(_looks_built, inside))

    def files_on_host(self) -> list[Path]:
        return [file for top in self.on_host for file in _contents(top)]

    @property
    def script(self) -> str | None:
        return next((name for name in _SCRIPTS if name in self.package.scripts), None)

    @property
    def can_exist(self) -> bool:
        return bool(self.paths and (self.script or self.on_host))

    @property
    def is_linked(self) -> bool:
        """An example's manifest may name a package without ever having been installed."""
        root, package = self.project.root, self.package
        links = (root / folder / package.name for folder in module_folders(self.project))
        return any(link.resolve() == (root / package.folder).resolve() for link in links)

    def is_named_in(self, errors: str) -> bool:
        """By the package's name, by that of its built folder, or as `..` from one of its tests."""
        names = [self.package.name, *map(posixpath.basename, self.paths)]
        named = "|".join(re.escape(name) for name in names if name)
        pattern = rf"""['"](?:\.\./?)+['"]|['"/ ](?:{named})['"/]"""
        return any(re.search(pattern, row) for row in errors.splitlines() if self._concerns(row))

    def _concerns(self, row: str) -> bool:
        folder, name = self.package.folder, self.package.name
        return folder == "." or any(word and word in row for word in (folder, name, "'.."))


def _looks_built(path: Path) -> bool:
    return path.name in _USUAL or any(file.name.endswith(_CODE) for file in _contents(path))


def _contents(top: Path) -> Iterable[Path]:
    return [top] if top.is_file() else map(Path, walk(top))
