"""Tells a package that is missing from an import that is wrong."""

import re
from collections.abc import Sequence
from pathlib import Path

from fixit.core.checks import Failure
from fixit.languages.folders import upwards
from fixit.languages.javascript.running.packages import Package

_UNRESOLVED = re.compile(
    r"(?:Cannot find (?:module|package)|Failed to (?:resolve import|load url)) "
    r"""['"]?((?:@[\w.-]+/)?\w[\w.-]*)|\b([\w-]+): (?:command )?not found"""
)


def missing_dependency(failure: Failure, root: Path, packages: Sequence[Package]) -> str | None:
    """A package that a manifest asks for and that is not installed. Any other name is a slip."""
    if not (match := _UNRESOLVED.search(failure.message)):
        return None
    name = match[1] or match[2].replace("tsc", "typescript")
    for package in (package for package in packages if name in package.dependencies):
        folders = (root / folder for folder in upwards(package.folder))
        places = (path for f in folders for path in (f / "node_modules" / name, f / ".pnp.cjs"))
        if not any(path.exists() for path in places):
            return name
    return None


def copies(root: Path, packages: Sequence[Package]) -> list[tuple[Package, Path]]:
    """The repository's own packages that are installed as copies, each with its copy."""
    by_name = {package.name: package for package in packages}
    return [
        (by_name[name], copy)
        for user in packages
        for name, version in user.dependencies.items()
        if name in by_name and version.startswith("file:")
        for copy in (root / folder / "node_modules" / name for folder in upwards(user.folder))
        if copy.exists() and copy.resolve() != (root / by_name[name].folder).resolve()
    ]
