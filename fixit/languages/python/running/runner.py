"""Runs any command that ends in pytest or unittest, with the recorder riding along."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path, PurePosixPath

from fixit.core.checks import Failure, Report, Status
from fixit.core.coverage import Coverage
from fixit.core.trees import Tree
from fixit.languages.python.running import chores, dependencies, results
from fixit.languages.python.running.builder import BuildError
from fixit.languages.python.running.setup import Setup
from fixit.languages.python.running.stage import Stage
from fixit.languages.runner import FIRST_SEED, Loan, Orders
from fixit.sandbox.base import Completed, Sandbox


class PythonRunner:
    def __init__(self, setup: Setup) -> None:
        self._setup, self._stage = setup, Stage(setup)
        self._base, self._command = setup.project.tree, setup.command

    @property
    def loan(self) -> Loan:
        return self._setup.loan

    def with_more_access(self, report: Report) -> "PythonRunner | None":
        is_direct = Path(self._command.argv[0]).name.startswith(("python", "pytest"))
        unheard = not (report.test_files or report.complete or report.stopped_by or is_direct)
        denied = not report.passed and "Read-only file system" in report.output
        if not (unheard or denied):
            return None
        stronger = replace(self._setup, writable=True)
        return PythonRunner(stronger) if stronger.loan != self.loan else None

    def run(self, sandbox: Sandbox, tree: Tree, orders: Orders) -> tuple[Report, Coverage]:
        share = tree.id == self._base.id and not orders.cold and self._stage.bytecode.claim()
        try:
            env = self._stage.prepare(sandbox, tree, orders, share)
        except BuildError as error:
            return _unbuilt(error.failure), Coverage()
        completed = self._run_command(sandbox, orders, env)
        if share:
            self._stage.bytecode.fill(sandbox)
        report = results.read_report(sandbox.collect("results"), completed)
        if orders.seed != FIRST_SEED and _lost_parameters(orders, report):
            return self.run(sandbox, tree, replace(orders, seed=FIRST_SEED))
        return report, results.read_coverage(lambda: sandbox.collect("lines"), report)

    def lay_out(self, sandbox: Sandbox, tree: Tree) -> None:
        try:
            self._stage.lay_out(sandbox, tree, cold=False)
        except BuildError:  # the tests report it
            sandbox.reset(tree)

    def probe(self, sandbox: Sandbox, tree: Tree, code: str, timeout: float) -> Completed:
        try:
            env = self._stage.prepare(sandbox, tree, Orders(timeout, timeout, seed=0))
        except BuildError as error:
            return Completed(1, error.failure.message, seconds=0)
        sandbox.put({"probe.py": code.encode(errors="replace")})
        here = sandbox.root / self._command.directory
        env["PYTHONPATH"] += f":{here}:{here / 'src'}"
        argv = [self._setup.python, "-u", str(sandbox.exchange / "probe.py")]
        return sandbox.run(argv, timeout=timeout, cwd=self._command.directory, env=env)

    def syntax_errors(self, sandbox: Sandbox, tree: Tree, paths: Sequence[str]) -> dict[str, str]:
        if errors := self._python_errors(sandbox, tree, [p for p in paths if p.endswith(".py")]):
            return errors
        try:
            self._stage.builder.outdated(sandbox, tree, cold=False)
        except BuildError as error:
            culprit = error.failure.file or next(iter(paths), error.failure.name)
            return {culprit: error.failure.message}
        return {}

    def stand_ins(
        self, sandbox: Sandbox, tree: Tree, orders: Orders, paths: Sequence[str]
    ) -> dict[str, str]:
        if not (sought := {name: path for path in paths if (name := _module_name(tree, path))}):
            return {}
        try:
            env = self._stage.prepare(sandbox, tree, orders, sought=list(sought))
        except BuildError:
            return {}
        self._run_command(sandbox, orders, env)
        origins = results.read_origins(sandbox.collect("origins"))
        return {
            path: min(files)
            for name, path in sought.items()
            # Another file of the tree may have the same name, and is then no stand-in.
            if (files := origins.get(name)) and files.isdisjoint(tree.entries)
        }

    def missing_dependency(self, failure: Failure) -> str | None:
        return dependencies.missing_dependency(failure, self._base, self._setup.site_packages)

    def missing_variable(self, failure: Failure) -> str | None:
        return dependencies.missing_variable(failure, self._base)

    def _run_command(self, sandbox: Sandbox, orders: Orders, env: Mapping[str, str]) -> Completed:
        argv = [self._stage.inside(sandbox, word) for word in self._command.argv]
        return sandbox.run(argv, timeout=orders.timeout, cwd=self._command.directory, env=env)

    def _python_errors(self, sandbox: Sandbox, tree: Tree, paths: Sequence[str]) -> dict[str, str]:
        if not paths:
            return {}
        sandbox.reset(tree)
        sources = [tree.read(path) for path in paths]
        printed = chores.do(sandbox, self._setup.python, "check_syntax", sources)
        rows = (row.partition(" ") for row in printed.splitlines())
        return {paths[int(position)]: error for position, _, error in rows if position.isdigit()}


def _lost_parameters(orders: Orders, report: Report) -> bool:
    """Cases that are drawn from a set are numbered in its order, which changes with the seed."""
    chosen = orders.selection.ids if orders.selection and report.complete else ()
    return any("[" in check and check not in report.results for check in chosen)


def _unbuilt(failure: Failure) -> Report:
    failures = {failure.name: failure}
    return Report(dict.fromkeys(failures, Status.FAILED), failures, exit_status=1, complete=False)


def _module_name(tree: Tree, path: str) -> str | None:
    """None for a file that is no module, or whose name belongs to the standard library."""
    file = PurePosixPath(path)
    packages = takewhile(lambda f: f.name and f"{f}/__init__.py" in tree.entries, file.parents)
    parts = [*reversed([folder.name for folder in packages]), file.stem]
    is_own = file.suffix == ".py" and parts[0] not in sys.stdlib_module_names
    return ".".join(parts).removesuffix(".__init__") if is_own else None
