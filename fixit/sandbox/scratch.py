"""Each sandbox's own folder on the host, named so that it can be found after a kill."""

import stat
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fixit.sandbox.folders import remove


@contextmanager
def private_folder(scratch: Path, *, confined: bool) -> Iterator[Path]:
    """No other user can enter it, so none can reach a set-uid file that a command left."""
    scratch.mkdir(parents=True, exist_ok=True)
    entry = scratch / f"fixit.{uuid.uuid4().hex[:8]}"
    try:
        if not confined:
            # From inside the user's repository, tools would find it and its settings above them.
            entry.symlink_to(Path(tempfile.gettempdir(), entry.name))
        folder = entry.resolve()
        folder.mkdir(stat.S_IRWXU)
        yield folder
    finally:
        _discard(entry)


def remove_folders(scratch: Path) -> None:
    for entry in list(scratch.glob("fixit.*")):
        _discard(entry)


def _discard(entry: Path) -> None:
    folder = entry.readlink() if entry.is_symlink() else entry
    if folder.name == entry.name and folder.exists():
        remove(folder)
    entry.unlink(missing_ok=True)
