"""The append-only record of a run.

Resuming is running again: every slow or random step goes through `Journal.step`, which answers
from the record when it can. The code between steps is deterministic, so it retraces its path.
"""

import fcntl
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeVar, cast

import msgspec

from fixit.core.errors import UsageError
from fixit.core.events import FORMAT_VERSION, Entry, Event, Halted, Overflowed, Replied, Unanswered
from fixit.core.redaction import Redactor

E = TypeVar("E", bound=Event)
Listener = Callable[[Event], None]


class Journal:
    def __init__(
        self, file: BinaryIO, entries: list[Entry], redact: Redactor, listener: Listener
    ) -> None:
        self.entries = entries
        self._file = file
        self._redact = redact
        self._listener = listener
        self._steps = _reusable_steps(entries)
        self._announced: set[str] = set()
        self._writing = threading.Lock()

    def record(self, event: E, key: str | None = None) -> E:
        """Store an event durably, and return it as stored, which is with secrets redacted."""
        event = self._redact.within(event)
        entry = Entry(round(time.time(), 3), event, key)
        line = msgspec.json.encode(entry) + b"\n"
        with self._writing:
            self._append(line)
            self.entries.append(entry)
            if key:
                self._steps[key] = event
                self._announced.add(key)
            self._listener(event)
        return event

    def announce(self, event: Event) -> None:
        """Show progress that is not worth storing."""
        with self._writing:
            self._listener(event)

    def step(self, key: str, work: Callable[[], E]) -> E:
        """Do the work, unless this run has already done it."""
        if (known := self._steps.get(key)) is None:
            return self.record(work(), key)
        with self._writing:
            if key not in self._announced:
                self._announced.add(key)
                self._listener(known)
        return cast(E, known)

    def _append(self, line: bytes) -> None:
        end, rest = self._file.seek(0, os.SEEK_END), memoryview(line)
        try:
            while rest:
                rest = rest[self._file.write(rest) :]
            os.fsync(self._file.fileno())
        except BaseException:  # a full disk or Ctrl-C must not leave half a line for the next
            self._file.truncate(end)
            raise


def _reusable_steps(entries: list[Entry]) -> dict[str, Event]:
    steps: dict[str, Event] = {}
    for entry in entries:
        if entry.key:
            steps[entry.key] = entry.event
        elif isinstance(entry.event, Halted):
            _forget_what_halted(steps)
    return steps


def _forget_what_halted(steps: dict[str, Event]) -> None:
    """The user has since mended what stopped the run, so the steps that showed it are out of date.

    Those that a reply rests on stay, so that no reply is paid for twice.
    """
    if not any(isinstance(event, Replied) for event in steps.values()):
        steps.clear()
    while isinstance(next(reversed(steps.values()), None), Overflowed | Unanswered):
        steps.popitem()


def read_entries(path: Path) -> Iterator[Entry]:
    decoder = msgspec.json.Decoder(Entry)
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            if not line.endswith(b"\n"):  # a kill tore it, so its step was never used
                return
            if number == 1:
                _check_version(line, path)
            try:
                yield decoder.decode(line)
            except (msgspec.DecodeError, UnicodeDecodeError) as error:
                raise _damaged(path, number, error) from None


def _check_version(first_line: bytes, path: Path) -> None:
    try:
        is_newer = msgspec.json.decode(first_line)["event"]["format"] > FORMAT_VERSION
    except (ValueError, LookupError, TypeError) as error:
        raise _damaged(path, 1, error) from None
    if is_newer:
        raise UsageError(f"Run {path.parent.name} was stored by a newer fixit.", "Upgrade fixit.")


def _damaged(path: Path, line: int, error: Exception) -> UsageError:
    return UsageError(
        f"Line {line} of {path} is damaged ({error}).",
        f"Start a new run; `fixit clean {path.parent.name}` deletes this one.",
    )


@contextmanager
def open_journal(path: Path, redact: Redactor, listener: Listener) -> Iterator[Journal]:
    with path.open("ab+", buffering=0) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        with path.open("rb") as lines:
            file.truncate(sum(len(line) for line in lines if line.endswith(b"\n")))
        yield Journal(file, list(read_entries(path)), redact, listener)
