"""Which file a Rust path leads to."""

import posixpath
import re
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import PurePosixPath

from fixit.languages.grammar import Files, Name

_ROOTS = ("lib.rs", "main.rs")
_OWNS_FOLDER = re.compile(r"(^|/)((lib|main|mod)|(tests|benches|examples|bin)/[^/]+)\.rs$")


def modules(name: Name, importer: str, files: Files) -> Iterator[tuple[str, Name]]:
    """An inline module has no file, so its `super` is the importer itself."""
    name = name[1:] if name[0] == "self" and name[1:] else name
    head, rest = name[0], name[1:]
    starts: list[tuple[str | None, Name]]
    if head == "super":
        starts = [(importer, rest), (_parent(importer, files), rest)]
    elif head == "crate":
        starts = [(_crate_root(importer, files), rest)]
    elif not child(importer, head, files) and (library := _library(head, files)):
        starts = [(library, rest)]
    else:
        starts = [(importer, name)] if rest or child(importer, head, files) else []
    for path, sought in starts:
        # A function may have the name of the module that it is in.
        yield from reversed(descend(path, sought, files)[-2:]) if path else ()


def descend(path: str, name: Name, files: Files) -> list[tuple[str, Name]]:
    """Each file on the way down, with what is left of the name there."""
    way = [(path, name)]
    while name and (below := child(way[-1][0], name[0], files)):
        way.append((below, name := name[1:]))
    return way


def child(path: str, module: str, files: Files) -> str | None:
    folder = posixpath.dirname(path) if _OWNS_FOLDER.search(path) else path.removesuffix(".rs")
    stem = posixpath.join(folder, module.removeprefix("r#"))
    found = (p for p in (f"{stem}.rs", f"{stem}/mod.rs") if p in files and p != path)
    return next(found, None)


def beside(path: str, files: Files) -> list[str]:
    """The other source files of a file's crate."""
    folder = "".join(_crate_root(path, files).rpartition("/")[:2])
    return [p for p in files.of_kind(".rs") if p.startswith(folder) and p != path]


def _parent(path: str, files: Files) -> str | None:
    folder = posixpath.dirname(path.removesuffix("/mod.rs"))
    inside = (posixpath.join(folder, name) for name in ("mod.rs", *_ROOTS))
    return next((p for p in (f"{folder}.rs", *inside) if p in files and p != path), None)


def _crate_root(path: str, files: Files) -> str:
    for folder in PurePosixPath(path).parents:
        for root in (str(folder / name) for name in _ROOTS):
            if root in files:
                return path if path.endswith(_ROOTS) else root
        if str(folder / "Cargo.toml") in files:
            break
    return path


def _library(crate: str, files: Files) -> str | None:
    for manifest in files.ending_with("Cargo.toml"):
        name, path = _library_in(files.text(manifest))
        if name == crate:
            path = posixpath.normpath(posixpath.join(posixpath.dirname(manifest), path))
            return path if path in files else None
    return None


@cache
def _library_in(manifest: str) -> tuple[str, str]:
    """Its name and its root file."""
    try:
        tables = tomllib.loads(manifest)
        library = {**tables.get("package", {}), **tables.get("lib", {})}
    except (tomllib.TOMLDecodeError, TypeError):
        library = {}
    return str(library.get("name", "")).replace("-", "_"), str(library.get("path", "src/lib.rs"))
