"""Makes a sandbox ready for a run: the tree, what is installed or built from it, the recorder."""

import os
import sys
from collections.abc import Iterable
from functools import cached_property
from itertools import takewhile
from pathlib import Path, PurePosixPath

from fixit.core.errors import FixitError
from fixit.core.trees import Tree
from fixit.languages.python.running import bytecode, chores, copies, managers
from fixit.languages.python.running.builder import Builder
from fixit.languages.python.running.forking import Preload, configuration
from fixit.languages.python.running.setup import PTH, Setup
from fixit.languages.running.orders import Orders
from fixit.languages.running.records import runner_id, runner_selection
from fixit.sandbox.base import Sandbox

_OUTPUTS = ("origins", "imports", "programs", *bytecode.FOLDERS)
_SITECUSTOMIZE = b"""import sys
if sys.version_info >= (3, 8):
    from fixit_recorder.boot import start_as_sitecustomize
    start_as_sitecustomize(__file__.rpartition("/")[0])
"""


class Stage:
    def __init__(self, setup: Setup) -> None:
        self._setup, self._root = setup, setup.project.root
        self.builder = Builder(setup)
        self.bytecode = bytecode.BytecodeCache()
        self.preload = Preload(setup.project.tree)

    def attach(
        self, sandbox: Sandbox, tree: Tree, orders: Orders, share_bytecode: bool = False
    ) -> dict[str, str]:
        """Returns the variables that start the recorder."""
        preloads = orders.warm and self.preload.suits(tree)
        instructions = (
            self._places(sandbox)
            | _for_the_recorder(orders, tree)
            | {
                "share_bytecode": share_bytecode,
                "note_imports": bool(orders.selection and not self.preload.modules),
                "preload": self.preload.modules if preloads else (),
            }
        )
        cache = self.bytecode.content(with_project=not orders.cold)
        sandbox.put(self._fixed_files | {"orders": chores.packed(instructions), "bytecode": cache})
        env = {"PYTHONPATH": self._import_path(sandbox), "PYTHONHASHSEED": str(orders.seed)}
        if orders.warm:  # any other value takes a new process
            env["FIXIT_WARM"] = f"{configuration(tree)} {preloads}"
        if sandbox.root != self._root:  # nothing keeps the user's environment read-only
            env["PYTHONDONTWRITEBYTECODE"] = "1"
        return env | self._put_user_site(sandbox)

    def lay_out(self, sandbox: Sandbox, tree: Tree) -> None:
        setup = self._setup
        modules = self.builder.outdated(sandbox, tree, cold=False)
        writes = copies.outdated(setup.copies, setup.project.tree, tree)
        installed = writes or any(any(map(m.is_relative_to, setup.copies)) for m in modules)
        if installed and sandbox.root != self._root:
            raise FixitError(
                "The project is installed as a copy, which only a sandbox can update.",
                "Use a sandbox, or install the project in editable mode (`pip install -e .`).",
            )
        for path, content in modules.items():
            writes[setup.project.inside(sandbox, str(path))] = content
        if writes:
            chores.do(sandbox, setup.python, "refresh", writes)

    @cached_property
    def _fixed_files(self) -> dict[str, bytes]:
        """What every run finds in the exchange."""
        shims = managers.shims(self._setup.tools)
        return {
            **{f"tools/fixit_recorder/{name}": code for name, code in chores.recorder().items()},
            "tools/sitecustomize.py": _SITECUSTOMIZE,
            **{f"{folder}/_": b"" for folder in _OUTPUTS},
            **{f"bin/{name}": os.fsencode(script) for name, script in shims.items()},
        }

    def _import_path(self, sandbox: Sandbox) -> str:
        """The recorder, and what of CI's and the user's PYTHONPATH lies in the checkout."""
        command, environ = self._setup.command, self._setup.project.environ
        lists = (variables.get("PYTHONPATH", "") for variables in (command.env, environ))
        entries = (entry for each in lists for entry in each.split(os.pathsep) if entry)
        paths = ((self._root / command.directory / entry).resolve() for entry in entries)
        own = [sandbox.root / path for path in self._in_checkout(paths)]
        return os.pathsep.join(map(str, [sandbox.exchange / "tools", *own]))

    def _in_checkout(self, paths: Iterable[Path]) -> list[Path]:
        return [path.relative_to(self._root) for path in paths if path.is_relative_to(self._root)]

    def _places(self, sandbox: Sandbox) -> dict[str, object]:
        loan, roots = self._setup.loan, {self._root, sandbox.root}
        lent = self._in_checkout(path for path in (*loan.borrowed, *loan.copied) if path.is_dir())
        return {
            "root": str(sandbox.root),
            "checkout": str(self._root),
            "borrowed": tuple(f"{root / path}/" for path in lent for root in roots),
            "copies": {str(installed): source for installed, source in self._setup.copies.items()},
        }

    def _put_user_site(self, sandbox: Sandbox) -> dict[str, str]:
        """Outside a virtual environment, the user's site folder can hold the `.pth` file."""
        environment = self._setup.environment
        if environment is None or environment.is_virtual:
            return {}
        lines = [f"import site; site.addsitedir({str(s)!r})\n" for s in self._setup.user_site]
        pth = "".join(lines) + PTH.format(tools=sandbox.exchange / "tools")
        sandbox.put({f"user/lib/{environment.library_name}/site-packages/fixit.pth": pth.encode()})
        return {"PYTHONUSERBASE": str(sandbox.exchange / "user")}


def module_names(tree: Tree, paths: Iterable[str]) -> dict[str, str]:
    """Each path by its module, unless it is none or the name belongs to the standard library."""
    named = {}
    for file in map(PurePosixPath, paths):
        packages = takewhile(lambda f: f.name and f"{f}/__init__.py" in tree.entries, file.parents)
        parts = [*reversed([folder.name for folder in packages]), file.stem]
        if file.suffix == ".py" and parts[0] not in sys.stdlib_module_names:
            named[".".join(parts).removesuffix(".__init__")] = str(file)
    return named


def _for_the_recorder(orders: Orders, tree: Tree) -> dict[str, object]:
    chosen = orders.selection and runner_selection(orders.selection)
    return {
        "selection": chosen and (chosen.ids, chosen.prefixes),
        "excused": [runner_id(check) for check in orders.excused],
        "sought": tuple(module_names(tree, orders.sought)),
        "trace": orders.trace,
        "watch": orders.watch,
        "listing": orders.listing,
        "stop_early": orders.stop_early,
        "test_timeout": orders.test_timeout,
    }
