"""The sandboxes of one run. Each job takes one for itself."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from fixit.core.errors import SandboxError
from fixit.sandbox.backends import open_sandbox
from fixit.sandbox.base import Sandbox, Spec

WIDTH = 2


class Pool:
    def __init__(self, kind: str, spec: Spec) -> None:
        self._kind, self._spec = kind, spec
        # Tests that share the host's network would fight over its ports and databases.
        self._slots = threading.Semaphore(1 if spec.network or kind == "none" else WIDTH)
        self._lock = threading.Lock()
        self._opened = ExitStack()
        self._idle: list[Sandbox] = []
        self._busy: list[Sandbox] = []
        self._stopped = False

    @contextmanager
    def any(self) -> Iterator[Sandbox]:
        with self._slots:
            with self._lock:
                self._refuse_if_stopped()
                sandbox = self._idle.pop() if self._idle else self._open(self._opened)
            try:
                with self._using(sandbox):
                    yield sandbox
            finally:
                self._idle.append(sandbox)

    @contextmanager
    def fresh(self) -> Iterator[Sandbox]:
        with self._slots, ExitStack() as opened, self._using(self._open(opened)) as sandbox:
            yield sandbox

    def stop(self) -> None:
        """End what is running, and start nothing more."""
        with self._lock:
            self._stopped = True
            for sandbox in self._busy:
                sandbox.interrupt()

    def close(self) -> None:
        self._opened.close()

    def _open(self, stack: ExitStack) -> Sandbox:
        return stack.enter_context(open_sandbox(self._kind, self._spec))

    @contextmanager
    def _using(self, sandbox: Sandbox) -> Iterator[Sandbox]:
        with self._lock:
            self._refuse_if_stopped()
            self._busy.append(sandbox)
        try:
            yield sandbox
        finally:
            with self._lock:
                self._busy.remove(sandbox)

    def _refuse_if_stopped(self) -> None:
        if self._stopped:
            raise SandboxError("The run is ending.", "Use `fixit resume` to carry on.")
