"""Copies a sandbox's files to and from a container whose engine cannot mount them."""

import tarfile
import tempfile
from contextlib import suppress

import docker
from docker.errors import NotFound

from fixit.sandbox import engine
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
    """The regular files of the exchange folder. A container that died has none."""
    with tempfile.TemporaryFile() as file:
        with engine.reported("Docker could not copy the results back"), suppress(NotFound):
            for chunk in api.get_archive(container, str(EXCHANGE))[0]:
                if file.write(chunk) and file.tell() > most_bytes:
                    return
        file.seek(0)
        with suppress(tarfile.ReadError), tarfile.open(fileobj=file, mode="r|") as tar:
            for member in tar:
                if member.isreg() and (content := tar.extractfile(member)):
                    # What a command made in the place of one of our files is no result.
                    with suppress(ValueError, OSError):
                        store.put({member.name.partition("/")[2]: content.read()})
