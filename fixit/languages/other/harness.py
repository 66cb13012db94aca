"""Lends a command the programs that it names, from wherever the user's PATH has them."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from fixit.core.command import Command
from fixit.core.trees import EXECUTABLE, Tree
from fixit.languages.folders import path_in
from fixit.languages.project import Project
from fixit.languages.recipes import scripts_of
from fixit.languages.running.harness import Ecosystem, Harness
from fixit.languages.running.loan import Loan
from fixit.languages.running.tools import (
    find_tool,
    installation_of,
    search_path,
    start_of,
    without_escapes,
)
from fixit.sandbox.base import Sandbox
from fixit.sandbox.system import SEARCH_PATH

_NAME = re.compile(r"(?<![\w./$-])[A-Za-z][\w+.-]*+(?![/=])")
_SHEBANG = re.compile(rb"#!\s*\S*/env +(?:-\S+ +)*([\w.+-]+)")
_IMPLIED = {"make": ("cc", "g++"), "cmake": ("cc", "c++", "make", "ninja")}
_PARTS = ("bin", "lib", "lib64", "libexec", "include", "share", "*-linux-*")  # not its `etc`
_DEPENDENCIES = ("vendor", "vendor/bundle")
_SECONDS = 60


class OtherHarness(Harness):
    def __init__(self, project: Project, command: Command, others: Sequence[Ecosystem]) -> None:
        """The programs of the `others` are left to their own harnesses."""
        self._project, self._command, self._others = project, command, others
        self.can_watch = bool(others)

    @cached_property
    def loan(self) -> Loan:
        if self._command.image:
            return Loan()
        system = SEARCH_PATH.split(os.pathsep)
        programs = [p for p in self._programs() if not p.resolve().is_relative_to("/usr/bin")]
        folders = (p.parent for p in programs if str(p.parent) not in system)
        borrowed = [path for p in programs for path in (p, *self._installation(p))]
        borrowed += self._dependencies()
        env = {"PATH": search_path(folders)}
        return without_escapes(self._project, Loan(tuple(borrowed), env=env))

    def lay_out(self, sandbox: Sandbox, tree: Tree) -> None:
        """make goes by times, and the tree may hold what was built from a file before the patch."""
        if self._holds_binaries and (paths := self._project.changed_in(tree)):
            sandbox.run(["touch", "-c", "--", *paths], timeout=_SECONDS)

    @cached_property
    def _holds_binaries(self) -> bool:
        tree = self._project.tree
        likely = (p for p, e in tree.entries.items() if e.mode == EXECUTABLE or p.endswith(".o"))
        return any(tree.read(path).startswith(b"\x7fELF") for path in likely)

    def _programs(self) -> Iterator[Path]:
        project, directory = self._project, self._command.directory
        pending, seen = list(self._names()), set[str]()
        while pending:
            if (name := pending.pop()) in seen or any(o.owns(name) for o in self._others):
                continue
            seen.add(name)
            program = find_tool(project, name, directory)
            # The environment that fixit itself runs in is often on PATH, and is not the project's.
            if program and program.parent != Path(sys.prefix, "bin") and self._may_lend(program):
                yield program
                pending += [*_IMPLIED.get(name, ()), *_interpreter(start_of(program))]

    def _may_lend(self, program: Path) -> bool:
        """A script of the user's own may hold a password, so only the user can ask for it."""
        if program.name in self._command.words or installation_of(self._project, program):
            return True
        return not start_of(program).startswith(b"#!")

    def _names(self) -> Iterator[str]:
        tree, command = self._project.tree, self._command
        scripts = scripts_of(tree, command)
        yield from _NAME.findall(scripts)
        for word in set(re.findall(r"[\w./-]+", scripts)):
            if (path := path_in(command.directory, word)) in tree.entries:
                yield from _interpreter(tree.read(path))

    def _installation(self, program: Path) -> list[Path]:
        prefix = installation_of(self._project, program)
        return [path for part in _PARTS for path in prefix.glob(part)] if prefix else []

    def _dependencies(self) -> list[Path]:
        folders = (path_in(self._command.directory, name) for name in _DEPENDENCIES)
        return [self._project.root / each for each in folders if each in self._project.ignored]


def _interpreter(script: bytes) -> list[str]:
    return [found[1].decode()] if (found := _SHEBANG.match(script)) else []
