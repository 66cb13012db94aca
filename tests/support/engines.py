"""Looking at the Docker engine, and a proxy that stands for one that misbehaves."""

import select
import socket
import socketserver
import tempfile
import threading
from contextlib import closing, contextmanager, suppress

import pytest

from fixit.sandbox import engine


def containers(spec):
    with closing(engine.connect()) as api:
        found = api.containers(all=True, filters={"label": f"fixit.owner={spec.owner}"})
    return [container["Id"] for container in found]


class Proxy(socketserver.ThreadingUnixStreamServer):
    daemon_threads = True

    def __init__(self, path, rewrite):
        with closing(engine.connect()) as api:
            self.engine_path = api._custom_adapter.socket_path
        self.rewrite = rewrite
        self.dead = threading.Event()
        super().__init__(path, None)

    def finish_request(self, client, _):
        with socket.socket(socket.AF_UNIX) as server, suppress(OSError):
            server.connect(self.engine_path)
            while not self.dead.is_set():
                for source in select.select([client, server], [], [], 0.02)[0]:
                    if not (data := source.recv(2**16)):
                        return
                    (server if source is client else client).sendall(self.rewrite(data))


@contextmanager
def proxied_engine(rewrite=lambda data: data):
    """Set `dead` on the result to drop every connection."""
    with (
        tempfile.TemporaryDirectory() as folder,
        Proxy(f"{folder}/sock", rewrite) as proxy,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("DOCKER_HOST", f"unix://{folder}/sock")
        threading.Thread(target=proxy.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()
