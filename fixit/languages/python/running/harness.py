"""Makes the recorder ride along with any command that ends in pytest or unittest."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from fixit.core.checks import Failure, Report
from fixit.core.trees import Tree
from fixit.languages.python.ci.commands import is_checker, unwrapped
from fixit.languages.python.running import chores, dependencies
from fixit.languages.python.running.setup import Setup
from fixit.languages.python.running.stage import Stage, module_names
from fixit.languages.running.harness import BuildError, Harness
from fixit.languages.running.loan import Loan
from fixit.languages.running.orders import Orders
from fixit.languages.running.records import Session
from fixit.sandbox.base import Completed, Sandbox

_LONGEST_ORIGINS = 2**20


class PythonHarness(Harness):
    can_trace = can_watch = True

    def __init__(self, setup: Setup) -> None:
        self._setup, self._stage = setup, Stage(setup)
        self._base, self._command = setup.project.tree, setup.command

    @property
    def loan(self) -> Loan:
        return self._setup.loan

    def with_more_access(self, report: Report) -> "PythonHarness | None":
        """A wrapper that never reached its tests may have to write to its environment."""
        is_denied = not report.passed and "Read-only file system" in report.output
        if not is_denied and not self._stopped_in_a_wrapper(report):
            return None
        stronger = replace(self._setup, writable=True)
        return PythonHarness(stronger) if stronger.loan != self.loan else None

    @property
    def can_stay_warm(self) -> bool:
        """A wrapper has work of its own to do, around a pytest that never ends."""
        words = unwrapped(self._command.argv)
        return words[0].endswith(("pytest", "py.test")) or words[:3] == ("python", "-m", "pytest")

    def build(self, sandbox: Sandbox, tree: Tree, cold: bool) -> None:
        self._stage.builder.outdated(sandbox, tree, cold)

    def lay_out(self, sandbox: Sandbox, tree: Tree) -> None:
        self._stage.lay_out(sandbox, tree)

    def attach(self, sandbox: Sandbox, tree: Tree, orders: Orders) -> Mapping[str, str]:
        share = tree.id == self._base.id and not orders.cold and self._stage.bytecode.claim(sandbox)
        return self._stage.attach(sandbox, tree, orders, share)

    def sessions(
        self, sandbox: Sandbox, tree: Tree, orders: Orders, completed: Completed
    ) -> Iterable[Session]:
        self._stage.bytecode.fill(sandbox)
        self._stage.preload.learn(sandbox, tree)
        return ()

    def probe(self, sandbox: Sandbox, tree: Tree, code: str, timeout: float) -> Completed:
        env = self._stage.attach(sandbox, tree, Orders(timeout, timeout, seed=0))
        sandbox.put({"probe.py": code.encode(errors="replace")})
        here = sandbox.root / self._command.directory
        env["PYTHONPATH"] += f":{here}:{here / 'src'}"
        argv = [self._setup.python, "-u", str(sandbox.exchange / "probe.py")]
        return sandbox.run(argv, timeout=timeout, cwd=self._command.directory, env=env)

    def syntax_errors(self, sandbox: Sandbox, tree: Tree, paths: Sequence[str]) -> dict[str, str]:
        if errors := self._python_errors(sandbox, tree, [p for p in paths if p.endswith(".py")]):
            return errors
        try:
            self.build(sandbox, tree, cold=False)
        except BuildError as error:
            culprit = error.failure.file or next(iter(paths), error.failure.name)
            return {culprit: error.failure.message}
        return {}

    def stand_ins(
        self, sandbox: Sandbox, tree: Tree, paths: Sequence[str], run: Callable[[], object]
    ) -> dict[str, str]:
        if not (sought := module_names(tree, paths)):
            return {}
        run()
        origins = _origins(sandbox)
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

    def _stopped_in_a_wrapper(self, report: Report) -> bool:
        if report.test_files or report.complete or report.stopped_by:
            return False
        if report.exit_status == 127 and report.output.count("\n") <= 1:  # it never started
            return False
        is_direct = Path(self._command.argv[0]).name.startswith(("python", "pytest"))
        has_findings = any(f.file and not f.frames for f in report.failures.values())
        return not (is_direct or has_findings or is_checker(self._command))

    def _python_errors(self, sandbox: Sandbox, tree: Tree, paths: Sequence[str]) -> dict[str, str]:
        if not paths:
            return {}
        sandbox.reset(tree)
        sources = [tree.read(path) for path in paths]
        printed = chores.do(sandbox, self._setup.python, "check_syntax", sources)
        rows = (row.partition(" ") for row in printed.splitlines())
        return {paths[int(position)]: error for position, _, error in rows if position.isdigit()}


def _origins(sandbox: Sandbox) -> dict[str, set[str]]:
    """The files that each sought module was loaded from."""
    origins = defaultdict(set)
    for file in sandbox.collect("origins"):
        for line in file.read(_LONGEST_ORIGINS).decode(errors="replace").splitlines():
            module, _, origin = line.partition(" ")
            origins[module].add(origin)
    return origins
