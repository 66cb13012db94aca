"""Python's source: its syntax, its import system, and the conventions of pytest and unittest."""

import io
import posixpath
import re
import tokenize
from collections.abc import Iterator
from pathlib import PurePosixPath

from fixit.core.checks import CheckId
from fixit.languages.grammar import Definition, Files, Name
from fixit.languages.python.conventions import is_test
from fixit.languages.python.outline import outline
from fixit.languages.python.usage import usage


class PythonGrammar:
    is_test = staticmethod(is_test)
    outline = staticmethod(outline)
    usage = staticmethod(usage)

    def encoding(self, data: bytes) -> str | None:
        try:
            return tokenize.detect_encoding(io.BytesIO(data).readline)[0]
        except (SyntaxError, UnicodeError, LookupError):
            return None

    def may_define(self, name: str, text: str) -> bool:
        word = re.escape(name)
        defines = re.compile(rf"(def|class)\s+{word}\b|(?<![\w.]){word}\b[\w ,)\]]*(:|=(?!=))")
        return any(defines.search(line) for line in text.splitlines() if name in line)

    def modules(self, name: Name, importer: str, files: Files) -> Iterator[tuple[str, Name]]:
        module, rest = name[0], name[1:]
        # What a package defines hides a submodule of the same name, so the package comes first.
        for depth in range(len(rest) + 1):
            if path := _module_file(module, rest[:depth], importer, files):
                yield path, rest[depth:]
                if not path.endswith("__init__.py"):
                    return

    def member_files(self, cls: Definition, files: Files) -> list[str]:
        return []

    def test_named(self, check: CheckId, files: Files) -> tuple[str, Name] | None:
        path, _, test = check.partition("::")
        if found := files.ending_with(path):
            name = re.split(r"[ \[]", test)[0]  # less its parameters, and what tells runs apart
            # A doctest has the full name of what it documents.
            name = name.split(f"{PurePosixPath(path.removesuffix('/__init__.py')).stem}.", 1)[-1]
            return min(found, key=len), tuple(re.findall(r"\w+", name))
        dotted = tuple(check.partition(" ")[0].split("."))
        return next(reversed(list(self.modules(dotted, "", files))), None)

    def fixture_files(self, path: str) -> Iterator[str]:
        return (str(folder / "conftest.py") for folder in PurePosixPath(path).parents)


def _module_file(module: str, below: Name, importer: str, files: Files) -> str | None:
    absolute = module.lstrip(".")
    stem = posixpath.join(*absolute.split("."), *below)
    if dots := len(module) - len(absolute):
        stem = posixpath.normpath(posixpath.join(importer, *[".."] * dots, stem))
        tails = (posixpath.normpath(f"{stem}/__init__.py"), f"{stem}.py")
        return next((path for path in tails if path in files), None)
    found = [
        path
        for tail in (f"{stem}/__init__.py", f"{stem}.py")
        for path in files.ending_with(tail)
        # Any folder may be on `sys.path`, but for a package: `json` is not `flask/json`.
        if path == tail or f"{path.removesuffix(tail)}__init__.py" not in files
    ]
    return min(found, key=lambda path: _remoteness(path, importer), default=None)


def _remoteness(path: str, importer: str) -> tuple[int, int]:
    shared = PurePosixPath(posixpath.commonpath([path, importer or "."]))
    return -len(shared.parts), path.count("/")
