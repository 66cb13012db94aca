"""A repository's stored runs, in a folder under its git directory."""

import fcntl
import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from fixit.core.errors import UsageError


@dataclass(frozen=True)
class Run:
    folder: Path

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def journal(self) -> Path:
        return self.folder / "journal.jsonl"

    @property
    def patch(self) -> Path:
        return self.folder / "fix.patch"

    @property
    def patch_for_tip(self) -> Path:
        return self.folder / "tip.patch"

    @property
    def report(self) -> Path:
        return self.folder / "report.md"

    def is_open(self) -> bool:
        """Whether a process is writing its journal."""
        with self.journal.open("rb") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
        return False

    def has_started(self) -> bool:
        if not self.journal.is_file():
            return False
        with self.journal.open("rb") as file:
            return file.readline().endswith(b"\n")


class Archive:
    def __init__(self, state: Path) -> None:
        self._state = state
        self.store = state / "store"
        self.symbols = state / "symbols"
        self.scratch = state / "scratch"

    def runs(self) -> list[Run]:
        """Oldest first."""
        found = (Run(folder) for folder in self._state.glob("runs/*"))
        return sorted(filter(Run.has_started, found), key=lambda run: run.id)

    def find(self, name: str | None) -> Run:
        """By id or an unambiguous part of one; the newest by default."""
        if not (runs := self.runs()):
            raise UsageError("This repository has no runs.", "Start one with `fixit run`.")
        if name is None:
            return runs[-1]
        matches = [run for run in runs if name in run.id]
        if len(matches) != 1:
            cause = f"{len(matches)} runs match {name}." if matches else f"There is no run {name}."
            raise UsageError(cause, "`fixit runs` lists them.")
        return matches[0]

    def new_run(self) -> Run:
        seconds, nanoseconds = divmod(time.time_ns(), 10**9)
        # The end is part fraction of a second, so that ids sort by age, and part chance.
        end = f"{nanoseconds * 256 // 10**9:02x}{secrets.token_hex(1)}"
        began = time.strftime("%Y%m%d-%H%M%S", time.gmtime(seconds))
        run = Run(self._state / "runs" / f"{began}-{end}")
        run.folder.mkdir(parents=True)
        return run

    def delete(self, run: Run) -> None:
        run.journal.unlink()  # first, so that a half-deleted run is no run
        shutil.rmtree(run.folder)

    def delete_if_empty(self) -> None:
        """Runs share their snapshots, so those go with the last run."""
        if not self.runs():
            for folder in (self.store, self.symbols, self._state / "runs"):
                shutil.rmtree(folder, ignore_errors=True)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """One writer at a time. The kernel holds the lock, so it ends with its process."""
        self._state.mkdir(mode=0o700, exist_ok=True)
        folder = os.open(self._state, os.O_RDONLY)
        try:
            try:
                fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise UsageError(
                    "Another fixit run is already in progress in this repository.",
                    "Wait for it to end, or stop it and use `fixit resume`.",
                ) from None
            yield
        finally:
            os.close(folder)
