"""Runs each trial in a fork of a pytest that has loaded all but the project's own code."""

from __future__ import annotations

import gc
import os
import sys
import threading
import warnings
from contextlib import suppress
from importlib import import_module, invalidate_caches

from .orders import EXCHANGE, ORDERS, project_path, read_orders

_JOBS = 4  # the descriptor on which the sandbox asks for the next one
_KERNEL_LISTS = ("net/tcp", "net/tcp6", "net/unix", "sysvipc/msg", "sysvipc/sem", "sysvipc/shm")
_forks: list[int] = []  # in a fork, its own process id


def serve() -> None:
    """Returns in each fork, or at once where this process is not to stay."""
    if not (mark := os.environ.pop("FIXIT_MARK", None)):
        return
    _preload()
    if threading.active_count() > 1 or any(map(_is_the_projects, list(sys.modules.values()))):
        return
    gc.freeze()
    folder, at_first = os.getcwd(), _leftovers()
    while child := os.fork():
        ending = os.waitpid(child, 0)[1]
        status = os.WEXITSTATUS(ending) if os.WIFEXITED(ending) else 128 + os.WTERMSIG(ending)
        if _leftovers() != at_first:  # only a new sandbox is clean again
            os._exit(status)
        os.write(1, f"{mark} {status} serving {mark}".encode())
        if not os.read(_JOBS, 1):
            os._exit(0)
        ORDERS.update(read_orders())
    _forks.append(os.getpid())
    os.close(_JOBS)
    os.chdir(folder)
    invalidate_caches()


def finish(status: int | None) -> None:
    """A fork has no use for the interpreter's slow shutdown."""
    if ORDERS["note_imports"]:
        names = [n for n, module in list(sys.modules.items()) if not _is_the_projects(module)]
        with suppress(OSError), open(f"{EXCHANGE}/imports/{os.getpid()}", "w") as file:
            file.write(" ".join(names))
    if _forks == [os.getpid()] and status is not None:
        sys.stdout.flush()
        os._exit(status)


def _preload() -> None:
    """What the tests are known to import. One that fails here is left for them to import."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for name in ORDERS["preload"]:
            with suppress(Exception, SystemExit):
                import_module(name)


def _is_the_projects(module: object) -> bool:
    try:  # past any lazy module's own hooks
        names = object.__getattribute__(module, "__dict__")
    except AttributeError:
        return False
    places = [names["__file__"]] if names.get("__file__") else names.get("__path__") or ()
    return any(project_path(place) for place in places if isinstance(place, str))


def _leftovers() -> list[object]:
    """What a trial can leave that is no file: processes, sockets and shared memory."""
    found: list[object] = [sorted(os.listdir(folder)) for folder in ("/proc", "/dev")]
    for name in _KERNEL_LISTS:
        with suppress(OSError), open(f"/proc/{name}", "rb") as file:
            found.append(file.read())
    return found
