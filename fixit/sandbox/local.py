"""A shell that is a child process of fixit."""

import os
import selectors
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress


class LocalShell:
    def __init__(self, argv: Sequence[str], pass_fds: Sequence[int] = ()) -> None:
        # The environment is empty from the start, since /proc shows what a process began with.
        self._process = subprocess.Popen(
            argv,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env={},
            cwd="/",
            start_new_session=True,
            pass_fds=pass_fds,
        )
        assert self._process.stdin and self._process.stdout
        self._stdin, self._stdout = self._process.stdin, self._process.stdout
        self._selector = selectors.DefaultSelector()
        self._selector.register(self._stdout, selectors.EVENT_READ)
        self.pid = self._process.pid

    def send(self, data: bytes) -> None:
        # If the shell has ended, `receive` says so, once it has read the reason.
        with suppress(BrokenPipeError):
            self._stdin.write(data)
            self._stdin.flush()

    def receive(self, timeout: float) -> bytes:
        if not self._selector.select(timeout):
            return b""
        if chunk := os.read(self._stdout.fileno(), 2**16):
            return chunk
        raise EOFError

    def close(self) -> None:
        try:
            self.kill()
        finally:
            self._selector.close()
            with suppress(BrokenPipeError), self._process:  # closes the pipes, and waits
                pass

    def kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, signal.SIGKILL)
