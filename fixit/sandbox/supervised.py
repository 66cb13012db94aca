"""The one implementation of `Sandbox`. Backends differ only in how they start its shell."""

import shlex
import signal
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path
from typing import BinaryIO

from fixit.core.checks import Limit
from fixit.core.errors import SandboxError
from fixit.core.trees import Tree
from fixit.sandbox import relay, shell, system
from fixit.sandbox.backend import Backend
from fixit.sandbox.base import Completed
from fixit.sandbox.shell import Answer, Channel
from fixit.sandbox.store import Store
from fixit.sandbox.watchdog import Watchdog

_KILLED = 128 + signal.SIGKILL
_FILE_TOO_LARGE = 128 + signal.SIGXFSZ
_STAYS = "serving "  # the vitals with which a command says that it waits for another job
_Ask = Callable[[Callable[[], Limit | None], int], Answer]


class Supervised:
    def __init__(self, backend: Backend, store: Store) -> None:
        self._backend = backend
        self._spec = spec = backend.spec
        self._store = store
        self._channel: Channel | None = None
        self._resident: tuple[str, str] | None = None  # its program, and the mark that it prints
        self._running = threading.RLock()
        self._interrupted = False
        # A port with no server stays closed, so that a test is refused as it would be outside.
        is_private = backend.confines and not spec.network
        self._ports = [p for p in sorted({*spec.ports}) if is_private and relay.is_open(p)]
        self.kind = backend.kind
        self.root = spec.checkout if backend.confines else store.on_host(store.layout.checkout)
        self.exchange = self._seen(system.EXCHANGE)

    @property
    def lacks_cache(self) -> bool:
        # What an engine elsewhere builds stays there.
        return bool(self._spec.cached) and self._backend.mounts_files and not self._spec.cache.kept

    def reset(self, tree: Tree, cold: bool = False) -> None:
        if not (self._store.reset(tree, cold) and self._backend.mounts_files):
            self.close()

    def keep(self) -> None:
        if self.lacks_cache:
            self._store.keep()

    def put(self, files: Mapping[str, bytes]) -> None:
        self._store.put(files)

    def written(self, tree: Tree) -> Iterator[tuple[str, Path | None]]:
        if self._channel:
            self._backend.bring_back(self._store)
        return self._store.written(tree)

    def collect(self, folder: str) -> Iterator[BinaryIO]:
        return self._store.collect(folder)

    def run(
        self, argv: Sequence[str], *, timeout: float, cwd: str = ".", env: Mapping[str, str] = {}
    ) -> Completed:
        script = shell.command(self._program(argv, cwd, env))
        with self._running:
            if self._resident:
                self.close()
            reusable = False
            try:
                channel, vitals = self._connect()
                ask = partial(shell.run_script, channel, script, self._backend.epilogue)
                around = self._backend.around_command(self._store, channel, self._run_script)
                with around, self._relaying(channel):
                    answer, completed = self._supervise(channel, ask, timeout)
                reusable = bool(vitals) and answer.vitals == vitals
            finally:
                if not reusable:
                    self.close()
        return completed

    @property
    def can_serve(self) -> bool:
        """Not where servers and ports are set up for each command, or files are shipped."""
        spec, backend = self._spec, self._backend
        is_plain = not (spec.services or spec.ports or spec.network)
        return is_plain and backend.mounts_files and backend.confines

    def serve(
        self, argv: Sequence[str], *, timeout: float, cwd: str = ".", env: Mapping[str, str] = {}
    ) -> Completed:
        program = self._program(argv, cwd, env)
        with self._running:
            stays = False
            try:
                channel, orders, mark = self._next_job(program)
                ask = partial(shell.await_report, channel, orders, mark)
                answer, completed = self._supervise(channel, ask, timeout)
                stays = bool(answer.vitals)
            finally:
                if not stays:
                    self.close()
        return completed

    def interrupt(self) -> None:
        self._interrupted = True
        with self._running:  # waits until `run` has ended its command
            pass

    def close(self) -> None:
        """End the shell. The next command starts a new one."""
        channel, self._channel, self._resident = self._channel, None, None
        if channel:
            channel.close()

    def _connect(self) -> tuple[Channel, str]:
        """A shell that answers, and its vitals. One that died while idle is replaced."""
        self._check_interrupt()
        is_new = self._channel is None
        if self._channel is None:
            self._store.check_mount_points()
            self._channel = self._backend.start(self._store)
        answer = shell.greet(self._channel, self._backend.epilogue, self._check_interrupt)
        if answer.status is not None:
            return self._channel, answer.vitals
        if is_new:
            raise self._backend.explain(answer.output.strip())
        self.close()
        return self._connect()

    def _next_job(self, program: str) -> tuple[Channel, str, str]:
        """The shell, what to send it for one more job, and the mark that will end the job."""
        if self._channel and self._resident and self._resident[0] == program:
            return self._channel, "\n", self._resident[1]
        if self._resident:
            self.close()
        (channel, _), mark = self._connect(), uuid.uuid4().hex
        self._resident = program, mark
        return channel, shell.resident(program, mark), mark

    def _program(self, argv: Sequence[str], cwd: str, env: Mapping[str, str]) -> str:
        return shell.program(argv, self.root / cwd, self._variables(env), self._spec.limits)

    def _supervise(self, channel: Channel, ask: _Ask, timeout: float) -> tuple[Answer, Completed]:
        limits = self._spec.limits
        watchdog = Watchdog(limits, timeout, self._store.top, channel.pid)

        def poll() -> Limit | None:
            self._check_interrupt()
            return watchdog.poll()

        began = time.monotonic()
        answer = ask(poll, limits.output)
        seconds = time.monotonic() - began
        status = _KILLED if answer.status is None else answer.status
        return answer, Completed(status, answer.output, seconds, self._limit(answer, watchdog))

    def _limit(self, answer: Answer, watchdog: Watchdog) -> Limit | None:
        if answer.stopped_by or answer.status == 0 or answer.vitals == _STAYS:
            return answer.stopped_by
        if answer.status == _FILE_TOO_LARGE:
            return Limit.DISK
        # The kernel may have refused the command something before the watchdog's next look.
        return self._backend.limit_in(answer.vitals) or watchdog.look()

    def _run_script(self, channel: Channel, script: str, purpose: str) -> None:
        answer = shell.run_briefly(channel, script, "", self._check_interrupt)
        if answer.status != 0:
            detail = " ".join(answer.output.split())[-500:] or "it gave no answer"
            raise SandboxError(
                f"The sandbox could not {purpose} ({detail}).",
                "Mend that, or try the other kind of sandbox.",
            )

    def _relaying(self, channel: Channel) -> AbstractContextManager[None]:
        def run(argv: list[str]) -> None:
            path = shlex.quote(self._variables({})["PATH"])
            script = f"PATH={path} {shlex.join(argv)} 2>&1 </dev/null; status=$?"
            self._run_script(channel, script, "open the granted ports")

        return relay.relaying(self._ports, self._store.side, run) if self._ports else nullcontext()

    def _check_interrupt(self) -> None:
        if self._interrupted:
            raise SandboxError("The sandbox was interrupted.", "Run `fixit resume` to carry on.")

    def _variables(self, extra: Mapping[str, str]) -> dict[str, str]:
        variables = {
            "PATH": system.SEARCH_PATH,
            "LANG": "C.UTF-8",
            **self._backend.variables,
            "HOME": str(self._seen(system.HOME)),
            "TMPDIR": str(self._seen(system.TMP)),
            **self._spec.env,
            **self._spec.passed,
            **extra,
        }
        return variables | {"PATH": f"{self.exchange}/bin:{variables['PATH']}"}

    def _seen(self, path: Path) -> Path:
        return path if self._backend.confines else self._store.on_host(path)
