"""Copies a sandbox's files to and from a container whose engine cannot mount them."""

import os
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import docker
from docker.errors import NotFound

from fixit.sandbox import engine
from fixit.sandbox.folders import is_direct
from fixit.sandbox.store import Store
from fixit.sandbox.system import EXCHANGE, SHARED_MEMORY


def send(api: docker.APIClient, container: str, store: Store, everything: bool) -> None:
    """Every writable folder, or only the exchange folder."""
    writable = [m.target for m in store.mounts if m.writable and m.target != SHARED_MEMORY]
    with tempfile.TemporaryFile() as file:
        with tarfile.open(fileobj=file, mode="w") as tar:
            for path in writable if everything else [EXCHANGE]:
                tar.add(store.on_host(path), str(path), filter=_as_root)
        file.seek(0)
        with engine.reported("Docker could not copy the tree to its engine"):
            api.put_archive(container, "/", file)


def _as_root(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member


def fetch(api: docker.APIClient, container: str, store: Store, most_bytes: int) -> None:
    """The regular files of the exchange folder."""
    for name, _, content in _files(api, container, EXCHANGE, most_bytes):
        # What a command made in the place of one of our files is no result.
        with suppress(ValueError, OSError):
            store.put({name: content})


def fetch_tree(api: docker.APIClient, container: str, store: Store, most_bytes: int) -> None:
    """The regular files of the tree whose time or content is no longer as it was sent."""
    top = store.on_host(store.layout.checkout)
    for name, time, content in _files(api, container, store.layout.checkout, most_bytes):
        path = Path(os.path.normpath(top / name))
        if not (path.is_relative_to(top) and is_direct(path)):
            continue
        with suppress(OSError):
            # An archive's times may be rounded to the second.
            is_as_sent = path.is_file() and abs(path.stat().st_mtime - time) < 1
            if not (is_as_sent and path.read_bytes() == content):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)


def _files(
    api: docker.APIClient, container: str, folder: Path, most_bytes: int
) -> Iterator[tuple[str, float, bytes]]:
    """Each one's relative path, time and content. A container that died has none."""
    with tempfile.TemporaryFile() as file:
        with engine.reported("Docker could not copy the results back"), suppress(NotFound):
            for chunk in api.get_archive(container, str(folder))[0]:
                file.write(chunk)
                if file.tell() > most_bytes:
                    return
        file.seek(0)
        with suppress(tarfile.ReadError), tarfile.open(fileobj=file, mode="r|") as tar:
            for member in tar:
                if member.isreg() and (content := tar.extractfile(member)):
                    yield member.name.partition("/")[2], member.mtime, content.read()
