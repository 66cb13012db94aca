"""Runs any command that ends in Jest, Vitest, Mocha or node:test, with a recorder attached."""

import os
import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from importlib import resources
from pathlib import Path

import msgspec

from fixit.core.checks import Failure, Report
from fixit.core.command import Command, Generated
from fixit.core.errors import SandboxError
from fixit.core.trees import Tree
from fixit.languages.javascript.running import dependencies, installation
from fixit.languages.javascript.running.builds import Builds
from fixit.languages.javascript.running.packages import Package, manager_of, packages_in
from fixit.languages.project import Project
from fixit.languages.running.harness import Harness
from fixit.languages.running.loan import Loan
from fixit.languages.running.orders import Orders
from fixit.languages.running.records import runner_id, runner_selection
from fixit.sandbox.base import Completed, Sandbox
from fixit.sandbox.system import HOME

IN_IMAGE = Path("/opt/fixit/project")  # where `sandbox-images/node` installs the dependencies
# Under node_modules, so that no runner compiles it as if it were the project's.
_RECORDER = "node_modules/fixit-recorder"
_CACHE = ".cache/fixit-jest"
_SECONDS = 120
_GENERATED = re.compile(
    r"(^|/)(\.svelte-kit|\.nuxt|_*generated_*|next-env\.d\.ts|version\.[jt]s)$"
    r"|\.gen(erated)?\.[jt]sx?$|\.node$"
)
# No watch mode, no new snapshots, no network, and no result from a task runner's cache.
_VARIABLES = {
    "CI": "true",
    "npm_config_offline": "true",
    "npm_config_update_notifier": "false",
    "pnpm_config_verify_deps_before_run": "false",
    "COREPACK_ENABLE_NETWORK": "0",
    "COREPACK_ENABLE_AUTO_PIN": "0",
    "TURBO_FORCE": "true",
    "TURBO_ENV_MODE": "loose",
    "NX_SKIP_NX_CACHE": "true",
    "NX_DAEMON": "false",
    "WIREIT_CACHE": "none",
}
# A script may set NODE_OPTIONS itself, so the recorder is added each time that Node starts.
_SHIM = """#!/bin/sh
option={option} shims={shims}
case $NODE_OPTIONS in *"$option"*) ;; *) export NODE_OPTIONS="$NODE_OPTIONS $option" ;; esac
case " $* " in *" --test "*)
    for word; do
        shift
        case $word in --watch | --test-update-snapshots) ;; *) set -- "$@" "$word" ;; esac
    done
esac
exec "$(PATH=${{PATH##*"$shims:"}} command -v node)" "$@"
"""


@dataclass(frozen=True)
class NodeHarness(Harness):
    can_trace = True

    project: Project
    command: Command
    toolchain: Loan | None  # None when an image supplies it
    writable: bool = False  # work on private copies of the node_modules folders
    missed: tuple[Package, ...] = ()

    @cached_property
    def loan(self) -> Loan:
        root = self.project.root
        generated = tuple(root / path for path in self.project.ignored if _GENERATED.search(path))
        uses_jest = any("jest" in package.dependencies for package in self._packages)
        cached = (HOME / _CACHE,) if uses_jest else ()
        loan = Loan(copied=generated, env=_VARIABLES, cached=cached) + self._builds.loan
        if manager_of(self.project.tree, self.command.directory) == "pnpm":  # npm warns of it
            loan += Loan(env={"npm_config_manage_package_manager_versions": "false"})
        if isinstance(self.command.image, Generated):
            return loan
        loan += installation.dependencies(self.project, self.writable)
        return loan + (self.toolchain or Loan())

    def with_more_access(self, report: Report) -> "NodeHarness | None":
        said = "\n".join([report.output, *(each.message for each in report.failures.values())])
        denied = re.search(r"(EROFS|ENOENT: .*mkdir|[Rr]ead-only file system).*node_modules", said)
        missed = (*self.missed, *self._builds.missed_in(report))
        stronger = replace(self, writable=self.writable or bool(denied), missed=missed)
        return stronger if report.exit_status and stronger != self else None

    def build(self, sandbox: Sandbox, tree: Tree, cold: bool) -> None:
        if self._builds.stale(tree) and (cold or not self._builds.is_built(tree)):
            sandbox.reset(tree, cold)
            self._lay_out_dependencies(sandbox)
            self._builds.build(sandbox, tree)

    def lay_out(self, sandbox: Sandbox, tree: Tree) -> None:
        self._lay_out_dependencies(sandbox)
        self._builds.lay_out(sandbox, tree)

    def attach(self, sandbox: Sandbox, tree: Tree, orders: Orders) -> dict[str, str]:
        boot = sandbox.exchange / _RECORDER / "boot.js"
        option = f"--require {msgspec.json.encode(str(boot)).decode()}"
        shims = shlex.quote(str(sandbox.exchange / "bin"))
        files = {f"{_RECORDER}/{name}": code for name, code in _recorder().items()}
        files[f"{_RECORDER}/orders.json"] = _for_the_recorder(sandbox, orders)
        files["bin/node"] = os.fsencode(_SHIM.format(option=shlex.quote(option), shims=shims))
        sandbox.put(files)
        return {"NODE_OPTIONS": f"{self.command.env.get('NODE_OPTIONS', '')} {option}".strip()}

    def probe(self, sandbox: Sandbox, tree: Tree, code: str, timeout: float) -> Completed:
        sandbox.put({"probe.js": _recorder()["probe.js"], "probe": code.encode(errors="replace")})
        is_typed = any(re.search(r"(?<!\.d)\.tsx?$", path) for path in tree.entries)
        start = 'cp "$0/probe" fixit-probe.ts && exec node "$0/probe.js" "$PWD/fixit-probe.ts" "$1"'
        argv = ["sh", "-c", start, str(sandbox.exchange), "typescript" if is_typed else ""]
        return sandbox.run(argv, timeout=timeout, cwd=self.command.directory)

    def stand_ins(
        self, sandbox: Sandbox, tree: Tree, paths: Sequence[str], run: Callable[[], object]
    ) -> dict[str, str]:
        """Yarn and pnpm install a `file:` dependency as a copy, where npm links it."""
        copies = dependencies.copies(self.project.root, self._packages)
        return {
            path: str(copy / os.path.relpath(path, package.folder))
            for package, copy in copies
            for path in paths
            if package.holds(path)
        }

    def missing_dependency(self, failure: Failure) -> str | None:
        if self.toolchain is None:
            return None
        return dependencies.missing_dependency(failure, self.project.root, self._packages)

    @cached_property
    def _packages(self) -> list[Package]:
        return packages_in(self.project.tree)

    @cached_property
    def _builds(self) -> Builds:
        return Builds(self.project, self._packages, self.missed)

    def _lay_out_dependencies(self, sandbox: Sandbox) -> None:
        folders = installation.module_folders(self.project)
        if isinstance(self.command.image, Generated):
            _link(sandbox, IN_IMAGE, [package.path("node_modules") for package in self._packages])
        elif self.writable:  # what a compiler remembers there is about the host's outputs
            caches = [f"{folder}/{name}" for folder in folders for name in (".cache", ".tmp")]
            sandbox.run(["rm", "-rf", "--", *caches], timeout=_SECONDS)
        elif sandbox.root != self.project.root:  # its links lead to the user's checkout
            _link(sandbox, self.project.root, folders)


@cache
def _recorder() -> dict[str, bytes]:
    folder = resources.files("fixit.languages.javascript") / "recorder"
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def _link(sandbox: Sandbox, installed: Path, folders: Sequence[str]) -> None:
    sandbox.put({"link.js": _recorder()["link.js"]})
    argv = ["node", str(sandbox.exchange / "link.js"), str(installed), *folders]
    if (done := sandbox.run(argv, timeout=_SECONDS)).exit_status:
        cause = f"Node does not work in the sandbox: {done.output.strip()[-500:]}"
        raise SandboxError(cause, "Run `fixit doctor`.")


def _for_the_recorder(sandbox: Sandbox, orders: Orders) -> bytes:
    return msgspec.json.encode(
        {
            "root": str(sandbox.root),
            "selection": orders.selection and runner_selection(orders.selection),
            "excused": [runner_id(check) for check in orders.excused],
            "trace": orders.trace,
            "timeout": orders.test_timeout,
            "inCi": bool(os.environ.get("CI")),  # the sandbox always has it
            "cache": None if orders.cold else _CACHE,
        }
    )
