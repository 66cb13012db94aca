"""Node, the package managers and the project's dependencies, as the host has them."""

import re
from pathlib import Path

from fixit.core.errors import FixitError
from fixit.languages.folders import upwards
from fixit.languages.project import Project
from fixit.languages.running import tools
from fixit.languages.running.loan import Loan

MANAGERS = ("npm", "npx", "pnpm", "pnpx", "yarn", "yarnpkg", "corepack")
_PLUG_N_PLAY = re.compile(r"(^|/)(\.pnp\.[\w.]+|\.yarn(/cache|/unplugged)?)$")
_YARN_STATE = ".yarn/install-state.gz"


def find_node(project: Project, directory: str) -> Path:
    """A launcher such as Volta's does not work in a sandbox, so Node is asked where it is."""
    if program := tools.find_tool(project, "node", directory):
        environ = tools.host_environment(project) | {"NODE_OPTIONS": ""}
        # Not in the project, whose pin could have the launcher download or start another program.
        if path := tools.ask([program, "--print", "process.execPath"], environ):
            return Path(path)
    raise FixitError("Node.js is not installed.", "Put `node` on PATH, or use `--image auto`.")


def _find_manager(project: Project, directory: str, node: Path, name: str) -> Path | None:
    """Volta has one shim for all of them, and keeps the real npm beside Node."""
    programs = filter(None, (tools.find_tool(project, name, directory), node.with_name(name)))
    return next((p for p in programs if p.exists() and "shim" not in p.resolve().name), None)


def toolchain(project: Project, directory: str) -> Loan:
    node = find_node(project, directory)
    prefix = node.parent.parent
    managers = [m for name in MANAGERS if (m := _find_manager(project, directory, node, name))]
    borrowed = [node, *managers, *(_package_of(manager.resolve()) for manager in managers)]
    borrowed += [prefix / "lib", prefix / "ssl"] if (prefix / "conda-meta").is_dir() else []
    own = [project.root / folder / "node_modules/.bin" for folder in upwards(directory)]
    env = {"PATH": tools.search_path([*own, node.parent, *(m.parent for m in managers)])}
    logins = (prefix / "etc/npmrc", prefix / "lib/node_modules/npm/npmrc")
    return Loan(tuple(borrowed), env=env, blanked=logins) + _downloads(project)


def module_folders(project: Project) -> list[str]:
    return [path for path in project.ignored if path.rpartition("/")[2] == "node_modules"]


def is_installed(project: Project, directory: str) -> bool:
    folders = (project.root / folder for folder in upwards(directory))
    return any((f / "node_modules").is_dir() or (f / ".pnp.cjs").exists() for f in folders)


def dependencies(project: Project, writable: bool) -> Loan:
    modules = tuple(project.root / folder for folder in module_folders(project))
    loan = Loan(copied=modules) if writable else Loan(modules)
    return loan + _plug_n_play(project)


def _plug_n_play(project: Project) -> Loan:
    found = [project.root / path for path in project.ignored if _PLUG_N_PLAY.search(path)]
    folders = [path / n for path in found if path.name == ".yarn" for n in ("cache", "unplugged")]
    states = (folder / _YARN_STATE for folder in sorted({path.parent for path in found}))
    return Loan((*(path for path in found if path.name != ".yarn"), *folders), tuple(states))


def _downloads(project: Project) -> Loan:
    """The package managers that Corepack has fetched, and the archives that Plug'n'Play reads."""
    environ = project.environ
    corepack = Path(environ.get("COREPACK_HOME") or tools.cache_home(project) / "node/corepack")
    loan = Loan((corepack,), env={"COREPACK_HOME": str(corepack)})
    if any(path.endswith(".pnp.cjs") for path in (*project.ignored, *project.tree.entries)):
        data = environ.get("XDG_DATA_HOME")
        usual = Path(data, "yarn/berry") if data else tools.home(project) / ".yarn/berry"
        berry = Path(environ.get("YARN_GLOBAL_FOLDER") or usual)
        loan += Loan((berry / "cache",), env={"YARN_GLOBAL_FOLDER": str(berry)})
    return loan


def _package_of(program: Path) -> Path:
    folders = program.parents[:2]
    return next((f for f in folders if (f / "package.json").exists() and f != Path.home()), program)
