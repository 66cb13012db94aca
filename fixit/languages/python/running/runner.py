"""Runs any command that ends in pytest or unittest, with the recorder riding along."""

import marshal
import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from importlib import resources
from pathlib import Path

from fixit.core.checks import Failure, Report
from fixit.core.command import Command
from fixit.core.coverage import Coverage
from fixit.core.errors import FixitError, SandboxError
from fixit.core.redaction import PLACEHOLDER
from fixit.core.trees import Tree
from fixit.languages.python.running import bytecode, copies, dependencies, loan, results
from fixit.languages.python.running.environment import Environment, local_environments
from fixit.languages.runner import Loan, Orders, Project, Selection
from fixit.sandbox.base import Completed, Sandbox
from fixit.sandbox.system import EXCHANGE

_MARSHAL_VERSION = 4  # the newest that Python 3.8 reads
_CHORE_SECONDS = 120
_SITECUSTOMIZE = b"""import sys
if sys.version_info >= (3, 8):
    from fixit_recorder.boot import start_as_sitecustomize
    start_as_sitecustomize(__file__.rpartition("/")[0])
"""
_PTH = "{tools}\nimport fixit_recorder.boot as boot; boot.start()\n"


@cache
def _tools() -> dict[str, bytes]:
    modules = resources.files("fixit.languages.python.recorder").iterdir()
    files = {f"fixit_recorder/{m.name}": m.read_bytes() for m in modules if m.name.endswith(".py")}
    return {
        f"tools/{n}": data for n, data in (files | {"sitecustomize.py": _SITECUSTOMIZE}).items()
    }


@dataclass(frozen=True)
class PythonRunner:
    project: Project
    command: Command
    environment: Environment | None  # None when an image supplies it
    writable: bool = False  # work on private copies of the virtual environments
    compiled: bytecode.BytecodeCache = field(default_factory=bytecode.BytecodeCache)

    @cached_property
    def loan(self) -> Loan:
        if self.environment is None:
            return loan.build_products(self.project)
        lent = loan.host_loan(self.project, self.command, self.environment)
        if self.writable:
            # A `.pth` file starts the recorder even where a wrapper replaces PYTHONPATH.
            pth = _PTH.format(tools=EXCHANGE / "tools").encode()
            copied = [e.prefix for e in self._environments if e.is_virtual]
            planted = {site / "fixit.pth": pth for site in self._site_packages(virtual_only=True)}
        else:
            copied, planted = [*self._copies], {}
        copied += [path for path in self._copies if not any(map(path.is_relative_to, copied))]
        borrowed = tuple(path for path in lent.borrowed if path not in copied)
        return Loan(borrowed, (*lent.copied, *copied), planted, lent.env)

    def with_more_access(self, report: Report) -> "PythonRunner | None":
        is_direct = Path(self.command.argv[0]).name.startswith(("python", "pytest"))
        unheard = not (report.test_files or report.complete or report.stopped_by or is_direct)
        denied = not report.passed and "Read-only file system" in report.output
        if (unheard or denied) and not self.writable and self._site_packages(virtual_only=True):
            return replace(self, writable=True, compiled=bytecode.BytecodeCache())
        return None

    def run(self, sandbox: Sandbox, tree: Tree, orders: Orders) -> tuple[Report, Coverage]:
        share = tree.id == self.project.tree.id and not orders.cold and self.compiled.claim()
        env = self._prepare(sandbox, tree, orders, share)
        completed = sandbox.run(
            self._argv(sandbox), timeout=orders.timeout, cwd=self.command.directory, env=env
        )
        if share:
            self.compiled.fill(sandbox)
        report = results.read_report(sandbox.collect("results"), completed)
        return report, results.read_coverage(lambda: sandbox.collect("lines"), report)

    def probe(self, sandbox: Sandbox, tree: Tree, code: str, timeout: float) -> Completed:
        env = self._prepare(sandbox, tree, Orders(timeout, timeout, seed=0), share=False)
        sandbox.put({"probe.py": code.encode(errors="replace")})
        here = sandbox.root / self.command.directory
        env["PYTHONPATH"] += f":{here}:{here / 'src'}"
        argv = [self._python, "-u", str(sandbox.exchange / "probe.py")]
        return sandbox.run(argv, timeout=timeout, cwd=self.command.directory, env=env)

    def syntax_errors(self, sandbox: Sandbox, tree: Tree, paths: Sequence[str]) -> dict[str, str]:
        if not (modules := [path for path in paths if path.endswith(".py")]):
            return {}
        sandbox.reset(tree)
        printed = self._chore(sandbox, "check_syntax", [tree.read(path) for path in modules])
        rows = (row.partition(" ") for row in printed.splitlines())
        return {modules[int(position)]: error for position, _, error in rows if position.isdigit()}

    def missing_dependency(self, failure: Failure) -> str | None:
        return dependencies.missing_dependency(failure, self.project.tree, self._site_packages())

    @property
    def _python(self) -> str:
        return str(self.environment.python) if self.environment else "python3"

    @cached_property
    def _environments(self) -> list[Environment]:
        if self.environment is None:
            return []
        others = (Environment(prefix / "bin/python") for prefix in local_environments(self.project))
        return [self.environment, *(e for e in others if e.prefix != self.environment.prefix)]

    def _site_packages(self, virtual_only: bool = False) -> list[Path]:
        chosen = (each for each in self._environments if each.is_virtual or not virtual_only)
        return [site for environment in chosen for site in environment.site_packages]

    @cached_property
    def _copies(self) -> dict[Path, str]:
        return copies.find_copies(self.project.tree, self._site_packages())

    def _argv(self, sandbox: Sandbox) -> list[str]:
        """A path into the checkout must lead into the copy, also where that has another path."""
        return [
            word.replace(f"{self.project.root}/", f"{sandbox.root}/") for word in self.command.argv
        ]

    def _prepare(self, sandbox: Sandbox, tree: Tree, orders: Orders, share: bool) -> dict[str, str]:
        """Lay out the tree and the recorder, and return the variables that start the recorder."""
        sandbox.reset(tree)
        self._refresh_copies(sandbox, tree)
        written = ("results", "lines", *bytecode.FOLDERS)
        files = _tools() | {f"{folder}/_": b"" for folder in written}
        files["orders"] = marshal.dumps(self._orders(sandbox, orders, share), _MARSHAL_VERSION)
        files["bytecode"] = self.compiled.content(with_project=not orders.cold)
        tools = sandbox.exchange / "tools"
        env = {
            "PYTHONPATH": os.pathsep.join([str(tools), *self._own_import_path(sandbox)]),
            "PYTHONHASHSEED": str(orders.seed),
        }
        if sandbox.root != self.project.root:  # nothing keeps the user's environment read-only
            env["PYTHONDONTWRITEBYTECODE"] = "1"
        if self.environment and not self.environment.is_virtual:
            # Outside a virtual environment, the user's site folder can hold the `.pth` file.
            pth = "".join(
                f"import site; site.addsitedir({str(s)!r})\n"
                for s in loan.user_site(self.environment)
            )
            site = f"user/lib/{self.environment.library_name}/site-packages"
            files[f"{site}/fixit.pth"] = (pth + _PTH.format(tools=tools)).encode()
            env["PYTHONUSERBASE"] = str(sandbox.exchange / "user")
        sandbox.put(files)
        return env

    def _own_import_path(self, sandbox: Sandbox) -> list[str]:
        """The part of the user's PYTHONPATH that lies in the checkout."""
        root, here = self.project.root, self.project.root / self.command.directory
        entries = filter(None, self.project.environ.get("PYTHONPATH", "").split(os.pathsep))
        paths = ((here / entry).resolve() for entry in entries)
        return [str(sandbox.root / p.relative_to(root)) for p in paths if p.is_relative_to(root)]

    def _orders(self, sandbox: Sandbox, orders: Orders, share: bool) -> dict[str, object]:
        lent = [path for path in (*self.loan.borrowed, *self.loan.copied) if path.is_dir()]
        inside = [
            p.relative_to(self.project.root) for p in lent if p.is_relative_to(self.project.root)
        ]
        return {
            "root": str(sandbox.root),
            "checkout": str(self.project.root),
            "borrowed": tuple(
                f"{r / p}/" for p in inside for r in {self.project.root, sandbox.root}
            ),
            "copies": {str(installed): source for installed, source in self._copies.items()},
            "selection": _as_runner_ids(orders.selection) if orders.selection else None,
            "trace": orders.trace,
            "test_timeout": orders.test_timeout,
            "share_bytecode": share,
        }

    def _refresh_copies(self, sandbox: Sandbox, tree: Tree) -> None:
        if writes := copies.outdated(self._copies, self.project.tree, tree):
            if sandbox.root != self.project.root:
                raise FixitError(
                    "The project is installed as a copy, which only a sandbox can update.",
                    "Use a sandbox, or install the project in editable mode (`pip install -e .`).",
                )
            self._chore(sandbox, "refresh", writes)

    def _chore(self, sandbox: Sandbox, name: str, argument: object) -> str:
        script = _tools()["tools/fixit_recorder/chores.py"]
        task = marshal.dumps((name, argument), _MARSHAL_VERSION)  # type: ignore[arg-type]
        sandbox.put({"chores.py": script, "chore": task})
        paths = [str(sandbox.exchange / "chores.py"), str(sandbox.exchange / "chore")]
        completed = sandbox.run([self._python, "-ISWignore", *paths], timeout=_CHORE_SECONDS)
        if completed.exit_status:
            raise SandboxError(
                f"{self._python} does not work in the sandbox: {completed.output.strip()[-500:]}",
                "Run `fixit doctor`.",
            )
        return completed.output


def _as_runner_ids(selection: Selection) -> tuple[list[str], list[str]]:
    ids = [results.runner_id(check) for check in selection.ids]
    # A secret in a parameter was redacted, so that test is chosen with all its siblings.
    redacted = [check[: match.start()] for check in ids if (match := PLACEHOLDER.search(check))]
    return ids, [*selection.prefixes, *redacted]
