"""Choosing a kind of sandbox, opening one, and clearing up after a run that was killed."""

import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from fixit.core.errors import SandboxError, UsageError
from fixit.sandbox.backend import Backend
from fixit.sandbox.base import Sandbox, Spec
from fixit.sandbox.bubblewrap import Bubblewrap
from fixit.sandbox.layout import Base, lay_out
from fixit.sandbox.scratch import private_folder, remove_folders
from fixit.sandbox.store import Store
from fixit.sandbox.supervised import Supervised
from fixit.sandbox.unconfined import Unconfined

KINDS = ("auto", "docker", "bubblewrap", "none")
_PROBE_SECONDS = 60


def choose(kind: str, spec: Spec) -> str:
    """The kind to open, shown to work by running a command in it. `auto` never gives `none`."""
    if kind != "auto":
        _probe(kind, spec)
        return kind
    if spec.image:
        return choose("docker", spec)
    errors = []
    for candidate in ("docker", "bubblewrap"):
        try:
            return choose(candidate, spec)
        except SandboxError as error:
            errors.append(error)
    raise SandboxError(
        " ".join(["No sandbox works here.", *(error.cause for error in errors)]),
        f"For bubblewrap: {errors[1].remedy} For Docker: {errors[0].remedy}",
    )


@contextmanager
def open_sandbox(kind: str, spec: Spec) -> Iterator[Sandbox]:
    """A sandbox of a kind that `choose` gave. It holds no tree until its first `reset`."""
    with (
        closing(_backend(kind, spec)) as backend,
        private_folder(spec.scratch, spec.owner, confined=backend.base is not Base.HOST) as folder,
    ):
        sandbox = Supervised(backend, spec, Store(folder, spec, lay_out(spec, backend.base)))
        try:
            yield sandbox
        finally:
            # An engine that died after the last command spoils no result.
            with suppress(SandboxError):
                sandbox.close()


def sweep(scratch: Path, owner: str) -> None:
    """Remove the containers and folders of a run that is no longer alive."""
    from fixit.sandbox import engine

    with suppress(SandboxError):  # most machines have no engine
        engine.remove_containers(scratch, owner)
    remove_folders(scratch, owner)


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


def _probe(kind: str, spec: Spec) -> None:
    """An engine on another machine, or outside our container, mounts other files by these names."""
    token = uuid.uuid4().hex
    script, expected = 'read -r token <"$1" && echo "$token"', [token]
    if not spec.image:
        script += " && ls -iL /bin/sh"
        expected += [str(Path("/bin/sh").stat().st_ino), "/bin/sh"]
    with open_sandbox(kind, replace(spec, copied=(), planted={}, env={})) as sandbox:
        sandbox.put({"token": f"{token}\n".encode()})
        argv = ["/bin/sh", "-c", script, "sh", str(sandbox.exchange / "token")]
        output = sandbox.run(argv, timeout=_PROBE_SECONDS).output
    if output.split() != expected:
        raise SandboxError(
            f"The {kind} sandbox does not see this machine's files ({output.strip()}).",
            "Use an engine that runs on this machine, or `--image`, or `--sandbox bubblewrap`.",
        )
