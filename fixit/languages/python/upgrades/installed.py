"""Answers questions about installed packages, without importing them.

This runs in the sandbox, on the project's Python (3.8 or later), with one call appended. It shows
no file outside the site folders, and never part of a line or of a key, which redaction would miss.
"""

from __future__ import annotations

import ast
import json
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatch
from functools import lru_cache
from pathlib import Path
from typing import Any

FOLDER = "site-packages/"
ROOM = 3600  # characters; a probe's output is cut at 4,000
LONGEST_LINE = 300
LARGEST_FILE = 2_000_000
MOST_PACKAGES, MOST_MODULES, MOST_DEFINITIONS = 5, 4, 3
CHANGELOG = re.compile(r"^(?:[^/,\n]+/){1,2}(?:change|history|news|release)[^/,\n]*", re.I | re.M)
DEFINITIONS = (ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)


def survey(leads: dict[str, Any]) -> str:
    involved = {re.split(r"[/.]", path)[1] for path, _ in leads["places"]} | {*leads["used"]}
    involved.update(top for top in leads["imported"] if _defines(top, leads["types"]))
    packages = [_package(path, involved) for path in _matching("*.dist-info")]
    chosen = [p for p in packages if p["involved"] or p["name"] in leads["packages"]]
    chosen.sort(key=lambda package: (not package["involved"], package["name"]))
    sources = ["".join(_lines(path)[n - 1 : n]).strip() for path, n in leads["places"]]
    return json.dumps({"packages": chosen[:MOST_PACKAGES], "sources": sources})


def read(path: str, start: int, end: int) -> str:
    if (place := _located(path)) and place.is_dir():
        names = sorted(each.name for each in place.iterdir() if each.name != "__pycache__")
        return " ".join(_fitting(names, ROOM))
    if not (lines := _lines(path)):
        return f"Error: There is no installed text file {path}."
    if (first := max(start, 1)) > (last := min(end or len(lines), len(lines))):
        return f"Error: That range is empty: {path} has {len(lines)} lines."
    shown = _fitting(lines[first - 1 : last], ROOM)
    reached = first + len(shown) - 1
    more = [f"[To go on, read with start={reached + 1}.]"] if reached < last else []
    return "\n".join([f"{path}:{first}-{reached} of {len(lines)} lines", *shown, *more])


def define(symbol: str, path: str) -> str:
    parts = re.findall(r"\w+", symbol) or ["?"]
    found = [
        (owner not in ("", *parts), len(file), file, node.lineno, node.end_lineno or 0)
        for file in _sources(path or FOLDER + parts[0])
        for owner, node in _definitions(file, parts[-1])
    ]
    if not found:
        return ""
    best, *others = (each[2:] for each in sorted(found)[:MOST_DEFINITIONS])
    return "\n".join([read(*best), *(f"Also at {file}:{line}" for file, line, _ in others)])


def search(regex: str, glob: str) -> str:
    try:
        pattern = re.compile(regex)
    except re.error as error:
        return f"Error: Bad search: {error}"
    top = glob.split("/")[1] or "*"
    rows = (
        f"{path}:{number}: {line.strip()}"
        for start in _matching(top)
        for path in _files(start)
        if fnmatch(path, glob.replace("**/", "*")) or fnmatch(path, f"{glob.rstrip('/')}/*")
        for number, line in enumerate(_lines(path), 1)
        if pattern.search(line)
    )
    shown = _fitting(rows, ROOM)
    more = ["[There are more. Narrow the search.]"] if next(rows, None) else []
    return "\n".join(shown + more) or "No line matches."


def _package(info: str, involved: set[str]) -> dict[str, Any]:
    name, _, version = Path(info).stem.partition("-")
    record = _text(f"{info}/RECORD")
    modules = sorted({*re.findall(r"^([A-Za-z]\w*)(?:/|\.py,)", record, re.M)})
    changelogs = [path for path in CHANGELOG.findall(record) if ".py" not in path]
    return {
        "name": re.sub(r"[_.]+", "-", name).lower() if modules else "",  # none if it is editable
        "version": version,
        "modules": modules[:MOST_MODULES],
        "notes": FOLDER + changelogs[0] if changelogs else f"{info}/METADATA",
        "involved": not involved.isdisjoint(modules),
    }


def _defines(module: str, types: list[str]) -> bool:
    pattern = re.compile(rf"^class ({'|'.join(types)})\b", re.M)
    return bool(types) and any(pattern.search(_text(path)) for path in _sources(FOLDER + module))


def _definitions(path: str, name: str) -> Iterator[tuple[str, ast.stmt]]:
    text = _text(path)
    if re.search(rf"(def|class) {name}\b", text):
        with suppress(SyntaxError):
            for parent in ast.walk(ast.parse(text)):
                named = {
                    n.name: n for n in ast.iter_child_nodes(parent) if isinstance(n, DEFINITIONS)
                }
                if name in named:  # of a function's overloads, the last one is the real one
                    yield getattr(parent, "name", ""), named[name]


def _sources(path: str) -> list[str]:
    return [file for file in (*_files(path), *_files(f"{path}.py")) if file.endswith(".py")]


def _files(path: str) -> list[str]:
    if not (place := _located(path)):
        return []
    inside = sorted(each.relative_to(place) for each in place.rglob("*") if each.is_file())
    return [f"{path.rstrip('/')}/{each}" for each in inside if each.suffix != ".pyc"] or [path]


def _matching(pattern: str) -> list[str]:
    places = (place for site in _sites() for place in sorted(site.iterdir()))
    return [FOLDER + place.name for place in places if fnmatch(place.name, pattern)]


def _lines(path: str) -> list[str]:
    text = _text(path)
    lines = text.rstrip("\n").split("\n") if text else []
    return [line if len(line) <= LONGEST_LINE else "[a long line]" for line in lines]


def _text(path: str) -> str:
    place = _located(path)
    if place and place.is_file() and place.stat().st_size <= LARGEST_FILE:
        with suppress(OSError):
            text = place.read_text(encoding="utf-8", errors="replace")
            return "" if "\0" in text or "PRIVATE KEY-----\n" in text else text
    return ""


def _located(path: str) -> Path | None:
    """Where a path really leads, provided that is in a site folder."""
    for site in _sites():
        with suppress(OSError, RuntimeError, ValueError):  # not there, or a loop of links
            place = (site / path.partition("/")[2]).resolve(strict=True)
            if site in (place, *place.parents):
                return place
    return None


@lru_cache(maxsize=1)
def _sites() -> list[Path]:
    named = (
        Path(entry) for entry in sys.path if entry.endswith(("site-packages", "dist-packages"))
    )
    return [site.resolve() for site in named if site.is_dir()]


def _fitting(rows: Iterable[str], room: int) -> list[str]:
    kept = []
    for row in rows:
        if (room := room - len(row) - 1) < 0:
            break
        kept.append(row)
    return kept
