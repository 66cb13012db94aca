"""How a project is set up on the host, and so what a sandbox needs in order to run its tests."""

import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from fixit.core.command import Command
from fixit.languages.project import Project
from fixit.languages.python.running import copies, extensions, managers, programs
from fixit.languages.python.running.environment import Environment, local_environments
from fixit.languages.python.running.siblings import find_siblings
from fixit.languages.running.loan import Loan
from fixit.languages.running.tools import home
from fixit.sandbox.system import EXCHANGE, HOME

_GENERATED = re.compile(
    r"(^|/)_*(\w*_)?version_*\.py$|_pb2(_grpc)?\.pyi?$|\.(mo|egg-info|dist-info)$"
    r"|(^|/)webpack-stats[\w.-]*\.json$"
)
# Django renders no page without the list that `collectstatic` or a bundler has written.
_ASSET_LISTS = ("staticfiles.json", ".vite/manifest.json")
_LOGINS = ("pip.conf", "uv.toml", ".condarc", "condarc")  # where an index's password is kept
# A `.pth` file starts the recorder even where a wrapper replaces PYTHONPATH.
PTH = "{tools}\nimport fixit_recorder.boot as boot; boot.start()\n"


@dataclass(frozen=True)
class Setup:
    project: Project
    command: Command
    environment: Environment | None  # None when an image supplies it
    writable: bool = False  # work on private copies of all the virtual environments

    @property
    def python(self) -> str:
        return str(self.environment.python) if self.environment else "python3"

    @cached_property
    def loan(self) -> Loan:
        if self.environment is None:
            return self._build_products()
        history = _history(self.project.root)
        return (
            self._build_products()
            + self._toolchain(self.environment)
            + self._private_copies()
            + history
        )

    @cached_property
    def words(self) -> set[str]:
        return programs.mentions(self.project.tree, self.command)

    @cached_property
    def names(self) -> set[str]:
        """Of the programs that the command may start, and of much else."""
        return {word.rpartition("/")[2] for word in self.words}

    @cached_property
    def tools(self) -> list[Path]:
        if self.environment is None:
            return []
        own = self.environment.python.parent
        found = programs.find_tools(self.project, self.command, self.words, own)
        return [*found, *sorted(tool for tool in own.iterdir() if tool.name in self.names)]

    @cached_property
    def environments(self) -> list[Environment]:
        """The project's own. A wrapper may use any of them."""
        if self.environment is None:
            return []
        prefixes = local_environments(self.project)
        if "hatch" in self.names:
            prefixes += managers.kept_outside(self.project, self.command.directory)
        others = (Environment(p / "bin/python") for p in prefixes if p != self.environment.prefix)
        return [self.environment, *(other for other in others if other.python.exists())]

    @property
    def site_packages(self) -> list[Path]:
        return [site for environment in self.environments for site in environment.site_packages]

    @property
    def user_site(self) -> list[Path]:
        """Where `pip install --user` puts packages."""
        if self.environment is None or self.environment.is_virtual:
            return []
        library = home(self.project) / ".local/lib" / self.environment.library_name
        return list(library.glob("site-packages"))

    @cached_property
    def copies(self) -> dict[Path, str]:
        return copies.find_copies(self.project.tree, [*self.site_packages, *self.user_site])

    @cached_property
    def extensions(self) -> list[extensions.Extensions]:
        in_place = extensions.in_place(self.project, self.python)
        installed = (extensions.installed(self.project, e, self.copies) for e in self.environments)
        return [*in_place, *(each for found in installed for each in found)]

    def _build_products(self) -> Loan:
        """Ignored files that tests need. Any other ignored file may be private, and stays out."""
        root, ignored = self.project.root, self.project.ignored
        compiled = tuple(root / path for path in ignored if extensions.COMPILED.search(path))
        generated = tuple(root / path for path in ignored if _is_generated(root, path))
        rebuilt = tuple(m for each in self.extensions for m in each.modules if m in compiled)
        return Loan(compiled, generated) + Loan(copied=rebuilt)

    def _toolchain(self, environment: Environment) -> Loan:
        pythons = [p for tool in self.tools for p in programs.interpreter_of_script(tool)]
        pythons += (tool for tool in self.tools if tool.name.startswith("python"))
        every = [*self.environments, *(Environment(p) for p in pythons if p.exists())]
        sites = [*self.site_packages, *self.user_site]
        borrowed = [folder for each in every for folder in each.folders()]
        borrowed += [path for site in sites for path in find_siblings(site, self.project.root)]
        borrowed += extensions.spare_setuptools() if self.extensions else []
        tools = (tool for tool in self.tools if not any(map(tool.is_relative_to, borrowed)))
        lent, env = (*borrowed, *self.user_site, *tools), self._variables(environment)
        return Loan(lent, env=env, blanked=tuple(f / name for f in borrowed for name in _LOGINS))

    def _variables(self, environment: Environment) -> dict[str, str]:
        tools = (tool.parent for tool in self.tools if tool.parent not in programs.SYSTEM_PATH)
        # tox and hatch make an environment anew unless they find the Python that it was made from.
        bases = (e.base / "bin" for e in self.environments if self.names & {"tox", "nox", "hatch"})
        path = [environment.python.parent, *tools, *bases, *programs.SYSTEM_PATH]
        env = managers.offline_variables(self.project, self.names, environment.prefix)
        env["PATH"] = os.pathsep.join(map(str, dict.fromkeys(path)))
        if environment.is_virtual:
            env["VIRTUAL_ENV"] = str(environment.prefix)
        elif (environment.prefix / "conda-meta").is_dir():
            env["CONDA_PREFIX"] = str(environment.prefix)
        libraries = str(environment.base / "lib")
        if libraries in self.project.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep):
            env["LD_LIBRARY_PATH"] = libraries  # an interpreter that was moved
        return env

    def _private_copies(self) -> Loan:
        """tox keeps its logs in its environments, and drops PYTHONPATH."""
        private = [
            each
            for each in self.environments
            if each.is_virtual
            and (self.writable or ("tox" in self.names and each.prefix.parent.name == ".tox"))
        ]
        copied = [each.prefix for each in private]
        copied += [path for path in self.copies if not any(map(path.is_relative_to, copied))]
        copied += [managers.hatch_records(self.project)] if "hatch" in self.names else []
        pth = PTH.format(tools=EXCHANGE / "tools").encode()
        planted = {site / "fixit.pth": pth for each in private for site in each.site_packages}
        return Loan(copied=tuple(copied), planted=planted)


def _is_generated(root: Path, path: str) -> bool:
    lists = (root / path / name for name in _ASSET_LISTS)
    return bool(_GENERATED.search(path)) or any(map(os.path.isfile, lists))


def _history(root: Path) -> Loan:
    from fixit.workspace.replica import replicate  # GitPython is slow to import

    replica = replicate(root, HOME)
    return Loan(tuple(replica.objects), planted=replica.files)
