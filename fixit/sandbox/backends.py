"""Choosing a kind of sandbox, opening one, and clearing up after a run that was killed."""

import uuid
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from fixit.core.errors import SandboxError, UsageError
from fixit.sandbox.backend import Backend
from fixit.sandbox.base import Sandbox, Spec
from fixit.sandbox.bubblewrap import Bubblewrap
from fixit.sandbox.layout import lay_out
from fixit.sandbox.scratch import private_folder, remove_folders
from fixit.sandbox.store import Store
from fixit.sandbox.supervised import Supervised
from fixit.sandbox.unconfined import Unconfined

KINDS = ("auto", "docker", "bubblewrap", "none")
_PROBE_SECONDS = 60


def choose(kind: str, spec: Spec) -> str:
    with open_working(kind, spec) as sandbox:
        return sandbox.kind


@contextmanager
def open_working(kind: str, spec: Spec) -> Iterator[Sandbox]:
    """A sandbox that was shown to work by running a command in it. `auto` never gives `none`."""
    automatic = ("docker",) if spec.image else ("docker", "bubblewrap")
    errors = []
    for candidate in automatic if kind == "auto" else (kind,):
        with ExitStack() as opened:
            try:
                sandbox = opened.enter_context(open_sandbox(candidate, spec))
                _probe(sandbox, spec)
            except SandboxError as error:
                errors.append(error)
                continue
            yield sandbox
            return
    if len(errors) == 1:
        raise errors[0]
    raise SandboxError(
        " ".join(["No sandbox works here.", *(error.cause for error in errors)]),
        f"For bubblewrap: {errors[1].remedy} For Docker: {errors[0].remedy}",
    )


@contextmanager
def open_sandbox(kind: str, spec: Spec) -> Iterator[Sandbox]:
    """A sandbox of a kind that `choose` gave. It holds no tree until its first `reset`."""
    with (
        closing(_backend(kind, spec)) as backend,
        private_folder(spec.scratch, confined=backend.confines) as folder,
    ):
        store = Store(folder, backend.spec, lay_out(backend.spec, backend.base))
        sandbox = Supervised(backend, store)
        try:
            yield sandbox
        finally:
            # An engine that died after the last command spoils no result.
            with suppress(SandboxError):
                sandbox.close()


def sweep(scratch: Path) -> None:
    """Remove the containers and folders that a killed run left. No other run may be alive."""
    from fixit.sandbox import engine

    with suppress(SandboxError):  # most machines have no engine
        engine.remove_containers(scratch)
    remove_folders(scratch)


def _backend(kind: str, spec: Spec) -> Backend:
    match kind:
        case "docker":
            from fixit.sandbox.container import Docker

            return Docker(spec)
        case "bubblewrap":
            return Bubblewrap(spec)
        case "none":
            return Unconfined(spec)
    raise UsageError(f"There is no sandbox named {kind!r}.", f"Use one of {', '.join(KINDS)}.")


def _probe(sandbox: Sandbox, spec: Spec) -> None:
    """An engine on another machine, or outside our container, mounts other files by these names."""
    token = uuid.uuid4().hex
    script, expected = 'read -r token <"$1" && echo "$token"', [token]
    if not spec.image:
        script += " && LC_ALL=C ls -iL /bin/sh"
        expected += [str(Path("/bin/sh").stat().st_ino), "/bin/sh"]
    sandbox.put({"token": f"{token}\n".encode()})
    argv = ["/bin/sh", "-c", script, "sh", str(sandbox.exchange / "token")]
    output = sandbox.run(argv, timeout=_PROBE_SECONDS).output
    if output.split() != expected:
        raise SandboxError(
            f"The {sandbox.kind} sandbox does not see this machine's files ({output.strip()}).",
            "Use an engine on this machine, or `--image auto`, or `--sandbox bubblewrap`.",
        )
