"""Packages that tests import through a built folder, such as `dist`, which is not in the tree.

The host's folder is lent only while it is as new as the sources. Otherwise the package's own script
builds it in the sandbox, so that no result is ever about stale code.
"""

import hashlib
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from fixit.core.checks import Failure, Report
from fixit.core.text import printable
from fixit.core.trees import Tree
from fixit.languages.javascript.logs.checkers import TSC
from fixit.languages.javascript.running.installation import module_folders
from fixit.languages.javascript.running.packages import Package, manager_of
from fixit.languages.project import Project
from fixit.languages.running.harness import BuildError
from fixit.languages.running.loan import Loan
from fixit.sandbox.base import Completed, Sandbox
from fixit.sandbox.folders import walk

_SCRIPTS = ("build", "compile", "prepare", "prepack")
_USUAL_OUTPUTS = ("dist", "lib", "build", "out")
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
    def outputs(self) -> dict[Package, list[str]]:
        """Of the packages that are imported as built, each after those that it depends on."""
        needed = {name for package in self.packages for name in package.dependencies}
        wanted = (p for p in self.packages if p.name in needed and self._on_host(p))
        linked = list(filter(self._is_linked, wanted))
        every = filter(self._can_have, self._with_dependencies([*linked, *self.missed]))
        return {p: self._outputs(p) for p in every if self.missed or self._on_host(p)}

    @property
    def loan(self) -> Loan:
        lent = (path for package in self.outputs for path in self._on_host(package))
        return Loan(copied=tuple(lent))

    def missed_in(self, report: Report) -> list[Package]:
        texts = [failure.message for failure in report.failures.values()] + [report.output]
        said = "\n".join(row for t in texts for row in t.splitlines() if _UNRESOLVED.search(row))
        unbuilt = (p for p in self.packages if said and p not in self.outputs and self._can_have(p))
        return [package for package in unbuilt if self._is_named(package, said)]

    def stale(self, tree: Tree) -> list[Package]:
        changed = self._changed(tree) if self.outputs else []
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
            if script := next((name for name in _SCRIPTS if name in package.scripts), None):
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

    def _is_linked(self, package: Package) -> bool:
        """An example's manifest may name a package without ever having been installed."""
        root = self.project.root
        links = (root / folder / package.name for folder in module_folders(self.project))
        return any(link.resolve() == (root / package.folder).resolve() for link in links)

    def _stale_outputs(self, tree: Tree) -> list[str]:
        return [path for package in self.stale(tree) for path in self.outputs[package]]

    def _key(self, tree: Tree) -> str:
        inputs = (p for p in self._changed(tree) if any(self._affects(p, o) for o in self.outputs))
        return hashlib.sha256(
            ascii([(p, tree.entries.get(p)) for p in inputs]).encode()
        ).hexdigest()

    def _changed(self, tree: Tree) -> list[str]:
        differing = self.project.tree.entries.items() ^ tree.entries.items()
        return sorted({path for path, _ in differing})

    def _affects(self, path: str, package: Package) -> bool:
        """A bundler may take in the source of any package that this one depends on."""
        is_above = PurePosixPath(package.folder).is_relative_to(PurePosixPath(path).parent)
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
            for package in self.outputs
            if _newest(self._built_files(package))
            < _newest(root / path for path in sources if self._affects(path, package))
        ]

    def _built_files(self, package: Package) -> list[Path]:
        tops = self._on_host(package)
        return [*filter(Path.is_file, tops), *(Path(entry) for top in tops for entry in walk(top))]

    def _on_host(self, package: Package) -> list[Path]:
        paths = (self.project.root / output for output in self._outputs(package))
        return [path for path in paths if path.exists() and not path.is_symlink()]

    def _outputs(self, package: Package) -> list[str]:
        """The topmost folder or file of each entry point that the tree lacks."""
        usual = [path for name in _USUAL_OUTPUTS if (path := package.path(name)) in self._ignored]
        outputs = []
        for target in (*package.entry_points, *usual):
            steps = map(str, reversed([PurePosixPath(target), *PurePosixPath(target).parents]))
            top = next((step for step in steps if step not in self._in_tree), "")
            is_plain = top and not re.search(r"\*|\.\.|node_modules", top)
            if is_plain and package.holds(top) and f"{top}.js" not in self._in_tree:
                outputs.append(top)
        return list(dict.fromkeys(outputs))

    @cached_property
    def _ignored(self) -> set[str]:
        return set(self.project.ignored)

    @cached_property
    def _in_tree(self) -> set[str]:
        files = self.project.tree.entries
        return {*files, *(str(folder) for path in files for folder in PurePosixPath(path).parents)}

    def _can_have(self, package: Package) -> bool:
        has_script = any(script in package.scripts for script in _SCRIPTS)
        return bool(self._outputs(package) and (has_script or self._on_host(package)))

    def _is_named(self, package: Package, said: str) -> bool:
        """By its name, by that of its built folder, or as `..` from one of its tests."""
        names = [package.name, *(PurePosixPath(path).name for path in self._outputs(package))]
        named = "|".join(re.escape(name) for name in names if name)
        pattern = rf"""['"](?:\.\./?)+['"]|['"/ ](?:{named})['"/]"""
        own = (row for row in said.splitlines() if package.folder == "." or _mentions(package, row))
        return any(re.search(pattern, row) for row in own)

    def _with_dependencies(self, packages: Iterable[Package]) -> list[Package]:
        """Each after those that it depends on, as far as cycles allow."""
        by_name: Mapping[str, Package] = {package.name: package for package in self.packages}
        ordered: list[Package] = []
        seen: set[Package] = set()

        def visit(package: Package) -> None:
            if package not in seen:
                seen.add(package)
                for name in package.dependencies.keys() & by_name.keys():
                    visit(by_name[name])
                ordered.append(package)

        for package in packages:
            visit(package)
        return ordered


def _mentions(package: Package, row: str) -> bool:
    return package.folder in row or bool(package.name and package.name in row) or "'.." in row


def _newest(paths: Iterable[Path]) -> float:
    return max((path.lstat().st_mtime for path in paths if path.exists()), default=0)


def _failure(package: Package, done: Completed) -> Failure:
    output = printable(done.output)
    failure = Failure(f"{package.path('package.json')}::build", message=output[-_OUTPUT_SHOWN:])
    for error in TSC.read(output):
        file = package.path(error.file or "")
        failure = replace(failure, file=file, line=error.line, error_type=error.error_type)
        break
    return replace(failure, error_type=failure.error_type or "BuildError", hides="")
