"""The shell that supervises commands in every kind of sandbox.

It reads its orders from stdin, and that pipe is also a lifeline: when fixit dies, however it dies,
the pipe closes and the shell ends everything. Under confinement the shell is process 1, so it
reaps orphans and no command can kill it.
"""

import os
import re
import shlex
import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from fixit.core.checks import Limit
from fixit.sandbox.base import Limits

KEPT_OUTPUT = 256 * 1024
_LONGEST_REPORT = 4096
_POLL_SECONDS = 0.05
_START_SECONDS = 60

# `kill -1` means every process, so only process 1 of a sandbox may use it. 0 is the shell's group.
_PRELUDE = """
exec 2>/dev/null 3<&0
everyone=0; [ $$ = 1 ] && everyone=-1
trap : HUP INT TERM
umask 022; unset HOSTNAME
"""
# Reopening stdout keeps a command's O_NONBLOCK to itself. The middle shell is there because
# programs take a parent of 1 to mean that they were orphaned.
_PROGRAM = """(
    [ -w /proc/self/fd/1 ] && exec >/proc/self/fd/1
    echo 1000 >/proc/self/oom_score_adj; ulimit -c 0; ulimit -f {blocks}
    exec 2>&1
    cd {cwd} && unset OLDPWD && export {variables} && exec {argv}
)"""
_COMMAND = """{{
(trap '' HUP INT TERM; read -r _; while :; do kill -9 $everyone; done) <&3 >/dev/null &
( {program}; exit $? ) </dev/null 3<&-
status=$?; }}"""
# The killing goes on in the background: the shell waits for the whole pipeline before it can end.
_RESIDENT = """
(trap '' HUP INT TERM; while read -r _; do echo; done; while :; do kill -9 $everyone; done &) <&3 |
( export FIXIT_MARK={mark}; {program}; printf %s "{mark} $? {mark}" ) 4<&0 </dev/null 3<&-
"""


class Channel(Protocol):
    """The stdin and stdout of a running `sh`."""

    @property
    def pid(self) -> int | None:
        """The shell's process, if this machine can see it."""

    def send(self, data: bytes) -> None:
        """If the shell has ended, only `receive` says so."""

    def receive(self, timeout: float) -> bytes:
        """Empty if nothing came in time. Raises EOFError if the shell has ended."""

    def close(self) -> None:
        """End the shell and all that it started, and wait until they are gone."""


@dataclass(frozen=True)
class Answer:
    output: str
    status: int | None = None  # None if the shell ended, or was given up on
    vitals: str = ""
    stopped_by: Limit | None = None


def program(
    argv: Sequence[str], cwd: os.PathLike[str], env: Mapping[str, str], limits: Limits
) -> str:
    settings = {f"{name}={value}": name for name, value in env.items()}
    # A shell cannot export a name such as `discovery.type`.
    odd = [s for s, name in settings.items() if not (name.isascii() and name.isidentifier())]
    return _PROGRAM.format(
        blocks=2 * limits.disk // 512,  # above the watchdog's limit, which gives a clearer end
        cwd=shlex.quote(os.fspath(cwd)),
        variables=shlex.join(setting for setting in settings if setting not in odd),
        argv=shlex.join(["env", *odd, *argv] if odd else argv),
    )


def command(program: str) -> str:
    return _COMMAND.format(program=program)


def resident(program: str, mark: str) -> str:
    """Each later line that the shell is sent reaches the program, on descriptor 4."""
    return _RESIDENT.format(program=program, mark=mark)


def greet(channel: Channel, epilogue: str, check: Callable[[], None]) -> Answer:
    """Prepare a shell. An answer with no status means that it cannot be used."""
    return run_briefly(channel, f"{_PRELUDE}status=0", epilogue, check)


def run_briefly(channel: Channel, script: str, epilogue: str, check: Callable[[], None]) -> Answer:
    """Run a short script of fixit's own."""
    deadline = time.monotonic() + _START_SECONDS

    def overdue() -> Limit | None:
        check()
        return Limit.TIME if time.monotonic() > deadline else None

    return run_script(channel, script, epilogue, overdue, KEPT_OUTPUT)


def run_script(
    channel: Channel, script: str, epilogue: str, poll: Callable[[], Limit | None], most: int
) -> Answer:
    """Run a script that sets `status`, then an epilogue that may set `vitals`."""
    mark = uuid.uuid4().hex
    orders = f'{{ {script}\n{epilogue}\nprintf %s "{mark} $status ${{vitals}}{mark}"; }}\n'
    return await_report(channel, orders, mark, poll, most)


def await_report(
    channel: Channel, orders: str, mark: str, poll: Callable[[], Limit | None], most: int
) -> Answer:
    """Send the orders, and read on to `MARK STATUS VITALS MARK` or to a limit."""
    report = re.compile(rf"{mark} (\d+) (.*){mark}".encode(), re.DOTALL)
    tail, printed = bytearray(), 0
    try:
        channel.send(os.fsencode(orders))
        while not (limit := Limit.OUTPUT if printed > most else poll()):
            chunk = channel.receive(_POLL_SECONDS)
            del tail[: -KEPT_OUTPUT - _LONGEST_REPORT]
            tail += chunk
            printed += len(chunk)
            if found := report.search(tail, max(len(tail) - len(chunk) - _LONGEST_REPORT, 0)):
                return Answer(_text(tail[: found.start()]), int(found[1]), _text(found[2]))
    except EOFError:
        limit = None
    return Answer(_text(tail), stopped_by=limit)


def _text(output: bytes | bytearray) -> str:
    return output[-KEPT_OUTPUT:].decode(errors="replace")
