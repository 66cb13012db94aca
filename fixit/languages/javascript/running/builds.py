"""Packages that tests import through a built folder, such as `dist`, which is not in the tree.

The host's folder is lent only while it is as new as the sources. Otherwise the package's own script
builds it in the sandbox, so that no result is ever about stale code.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from fixit.core.checks import Failure, Report
from fixit.core.text import digest, printable
from fixit.core.trees import Tree
from fixit.languages.folders import all_folders, folder_of, is_under
from fixit.languages.javascript.logs.checkers import TSC
from fixit.languages.javascript.running.outputs import Output
from fixit.languages.javascript.running.packages import MANIFEST, Package, manager_of
from fixit.languages.project import Project
from fixit.languages.running.harness import BuildError
from fixit.languages.running.loan import Loan
from fixit.sandbox.base import Completed, Sandbox

_SHARED = re.compile(r"(^|/)(tsconfig[^/]*\.json|\.?babel[^/]*|[^/]*\.config\.[cm]?[jt]s)$")
_UNRESOLVED = re.compile(r"(?i)cannot find|not found|failed to (resolve|load)|no test|ENOENT")
_SECONDS = 900
_OUTPUT_SHOWN = 3000
_ARCHIVES_KEPT = 8


@dataclass
class Builds:
    project: Project
    packages: Sequence[Package]
    missed: Collection[Package] = ()  # those that a run failed to import
    _archives: dict[str, bytes] = field(default_factory=dict)

    @cached_property
    def outputs(self) -> dict[Package, Output]:
        """Of the packages that are imported as built, each after those that it depends on."""
        needed = {name for package in self.packages for name in package.dependencies}
        wanted = (self._output(p) for p in self.packages if p.name in needed)
        linked = [output.package for output in wanted if output.on_host and output.is_linked]
        every = map(self._output, self._with_dependencies([*linked, *self.missed]))
        return {o.package: o for o in every if o.on_host or (self.missed and o.can_exist)}

    @property
    def loan(self) -> Loan:
        lent = (path for output in self.outputs.values() for path in output.on_host)
        return Loan(copied=tuple(lent))

    def missed_in(self, report: Report) -> list[Package]:
        texts = [failure.message for failure in report.failures.values()] + [report.output]
        said = "\n".join(row for t in texts for row in t.splitlines() if _UNRESOLVED.search(row))
        unbuilt = (self._output(p) for p in self.packages if said and p not in self.outputs)
        return [o.package for o in unbuilt if o.can_exist and o.is_named_in(said)]

    def stale(self, tree: Tree) -> list[Package]:
        changed = self.project.changed_in(tree) if self.outputs else []
        stale: list[Package] = []
        for package in self.outputs:
            edited = any(self._affects(path, package) for path in changed)
            inherits = any(other.name in package.dependencies for other in stale)
            if edited or inherits or package in self._behind_on_host:
                stale.append(package)
        return stale

    def is_built(self, tree: Tree) -> bool:
        return not self.stale(tree) or self._key(tree) in self._archives

    def build(self, sandbox: Sandbox, tree: Tree) -> None:
        """In a sandbox that holds the tree and its dependencies. Raises BuildError."""
        sandbox.run(["rm", "-rf", "--", *self._stale_outputs(tree)], timeout=_SECONDS)
        for package in self.stale(tree):
            if script := self.outputs[package].script:
                argv = [manager_of(tree, package.folder), "run", script]
                done = sandbox.run(argv, timeout=_SECONDS, cwd=package.folder)
                if done.exit_status or done.stopped_by:
                    raise BuildError(_failure(package, done))
        sandbox.put({"built/archive": b""})
        pack = ["tar", "--ignore-failed-read", "-cf", str(sandbox.exchange / "built/archive"), "--"]
        sandbox.run([*pack, *self._stale_outputs(tree)], timeout=_SECONDS)
        archive = b"".join(file.read() for file in sandbox.collect("built"))
        for oldest in list(self._archives)[:-_ARCHIVES_KEPT]:
            self._archives.pop(oldest, None)
        self._archives[self._key(tree)] = archive

    def lay_out(self, sandbox: Sandbox, tree: Tree) -> None:
        if outputs := self._stale_outputs(tree):
            sandbox.put({"built/archive": self._archives.get(self._key(tree), b"")})
            unpack = 'rm -rf -- "$@" && tar --no-same-owner -xf "$0"'
            archive = str(sandbox.exchange / "built/archive")
            sandbox.run(["sh", "-c", unpack, archive, *outputs], timeout=_SECONDS)

    def _stale_outputs(self, tree: Tree) -> list[str]:
        return [path for package in self.stale(tree) for path in self.outputs[package].paths]

    def _key(self, tree: Tree) -> str:
        changed = self.project.changed_in(tree)
        inputs = (p for p in changed if any(self._affects(p, o) for o in self.outputs))
        return digest([(path, tree.entries.get(path)) for path in inputs])

    def _affects(self, path: str, package: Package) -> bool:
        """A bundler may take in the source of any package that this one depends on."""
        is_above = is_under(package.folder, folder_of(path))
        inputs = self._inputs[package]
        return any(each.holds(path) for each in inputs) or bool(is_above and _SHARED.search(path))

    @cached_property
    def _inputs(self) -> dict[Package, list[Package]]:
        return {package: self._with_dependencies([package]) for package in self.outputs}

    @cached_property
    def _behind_on_host(self) -> list[Package]:
        root, sources = self.project.root, self.project.tree.entries
        return [
            package
            for package, output in self.outputs.items()
            if _newest(output.files_on_host())
            < _newest(root / path for path in sources if self._affects(path, package))
        ]

    def _output(self, package: Package) -> Output:
        return Output(self.project, package, self._in_tree)

    @cached_property
    def _in_tree(self) -> set[str]:
        return {*self.project.tree.entries, *all_folders(self.project.tree)}

    def _with_dependencies(self, packages: Iterable[Package]) -> list[Package]:
        """Each after those that it depends on, as far as cycles allow."""
        by_name = {package.name: package for package in self.packages}
        ordered: list[Package] = []
        seen: set[Package] = set()

        def visit(package: Package) -> None:
            if package not in seen:
                seen.add(package)
                for name in filter(by_name.__contains__, package.dependencies):
                    visit(by_name[name])
                ordered.append(package)

        for package in packages:
            visit(package)
        return ordered


def _newest(paths: Iterable[Path]) -> float:
    return max((path.lstat().st_mtime for path in paths if path.exists()), default=0)


def _failure(package: Package, done: Completed) -> Failure:
    name, output = f"{package.path(MANIFEST)}::build", printable(done.output)
    failure = Failure(name, error_type="BuildError", message=output[-_OUTPUT_SHOWN:], hides="")
    if not (error := next(iter(TSC.read(output)), None)):
        return failure
    file = package.path(error.file or "")
    return replace(failure, file=file, line=error.line, error_type=error.error_type)
