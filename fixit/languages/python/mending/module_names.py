"""From files to the names of their modules, and back."""

import ast
from pathlib import PurePosixPath

from fixit.core.trees import Tree
from fixit.languages.grammar import Files
from fixit.languages.python.grammar import PythonGrammar


def module_name(tree: Tree, path: str) -> str:
    """From the outermost package that holds it."""
    file = PurePosixPath(path).with_suffix("")
    packages = [f for f in file.parents if f.name and f"{f}/__init__.py" in tree.entries]
    top = packages[-1].parent if packages else file.parent
    return ".".join(file.relative_to(top).parts).removesuffix(".__init__")


def package_of(tree: Tree, path: str) -> str:
    name = module_name(tree, path)
    return name if path.endswith("__init__.py") else name.rpartition(".")[0]


def imported_from(tree: Tree, path: str, node: ast.ImportFrom) -> str:
    parts = package_of(tree, path).split(".")
    package = parts[: len(parts) - node.level + 1] if node.level else []
    return ".".join(filter(None, [*package, node.module]))


def spelt_from(tree: Tree, path: str, module: str, relative: bool) -> str:
    """How a `from` statement in this file names a module."""
    here, there = package_of(tree, path).split("."), module.split(".")
    if not (relative and module) or here[0] != there[0]:
        return module
    shared = max(n for n in range(1, len(here) + 1) if here[:n] == there[:n])
    return "." * (len(here) - shared + 1) + ".".join(there[shared:])


def files_of(tree: Tree, module: str) -> list[str]:
    stem = module.rpartition(".")[2]
    named = (p for p in tree.entries if p.endswith((f"{stem}.py", f"{stem}/__init__.py")))
    return [path for path in named if module_name(tree, path) == module]


def loaded_file(tree: Tree, importer: str, module: str) -> str | None:
    """The project's file that an import would load. `module` may start with dots."""
    found = PythonGrammar().modules((module,), importer, Files(tree))
    return next((path for path, _ in found), None)
