"""Compiles a tree's extension modules in a sandbox, once for each version of their source."""

import re
from collections.abc import Mapping
from pathlib import Path

from fixit.core.checks import Failure, Frame
from fixit.core.errors import FixitError
from fixit.core.trees import Tree
from fixit.languages.folders import path_in
from fixit.languages.python.running import chores
from fixit.languages.python.running.extensions import (
    Extensions,
    Sources,
    sources_in,
    spare_setuptools,
)
from fixit.languages.python.running.setup import Setup
from fixit.languages.running.harness import BuildError
from fixit.sandbox.base import Completed, Sandbox

_SECONDS = 1800
_SHOWN = 3000
# As compilers print an error, and as Cython does.
_ERROR = re.compile(r"(?m)^(\S+?\.(?:\w+(?=:[\d:]+ (?:fatal )?error)|p[xy][xdi])):(\d+):")

Modules = Mapping[Path, bytes | None]  # None for one that has to go


class Builder:
    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._built: dict[tuple[Extensions, Sources], Modules | Failure] = {}

    def outdated(self, sandbox: Sandbox, tree: Tree, cold: bool) -> Modules:
        """What to write over the host's compiled modules, so that they match `tree`."""
        modules: dict[Path, bytes | None] = {}
        for each in self._setup.extensions:
            if (sources := sources_in(tree, each.folder)) == each.built_from:
                continue
            if cold or (each, sources) not in self._built:
                self._built[each, sources] = self._rebuild(sandbox, tree, each)
            if isinstance(built := self._built[each, sources], Failure):
                raise BuildError(built)
            modules |= built
        return modules

    def _rebuild(self, sandbox: Sandbox, tree: Tree, extensions: Extensions) -> Modules | Failure:
        """A module that is not built anew is removed, for make to build or for tests to miss."""
        if not extensions.uses_setuptools(tree):
            if self._is_built_by_make(extensions):
                return dict.fromkeys(extensions.modules)
            raise self._unbuildable(
                tree, extensions, "fixit rebuilds only with setuptools or make."
            )
        done = _build(sandbox, tree, extensions)
        results = {Path(file.name).name: file.read() for file in sandbox.collect("built")}
        # An optional extension fails with status 0, and tests would pass on its Python fallback.
        if failure := _compile_error(done.output, tree, extensions.folder):
            return failure
        if done.exit_status or not (results or self._is_built_by_make(extensions)):
            raise self._unbuildable(tree, extensions, done.output[-_SHOWN:].strip())
        return {module: results.get(str(n)) for n, module in enumerate(extensions.modules)}

    def _is_built_by_make(self, extensions: Extensions) -> bool:
        """A makefile that only runs the tests would leave them to pass on a Python fallback."""
        signs = {"shared", "build_ext", *(module.name for module in extensions.modules)}
        return "make" in self._setup.names and not signs.isdisjoint(self._setup.names)

    def _unbuildable(self, tree: Tree, extensions: Extensions, why: str) -> Exception:
        name = extensions.modules[0].name
        if tree.id == self._setup.project.tree.id:
            cause = f"{name} is older than its source, and could not be rebuilt: {why[-500:]}"
            return FixitError(cause, "Build the project again, and then run fixit.")
        message = f"{name} could not be rebuilt: {why}"
        return BuildError(Failure(name, error_type="BuildError", message=message, hides=""))


def _build(sandbox: Sandbox, tree: Tree, extensions: Extensions) -> Completed:
    sandbox.reset(tree)
    sandbox.put({"scripts/build.py": chores.recorder()["build.py"], "built/_": b""})
    paths = [sandbox.exchange / "scripts/build.py", sandbox.exchange / "built"]
    paths += [spare_setuptools()[0].parent, *extensions.modules]
    argv = [extensions.python, "-BWignore", *map(str, paths)]
    env = {"CYTHON_FORCE_REGEN": "1"}  # file times mean nothing in a copy of the tree
    return sandbox.run(argv, timeout=_SECONDS, cwd=extensions.folder, env=env)


def _compile_error(output: str, tree: Tree, folder: str) -> Failure | None:
    for match in _ERROR.finditer(output):
        if (path := path_in(folder, match[1])) in tree.entries:
            message = output[match.start() :][:_SHOWN].strip()
            frames = (Frame(path, int(match[2])),)
            return Failure(path, path, int(match[2]), "CompileError", message, frames, hides="")
    return None
