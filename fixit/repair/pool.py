"""The sandboxes of one run. Each job takes one for itself."""

import os
import threading
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

from fixit.core.errors import SandboxError
from fixit.sandbox.backends import open_sandbox, open_working
from fixit.sandbox.base import Sandbox, Spec

WIDTH = min(max(os.cpu_count() or 1, 2), 4)


class Pool:
    def __init__(self, kind: str, spec: Spec) -> None:
        """The sandbox that shows a kind to work is the first to be used. `kind` may be `auto`."""
        self._spec = spec
        self._lock = threading.Lock()
        self._opened = [ExitStack()]
        first = self._opened[0].enter_context(open_working(kind, spec))
        self.kind, self.can_serve = first.kind, first.can_serve
        # Tests that reach the host would fight over its ports and databases.
        reaches_host = spec.network or spec.ports or self.kind == "none"
        # The one more is for trials and proofs, which must not queue behind reruns.
        self._slots = threading.Semaphore(1 if reaches_host else WIDTH + 1)
        self._idle: defaultdict[tuple[bool, bool], list[Sandbox]] = defaultdict(list)
        self._idle[True, False].append(first)
        self._busy: list[Sandbox] = []
        self._closers = ThreadPoolExecutor()
        self._closing: list[Future[None]] = []
        self._stopped = False

    @contextmanager
    def any(self, *, with_grants: bool = True, warm: bool = False) -> Iterator[Sandbox]:
        """Code that a model runs as it pleases gets no granted port, network or variable."""
        spec = self._spec if with_grants else self._spec.without_grants
        idle = self._idle[spec == self._spec, warm]  # any other command would end a warm process
        with self._slots:
            with self._lock:
                self._refuse_if_stopped()
                sandbox = idle.pop() if idle else None
            sandbox = sandbox or self._open(spec)
            try:
                with self._using(sandbox):
                    yield sandbox
            finally:
                idle.append(sandbox)

    @contextmanager
    def fresh(self) -> Iterator[Sandbox]:
        with self._slots:
            opened = ExitStack()
            try:
                with self._using(opened.enter_context(open_sandbox(self.kind, self._spec))) as new:
                    yield new
            finally:
                self._closing.append(self._closers.submit(opened.close))

    def stop(self) -> None:
        """End what is running, and start nothing more."""
        with self._lock:
            self._stopped = True
            for sandbox in self._busy:
                sandbox.interrupt()

    def close(self) -> None:
        """All at once, since removing a container or a large tree is slow."""
        with self._closers:
            self._closing += [self._closers.submit(each.close) for each in self._opened]
        self._opened.clear()
        for closing in self._closing:
            closing.result()

    def _open(self, spec: Spec) -> Sandbox:
        self._opened.append(opened := ExitStack())
        return opened.enter_context(open_sandbox(self.kind, spec))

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
