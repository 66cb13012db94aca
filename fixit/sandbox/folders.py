"""Walking and deleting folders that untrusted commands wrote. No link is ever followed."""

import os
import stat
import uuid
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_LONG_PATH = 700  # with one more name, still within every system's PATH_MAX


def walk(top: Path) -> Iterator[os.DirEntry[str]]:
    """Everything under a folder that can be listed, parents first."""
    pending = [str(top)]
    while pending:
        with suppress(OSError), os.scandir(pending.pop()) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
                yield entry


def remove(top: Path) -> None:
    """Delete a file or folder, whatever its permissions and however deep it goes."""
    if not stat.S_ISDIR(top.lstat().st_mode):
        top.unlink()
        return
    top.chmod(stat.S_IRWXU)
    folders = [top]
    for folder in folders:
        folders.extend(_unlink_files(folder, top))
    for folder in reversed(folders):
        folder.rmdir()


def _unlink_files(folder: Path, top: Path) -> Iterator[Path]:
    """Yields the subfolders, first moving up to `top` those whose paths grow too long to use."""
    for entry in list(os.scandir(folder)):
        if entry.is_dir(follow_symlinks=False):
            path = folder / entry.name
            path.chmod(stat.S_IRWXU)
            too_long = len(os.fsencode(path)) > _LONG_PATH
            yield path.rename(top / uuid.uuid4().hex) if too_long else path
        else:
            os.unlink(entry)  # noqa: PTH108 (making a Path costs as much as the deletion)


def is_direct(path: Path) -> bool:
    """Whether no link, and no `..`, lies on the way to this absolute path."""
    return os.path.realpath(path) == str(path)


def clock(folder: Path) -> int:
    """The time, in nanoseconds, as this folder's file system would stamp it on a change."""
    os.utime(folder)
    return folder.stat().st_ctime_ns
