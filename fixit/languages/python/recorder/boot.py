"""Runs as each interpreter starts, and waits for a test runner to be imported."""

from __future__ import annotations

import os
import sys
from importlib.machinery import PathFinder

from . import bytecode, programs
from .orders import EXCHANGE, ORDERS, RECORDING, ROOT, shown_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

PLUGIN = f"{__package__}.pytest_plugin"


def _attach_to_pytest(_module: ModuleType) -> None:
    named = os.environ.get("PYTEST_PLUGINS")
    os.environ["PYTEST_PLUGINS"] = f"{PLUGIN},{named}" if named else PLUGIN


def _attach_to_unittest(_module: ModuleType) -> None:
    from . import unittest_hooks

    unittest_hooks.install()


def _skip_installing(_module: ModuleType) -> None:
    """The environment is ready, and nothing could be fetched. A test's own pip is left alone."""
    if "install" in sys.argv and RECORDING not in os.environ:
        sys.exit(0)


def _reuse_environments(_module: ModuleType) -> None:
    if RECORDING not in os.environ:
        sys.argv.insert(1, "-R")


class _OriginHook:
    """Notes which file each of some modules is loaded from."""

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> None:
        if name not in ORDERS["sought"]:
            return
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in later)), None)
        if spec and spec.origin:
            with open(f"{EXCHANGE}/origins/{os.getpid()}", "ab") as file:
                file.write(os.fsencode(f"{name} {shown_path(spec.origin)}\n"))


class _AfterImportHook:
    """Calls a function as soon as a module has been run."""

    def __init__(self, actions: dict[str, Callable[[ModuleType], None]]) -> None:
        self._actions = actions

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target) if name in self._actions else None
        if spec and spec.loader:
            loader: Any = spec.loader

            def exec_module(module: ModuleType) -> None:
                del loader.exec_module
                loader.exec_module(module)
                self._actions[name](module)

            loader.exec_module = exec_module
        return spec


def _follow_the_copy(checkout: str) -> None:
    """With no confinement the copy has a path of its own, and editable installs miss it."""

    def moved(path: str) -> str:
        inside = (path + "/").startswith(checkout + "/") and not path.startswith(ROOT)
        borrowed = (path + "/").startswith(ORDERS["borrowed"])
        return ROOT + path[len(checkout) :] if inside and not borrowed else path

    sys.path[:] = map(moved, sys.path)
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__") and hasattr(module, "MAPPING"):
            module.MAPPING.update({key: moved(path) for key, path in module.MAPPING.items()})


def start() -> None:
    if any(isinstance(finder, _AfterImportHook) for finder in sys.meta_path):
        return
    bytecode.cache_imports()
    actions = {
        "_pytest.config": _attach_to_pytest,
        "_pytest.assertion.rewrite": bytecode.cache_rewrites,
        "unittest": _attach_to_unittest,
        "pip._internal.cli.main": _skip_installing,
        "nox.tasks": _reuse_environments,
    }
    for name in actions.keys() & sys.modules.keys():
        actions[name](sys.modules[name])
    sys.meta_path.insert(0, _AfterImportHook(actions))
    if ORDERS["sought"]:
        sys.meta_path.insert(0, _OriginHook())
    if programs.LISTENER in os.environ:
        programs.trace()


def start_as_sitecustomize(own_folder: str) -> None:
    """Start, and run the `sitecustomize` that fixit's own one hides."""
    start()
    if ORDERS["checkout"] != ROOT:
        _follow_the_copy(ORDERS["checkout"])
    hidden = PathFinder.find_spec("sitecustomize", [p for p in sys.path if p != own_folder])
    if hidden and hidden.loader:
        from importlib.util import module_from_spec

        sys.modules["sitecustomize"] = module_from_spec(hidden)
        hidden.loader.exec_module(sys.modules["sitecustomize"])
