"""JavaScript's side of the `Ecosystem` protocol."""

import re
from contextlib import suppress
from pathlib import Path

import msgspec

from fixit.core.command import Command
from fixit.core.errors import FixitError
from fixit.languages.folders import folders_with, is_under, top_folder
from fixit.languages.javascript.running import installation
from fixit.languages.javascript.running.harness import NodeHarness
from fixit.languages.javascript.running.packages import (
    MANIFEST,
    Package,
    manager_of,
    packages_upwards,
    read_package,
)
from fixit.languages.project import Project
from fixit.languages.running.tools import find_tool

RUNNERS = ("jest", "vitest", "mocha")
CHECKERS = ("tsc", "vue-tsc", "eslint", "prettier", "biome", "oxlint")
_PROGRAMS = (*installation.MANAGERS, *RUNNERS, *CHECKERS, "node", "tsx", "turbo", "nx", "c8", "nyc")
_IN_EVERY_PACKAGE = {
    "npm": ("npm", "test", "--workspaces", "--if-present"),
    "pnpm": ("pnpm", "--recursive", "--no-bail", "run", "test"),
    "yarn": ("npm", "test", "--workspaces", "--if-present"),  # each Yarn has another way
}
_TEST_FILE = re.compile(r"(^|/)test/.*\.[cm]?js$|[._-]test\.[cm]?js$")


class _Installed(msgspec.Struct):
    version: str


class NodeEcosystem:
    litter = ("node_modules", ".nyc_output/", ".eslintcache", "*.tsbuildinfo", ".turbo/", ".pnp.*")

    def is_environment(self, folder: Path) -> bool:
        return folder.name == "node_modules"

    def owns(self, program: str) -> bool:
        return program in _PROGRAMS

    def is_present(self, project: Project) -> bool:
        return any(path.rpartition("/")[2] == MANIFEST for path in project.tree.entries)

    def detect_command(self, project: Project, directory: str) -> Command | None:
        below = (f for f in folders_with(project.tree, MANIFEST) if is_under(f, directory))
        packages = (read_package(project.tree, folder) for folder in below)
        tested = {p.folder: argv for p in packages if (argv := _test_command(project, p))}
        top = top_folder(tested, directory)
        return Command(tested[top], top) if top else None

    def installed(self, project: Project, command: Command) -> dict[str, str]:
        packages = reversed(packages_upwards(project.tree, command.directory))
        return {
            name: version
            for package in packages
            for name in package.dependencies
            if (version := _version(project.root / package.folder / "node_modules" / name))
        }

    def harness(self, project: Project, command: Command, borrow: bool) -> NodeHarness:
        if not borrow:
            return NodeHarness(project, command, None)
        toolchain = installation.toolchain(project, command.directory)
        if not can_start(project, command.directory):
            manager = manager_of(project.tree, command.directory)
            raise FixitError(
                "The project's packages are not installed.",
                f"Run `{manager} install`, or use `--image auto`.",
            )
        return NodeHarness(project, command, toolchain)


def _version(installed: Path) -> str | None:
    with suppress(OSError, ValueError):
        return msgspec.json.decode((installed / MANIFEST).read_bytes(), type=_Installed).version
    return None


def can_start(project: Project, directory: str) -> bool:
    """Whether the dependencies are installed, if there are any."""
    has_none = not read_package(project.tree, directory).dependencies
    return has_none or installation.is_installed(project, directory)


def _test_command(project: Project, package: Package) -> tuple[str, ...] | None:
    manager = _usable_manager(project, package.folder)
    if "no test specified" not in package.scripts.get("test", "no test specified"):
        return (manager, "test")
    if script := next((s for s in ("test:unit", "test:ci", "unit") if s in package.scripts), None):
        return (manager, "run", script)
    if runner := next((name for name in RUNNERS if name in package.dependencies), None):
        return ("npx", runner) if manager == "npm" else (manager, "exec", runner)
    is_pnpm_workspace = package.path("pnpm-workspace.yaml") in project.tree.entries
    if is_pnpm_workspace or "workspaces" in package.manifest:
        return _IN_EVERY_PACKAGE[manager]
    tests = project.tree.files_with(["node:test"], [package.path("*js")])
    return ("node", "--test") if any(map(_TEST_FILE.search, tests)) else None


def _usable_manager(project: Project, directory: str) -> str:
    """npm runs the scripts as well as another, where that is not installed."""
    manager = manager_of(project.tree, directory)
    return manager if find_tool(project, manager, directory) else "npm"
