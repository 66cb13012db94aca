"""Watches one command's use of time, memory, processes and disk, from outside."""

import os
import shutil
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from fixit.core.checks import Limit
from fixit.sandbox.base import Limits
from fixit.sandbox.folders import clock, walk

_SHORTEST_PAUSE = 0.1
_LONGEST_PAUSE = 0.5
_PAUSE_PER_SECOND_SPENT = 20


class Watchdog:
    def __init__(self, limits: Limits, timeout: float, folder: Path, pid: int | None) -> None:
        """`pid` is the ancestor of all the command's processes, if this machine can see it."""
        self._limits = limits
        self._folder = folder
        self._pid = pid
        self._deadline = time.monotonic() + timeout
        self._next_look = time.monotonic() + _SHORTEST_PAUSE
        self._began = clock(folder)
        self._free = shutil.disk_usage(folder).free
        self._written_at_most = 0

    def poll(self) -> Limit | None:
        """Cheap enough to call in a loop: it looks only now and then."""
        now = time.monotonic()
        if now >= self._deadline:
            return Limit.TIME
        if now < self._next_look:
            return None
        exceeded = self.look()
        pause = (time.monotonic() - now) * _PAUSE_PER_SECOND_SPENT
        self._next_look = time.monotonic() + min(max(pause, _SHORTEST_PAUSE), _LONGEST_PAUSE)
        return exceeded

    def look(self) -> Limit | None:
        processes = descendants(self._pid) if self._pid else []
        most = self._limits
        if len(processes) > most.processes or _total(processes, _threads) > most.processes:
            return Limit.PROCESSES
        # Resident sizes are quick to read, but count a page once for each fork that shares it.
        if all(_total(processes, size) > most.memory for size in (_resident, _proportional)):
            return Limit.MEMORY
        return Limit.DISK if self._written(processes) > most.disk else None

    def _written(self, processes: list[psutil.Process]) -> int:
        """Files are counted only once the disk has lost enough space, since others use it too."""
        free = shutil.disk_usage(self._folder).free
        self._written_at_most += max(self._free - free, 0)
        self._free = free
        if self._written_at_most > self._limits.disk:
            device = self._folder.stat().st_dev
            sizes = {
                file.st_ino: file.st_blocks * 512
                for file in _files(self._folder, processes)
                if file.st_ctime_ns >= self._began and file.st_dev == device
            }
            self._written_at_most = sum(sizes.values())
        return self._written_at_most


def descendants(pid: int) -> list[psutil.Process]:
    try:
        return psutil.Process(pid).children(recursive=True)
    except psutil.Error:
        return []


def _files(folder: Path, processes: list[psutil.Process]) -> Iterator[os.stat_result]:
    """Open files count too: test runners capture output in files that have no name."""
    for entry in walk(folder):
        with suppress(OSError):
            yield entry.stat(follow_symlinks=False)
    for process in processes:
        for descriptor in walk(Path(f"/proc/{process.pid}/fd")):
            with suppress(OSError):
                if stat.S_ISREG((status := descriptor.stat()).st_mode) and not status.st_nlink:
                    yield status


def _total(processes: list[psutil.Process], measure: Callable[[psutil.Process], int]) -> int:
    total = 0
    for process in processes:
        with suppress(psutil.Error):
            total += measure(process)
    return total


def _threads(process: psutil.Process) -> int:
    return process.num_threads()


def _resident(process: psutil.Process) -> int:
    return process.memory_info().rss


def _proportional(process: psutil.Process) -> int:
    with suppress(psutil.AccessDenied):
        if psutil.LINUX:
            return process.memory_full_info().pss
    return _resident(process)
