"""Carries the recorder's bytecode cache from sandbox to sandbox, as bytes that are never read."""

import threading

from fixit.sandbox.base import Sandbox

FOLDERS = ("compiled-dependencies", "compiled-project")
_LARGEST = 48 * 2**20


class BytecodeCache:
    """Filled by one run of the unpatched tree, so that no patch can plant anything in it."""

    def __init__(self) -> None:
        self._parts: dict[str, bytes] = {}
        self._claim = threading.Lock()
        self._filler: Sandbox | None = None

    def claim(self, sandbox: Sandbox) -> bool:
        """True for the first caller only."""
        if is_first := self._claim.acquire(blocking=False):
            self._filler = sandbox
        return is_first

    def fill(self, sandbox: Sandbox) -> None:
        """Does nothing but after the run that made the claim."""
        if sandbox is not self._filler:
            return
        self._filler = None
        for folder in FOLDERS:
            kept = b""
            for file in sandbox.collect(folder):
                entries = file.read(_LARGEST)
                kept += entries if len(kept) + len(entries) < _LARGEST else b""
            self._parts[folder] = kept

    def content(self, with_project: bool) -> bytes:
        wanted = FOLDERS if with_project else FOLDERS[:1]
        return b"".join(self._parts.get(folder, b"") for folder in wanted)
