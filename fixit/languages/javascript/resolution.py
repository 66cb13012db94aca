"""Which file an import leads to. Where that is a built one, its source is meant."""

import json
import posixpath
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from fixit.languages.folders import folder_of, path_in, upwards
from fixit.languages.grammar import Files, Name
from fixit.languages.javascript.running.packages import strings_in

SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs")
_SUFFIX = re.compile(r"(\.d)?\.[cm]?[jt]sx?$")
_BUILT = re.compile(
    r"(^|/)(dist|lib|build|out|esm?|cjs)(/(esm?|cjs|commonjs|src|types))?/(?!.*/src/)"
)
_NOT_JSON = re.compile(r'("(?:\\.|[^"\\])*")|//.*|/\*[\s\S]*?\*/|,(?=\s*[}\]])')
_MOST_EXTENDED = 8


def modules(name: Name, importer: str, files: Files) -> Iterator[tuple[str, Name]]:
    """A module's members and those of its default export are often used for each other."""
    specifier, rest = name[0], name[1:]
    if not specifier:
        yield importer, rest
        return
    found = (p for stem in _stems(specifier, importer, files) for p in _spellings(stem, files))
    if path := next(found, None):
        yield path, rest
        yield path, rest[1:] if rest[:1] == ("default",) else ("default", *rest)


def _stems(specifier: str, importer: str, files: Files) -> Iterator[str]:
    if specifier.startswith("."):
        stem = _joined(importer, specifier)
        yield stem
        yield from _exported(posixpath.normpath(f"{stem}/package.json"), ".", files)
        return
    for config in _above(importer, ("tsconfig.json", "jsconfig.json"), files)[:1]:
        yield from _aliased(specifier, config, files)
    for manifest in _above(importer, ("package.json",), files)[:1]:
        private = _mapped(specifier, _read(manifest, files).get("imports"))
        yield from (_joined(manifest, target) for target in private)
        if specifier.startswith(("@/", "~/")):  # the usual aliases of bundlers and test runners
            yield _joined(manifest, f"src/{specifier[2:]}")
    for manifest in files.ending_with("package.json"):
        package = str(_read(manifest, files).get("name"))
        if f"{specifier}/".startswith(f"{package}/"):
            yield from _exported(manifest, f".{specifier.removeprefix(package)}", files)


def _spellings(stem: str, files: Files) -> Iterator[str]:
    for place in (stem, _BUILT.sub(r"\1src/", stem, count=1)):
        bare = _SUFFIX.sub("", place)
        endings = (*SUFFIXES, ".json", *(f"/index{suffix}" for suffix in SUFFIXES))
        paths = (posixpath.normpath(path) for path in (place, *(bare + end for end in endings)))
        yield from (path for path in paths if path in files and not path.endswith(".d.ts"))


def _exported(manifest: str, subpath: str, files: Files) -> Iterator[str]:
    package = _read(manifest, files)
    exports = package.get("exports")
    if not (isinstance(exports, dict) and any(key.startswith(".") for key in exports)):
        exports = {".": [exports, *map(package.get, ("source", "main", "module"))]}
    targets = [*_mapped(subpath, exports), subpath, f"src/{subpath}"]
    return (_joined(manifest, target) for target in targets if manifest in files)


def _aliased(specifier: str, config: str, files: Files) -> Iterator[str]:
    """By `paths` and `baseUrl`."""
    options = _compiler_options(config, files)
    home, paths = options.get("paths", ("", None))
    home, base = options.get("baseUrl", (home, "."))
    targets = [*_mapped(specifier, paths), *([specifier] if "baseUrl" in options else [])]
    return (_joined(home, f"{base}/{target}") for target in targets)


def _compiler_options(config: str, files: Files) -> dict[str, tuple[str, Any]]:
    """Each with the file that sets it, which may be one that this configuration extends."""
    options: dict[str, tuple[str, Any]] = {}
    for _ in range(_MOST_EXTENDED):
        settings = _read(config, files)
        if isinstance(own := settings.get("compilerOptions"), dict):
            options = {name: (config, value) for name, value in own.items()} | options
        if not (extended := next(strings_in(settings.get("extends")), None)):
            break
        config = _joined(config, extended.removesuffix(".json") + ".json")
    return options


def _mapped(specifier: str, table: object) -> Iterator[str]:
    """What a table of patterns such as `@app/*` maps a specifier to."""
    for pattern, targets in table.items() if isinstance(table, dict) else ():
        if match := re.fullmatch(re.escape(pattern).replace(r"\*", "(.*)", 1), specifier):
            yield from (path.replace("*", "".join(match.groups())) for path in strings_in(targets))


def _above(path: str, names: tuple[str, ...], files: Files) -> list[str]:
    paths = (path_in(folder, name) for folder in upwards(folder_of(path)) for name in names)
    return [path for path in paths if path in files]


def _joined(file: str, relative: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(file), relative))


def _read(path: str, files: Files) -> dict[str, Any]:
    return _decoded(files.text(path))


@cache
def _decoded(text: str) -> dict[str, Any]:
    """TypeScript allows comments and trailing commas. The first pass can leave such a comma."""
    try:
        settings = json.loads(_NOT_JSON.sub(r"\1", _NOT_JSON.sub(r"\1", text)))
    except (ValueError, RecursionError):
        return {}
    return settings if isinstance(settings, dict) else {}
