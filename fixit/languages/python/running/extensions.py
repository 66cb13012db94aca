"""Finds the project's compiled modules, and tells when they no longer match its source."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from fixit.core.trees import Entry, Tree
from fixit.languages.folders import folder_of, is_under, path_in
from fixit.languages.project import Project
from fixit.languages.python.conventions import nearest_with
from fixit.languages.python.running.environment import Environment

COMPILED = re.compile(r"\.(so(\.[\d.]+)?|dylib)$")
_SOURCE = re.compile(r"\.([ch](pp|xx)?|cc|hh|pyx|px[di]|rs|f90)$")
_MANIFESTS = ("setup.py", "pyproject.toml")

Sources = frozenset[tuple[str, Entry]]


@dataclass(frozen=True)
class Extensions:
    """The compiled modules of one project, for one interpreter."""

    folder: str  # the project's, in the tree
    python: str
    modules: tuple[Path, ...]
    built_from: Sources | None  # None when a source is newer than a module

    def uses_setuptools(self, tree: Tree) -> bool:
        script, settings = (path_in(self.folder, name) for name in _MANIFESTS)
        declared = settings in tree.entries and b"ext-modules" in tree.read(settings)
        return declared or script in tree.entries


def in_place(project: Project, python: str) -> list[Extensions]:
    modules = {project.root / path: path for path in project.ignored if COMPILED.search(path)}
    return _by_project(project, python, modules)


def installed(
    project: Project, environment: Environment, copies: Mapping[Path, str]
) -> list[Extensions]:
    """Those in the copies of the project that this environment holds."""
    modules = {
        module: source
        for copy, source in copies.items()
        if any(map(copy.is_relative_to, environment.site_packages))
        for module in (copy, *copy.rglob("*.so"))
        if module.suffix == ".so"
    }
    return _by_project(project, str(environment.python), modules)


def spare_setuptools() -> list[Path]:
    """fixit's own. Installers build in an environment that they then throw away."""
    distribution = metadata.distribution("setuptools")
    names = ("setuptools", "_distutils_hack", f"setuptools-{distribution.version}.dist-info")
    return [Path(str(distribution.locate_file(name))) for name in names]


def _by_project(project: Project, python: str, modules: Mapping[Path, str]) -> list[Extensions]:
    """`modules` gives the place in the tree that each one belongs to."""
    grouped = defaultdict(list)
    for module, place in sorted(modules.items()):
        if module.is_file() and not module.is_symlink():
            grouped[_project_folder(project.tree, place)].append(module)
    found = []
    for folder, own in grouped.items():
        sources = sources_in(project.tree, folder)
        if code := [project.root / path for path, _ in sources if _SOURCE.search(path)]:
            built_from = None if _is_stale(own, code) else sources
            found.append(Extensions(folder, python, tuple(own), built_from))
    return found


def _project_folder(tree: Tree, place: str) -> str:
    return nearest_with(tree, folder_of(place), _MANIFESTS) or "."


def sources_in(tree: Tree, folder: str) -> Sources:
    script = path_in(folder, "setup.py")
    return frozenset(
        (path, entry)
        for path, entry in tree.entries.items()
        if path == script or (_SOURCE.search(path) and is_under(path, folder))
    )


def _is_stale(modules: Iterable[Path], sources: Iterable[Path]) -> bool:
    built = min(module.stat().st_mtime_ns for module in modules)
    return any(not file.exists() or file.stat().st_mtime_ns > built for file in sources)
