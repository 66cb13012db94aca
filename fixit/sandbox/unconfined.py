"""No confinement: commands run on a copy of the tree, with all the rights of the user."""

import uuid
from contextlib import suppress

import psutil

from fixit.core.errors import SandboxError
from fixit.sandbox.backend import Backend
from fixit.sandbox.base import Spec
from fixit.sandbox.layout import Base
from fixit.sandbox.local import LocalShell
from fixit.sandbox.store import Store

_TAG = "FIXIT_SANDBOX_ID"


class Unconfined(Backend):
    kind = "none"
    base = Base.HOST

    def __init__(self, spec: Spec) -> None:
        super().__init__(spec)
        if spec.image:
            raise SandboxError("`--sandbox none` cannot run an image.", "Use `--sandbox docker`.")
        self.variables = {_TAG: uuid.uuid4().hex}

    def start(self, store: Store) -> LocalShell:
        return _TaggedShell(self.variables[_TAG])

    def explain(self, output: str) -> SandboxError:
        return SandboxError(f"/bin/sh did not start ({output}).", "Check that it runs by hand.")


class _TaggedShell(LocalShell):
    """A daemon leaves the shell's process group, but is still known by its environment."""

    def __init__(self, tag: str) -> None:
        self._tag = tag
        self._older = set(psutil.pids())
        super().__init__(["/bin/sh"])

    def kill(self) -> None:
        super().kill()
        while self._kill_tagged():
            pass

    def _kill_tagged(self) -> bool:
        found = False
        for pid in set(psutil.pids()) - self._older:
            with suppress(psutil.Error):
                if (process := psutil.Process(pid)).environ().get(_TAG) == self._tag:
                    process.kill()
                    found = True
        return found
