"""Packages that are installed in editable mode from folders outside the checkout."""

import ast
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from fixit.languages.python.conventions import PROJECT_FILES

_SIGNS_OF_A_PROJECT = (*PROJECT_FILES, ".git")
_MAPPING = re.compile(r"(?m)^MAPPING\b[^=]*= (\{.*\})$")


def find_siblings(site: Path, root: Path) -> list[Path]:
    """Their importable code, and nothing else of the folders that it lies in."""
    paths = (Path(os.path.normpath(path)) for path in (*_on_the_path(site), *_mapped(site)))
    apart = (p for p in paths if not (p.is_relative_to(root) or root.is_relative_to(p)))
    return sorted(path for path in apart if path.exists() and not path.is_relative_to(site))


def _on_the_path(site: Path) -> Iterator[Path]:
    for file in site.glob("*.pth"):
        for line in os.fsdecode(file.read_bytes()).splitlines():
            if line.strip() and not line.startswith(("#", "import ")):
                yield from _importable(site / line.rstrip(), file.stem)


def _importable(folder: Path, distribution: str) -> list[Path]:
    """Beside its packages, the top of a project holds settings, scripts and data."""
    is_top = any(os.path.lexists(folder / name) for name in _SIGNS_OF_A_PROJECT)
    words = re.sub(r"[-.]", "_", distribution.lower())
    return [
        entry
        for entry in (folder.glob("[!.]*") if os.access(folder, os.R_OK) else ())
        if (entry / "__init__.py").is_file()
        or entry.suffix in (".egg-info", ".so")
        or (_holds_code(entry) and (not is_top or f"_{entry.stem.lower()}_" in f"_{words}_"))
    ]


def _holds_code(entry: Path) -> bool:
    return entry.suffix == ".py" or (entry.name.isidentifier() and any(entry.rglob("*.py")))


def _mapped(site: Path) -> Iterator[Path]:
    """setuptools names each package in an import hook, and leaves the `.py` off a lone module."""
    for finder in site.glob("__editable__*_finder.py"):
        for mapping in _MAPPING.findall(finder.read_text(encoding="utf-8")):
            with suppress(ValueError, SyntaxError):
                for path in ast.literal_eval(mapping).values():
                    yield from (Path(path), Path(f"{path}.py"))
