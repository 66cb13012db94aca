"""JavaScript in CI: its commands, and the recipe for `sandbox-images/node`."""

import re
import shlex
from collections.abc import Sequence

from msgspec.structs import replace

from fixit.core.command import Command, Generated
from fixit.core.trees import Tree
from fixit.languages.folders import text_of, upwards
from fixit.languages.javascript.running import installation
from fixit.languages.javascript.running.ecosystem import CHECKERS, RUNNERS, can_start
from fixit.languages.javascript.running.packages import (
    LOCK_FILES,
    MANIFEST,
    Package,
    manager_of,
    packages_upwards,
)
from fixit.languages.project import Project
from fixit.languages.running.tools import find_tool
from fixit.languages.toolchain import Recipe, Role, operands

_USUAL_NODE = "22"
_PINS = (".nvmrc", ".node-version", ".tool-versions")
_LAUNCHERS = (*installation.MANAGERS, "turbo", "nx", "c8", "nyc")
_VALUED = ("-w", "--workspace", "workspace", "--filter", "-F", "--prefix", "-C", "--dir", "--cwd")
_LEADING = ("run", "run-script", "exec", "workspaces", "foreach", "run-many", *_LAUNCHERS)
_TESTING = re.compile(r"(^|[:-])(tests?|t|unit|coverage|spec)($|[:-])")
_CHECKING = re.compile(r"lint|type-?check|types\b|\btsc\b|prettier|format|fmt|^check")
_NOT_HERE = re.compile(r"e2e|browser|cypress|playwright|watch|fix\b|write\b")
_INSTALLS = re.compile(r"\b(npm|pnpm|yarn) (ci|i|install|add|dlx|audit)\b")
_SETTINGS = re.compile(
    r"(^|/)(package\.json|pnpm-workspace\.yaml|\.npmrc|\.yarnrc(\.yml)?|\.pnpmfile\.cjs)$"
    r"|(^|/)(\.yarn/(releases|plugins|patches)|patches)/"
)


class NodeToolchain:
    def role(self, command: Command) -> Role | None:
        task = _task(command.argv)
        if {"--version", "--help", "--fix", "--write"} & {*command.argv} or _NOT_HERE.search(task):
            return None
        if task in CHECKERS or _CHECKING.search(task):
            return Role.CHECK
        return Role.TESTS if task in RUNNERS or _TESTING.search(task) else None

    def offline(self, project: Project, command: Command) -> Command | None:
        program, task = command.argv[0], _task(command.argv)
        packages = packages_upwards(project.tree, command.directory)
        scripts = (p.scripts.get(f"{when}{task}", "") for p in packages for when in ("pre", ""))
        if not self.role(command) or any(map(_INSTALLS.search, scripts)):
            return None
        if program != "node" and not any(package.manifest for package in packages):
            return None
        if command.image:
            return command
        bins = (project.root / package.path("node_modules/.bin") for package in packages)
        tool = task if program in ("npx", "pnpx") else program.rpartition("/")[2]
        is_local = any((folder / tool).exists() for folder in bins)
        may_be_global = tool in (*installation.MANAGERS, "node")
        is_global = may_be_global and find_tool(project, tool, command.directory)
        is_ready = (is_local or is_global) and can_start(project, command.directory)
        return command if is_ready else None

    def in_image(self, project: Project, command: Command) -> Command:
        """A tool that is called by its name is found through npx, as PATH is the image's."""
        is_tool = command.argv[0] in (*RUNNERS, *CHECKERS)
        return replace(command, argv=("npx", *command.argv)) if is_tool else command

    def recipe(self, project: Project, directory: str, image: Generated) -> Recipe:
        tree = project.tree
        package = _installed_from(tree, directory)
        version = _version(tree, directory, image.versions.get("node", ""))
        arguments = {
            "BASE": image.base or f"node:{version}",
            "FOLDER": package.folder,
            "INSTALL": _install(tree, package),
        }
        manifests = [p for p in tree.entries if _SETTINGS.search(p) or p.endswith((*LOCK_FILES,))]
        return Recipe("node", arguments, manifests)


def _task(argv: Sequence[str]) -> str:
    """The script or the tool that does the work, behind a package manager."""
    program = argv[0].rpartition("/")[2]
    if program in ("node", "tsx"):
        return "test" if "--test" in argv else ""
    if program not in _LAUNCHERS:
        return program if program in (*RUNNERS, *CHECKERS) else ""
    return next((w for w in operands(argv, _VALUED) if w not in (*_LEADING, *_VALUED)), "")


def _installed_from(tree: Tree, directory: str) -> Package:
    """A workspace's lock file lies above the member's own manifest."""
    packages = packages_upwards(tree, directory)
    locked = (package for package in packages if _is_locked(tree, package))
    workspaces = (package for package in packages if "workspaces" in package.manifest)
    nearest = (package for package in packages if package.path(MANIFEST) in tree.entries)
    return next(iter([*locked, *workspaces, *nearest]), packages[-1])


def _is_locked(tree: Tree, package: Package) -> bool:
    return any(package.path(lock) in tree.entries for lock in LOCK_FILES)


def _version(tree: Tree, directory: str, in_ci: str) -> str:
    pins = (text_of(tree, folder, name) for folder in upwards(directory) for name in _PINS)
    for text in (in_ci, *pins):
        if found := re.search(r"(?m)^(?:node(?:js)? +)?v?(\d+(?:\.\d+){0,2})", text):
            return found[1]
    return _USUAL_NODE


def _install(tree: Tree, package: Package) -> str:
    """Shell code that installs the dependencies from the manifests alone."""
    manager = manager_of(tree, package.folder)
    if manager == "npm":
        return f"npm {'ci' if _is_locked(tree, package) else 'install'} --no-audit --no-fund"
    pinned = str(package.manifest.get("packageManager", "")).partition("+")[0] or manager
    if manager == "yarn" and (berry := re.match(r"yarn@([2-9][\d.]*)", pinned)):
        pinned = f"@yarnpkg/cli-dist@{berry[1]}"
    return f"npm install --global --force {shlex.quote(pinned)} && {manager} install"
