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
        wanted = f"{engine.LABEL}={engine.label(spec.scratch)}"
        found = api.containers(all=True, filters={"label": wanted})
    return [container["Id"] for container in found]


class _Forwarding(socketserver.ThreadingMixIn):
    daemon_threads = True

    def __init__(self, address, rewrite):
        with closing(engine.connect()) as api:
            self.engine_path = api._custom_adapter.socket_path
        self.rewrite = rewrite
        self.dead = threading.Event()
        super().__init__(address, None)

    def finish_request(self, client, _):
        with socket.socket(socket.AF_UNIX) as server, suppress(OSError):
            server.connect(self.engine_path)
            while not self.dead.is_set():
                for source in select.select([client, server], [], [], 0.02)[0]:
                    if not (data := source.recv(2**16)):
                        return
                    (server if source is client else client).sendall(self.rewrite(data))


class _UnixProxy(_Forwarding, socketserver.UnixStreamServer):
    pass


class _TcpProxy(_Forwarding, socketserver.TCPServer):
    pass


@contextmanager
def proxied_engine(rewrite=lambda data: data):
    """Set `dead` on the result to drop every connection."""
    with (
        tempfile.TemporaryDirectory() as folder,
        _serving(_UnixProxy(f"{folder}/sock", rewrite), f"unix://{folder}/sock") as proxy,
    ):
        yield proxy


def remote_engine():
    """The engine behind a TCP port, where any bind mount is an error."""
    proxy = _TcpProxy(("127.0.0.1", 0), lambda data: data.replace(b'e": "bind"', b'e": "none"'))
    return _serving(proxy, f"tcp://127.0.0.1:{proxy.server_address[1]}")


@contextmanager
def _serving(proxy, url):
    with proxy, pytest.MonkeyPatch.context() as patch:
        patch.setenv("DOCKER_HOST", url)
        threading.Thread(target=proxy.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()
