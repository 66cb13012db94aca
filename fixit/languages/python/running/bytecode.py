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

    def claim(self) -> bool:
        """True for the first caller only, who then calls `fill`."""
        return self._claim.acquire(blocking=False)

    def fill(self, sandbox: Sandbox) -> None:
        for folder in FOLDERS:
            kept = b""
            for file in sandbox.collect(folder):
                entries = file.read(_LARGEST)
                kept += entries if len(kept) + len(entries) < _LARGEST else b""
            self._parts[folder] = kept

    def content(self, with_project: bool) -> bytes:
        wanted = FOLDERS if with_project else FOLDERS[:1]
        return b"".join(self._parts.get(folder, b"") for folder in wanted)
