"""Brings granted ports of the host's loopback into a sandbox, and nothing else of its network.

A short-lived process in the sandbox opens the listening sockets and hands them out over a unix
socket. fixit then accepts on them, and connects each caller to the same port of the host.
"""

import os
import socket
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from fixit.sandbox.system import SIDE

_NAME = ".ports"
_HAND_OVER = f"""
import array, socket, sys
listeners = [socket.create_server(("127.0.0.1", int(port))) for port in sys.argv[1:]]
fixit = socket.socket(socket.AF_UNIX)
fixit.connect("{SIDE / _NAME}")
descriptors = array.array("i", [listener.fileno() for listener in listeners])
fixit.sendmsg([b"."], [(socket.SOL_SOCKET, socket.SCM_RIGHTS, descriptors)])
"""
_SECONDS = 5


def is_open(port: int) -> bool:
    with suppress(OSError), socket.create_connection(("localhost", port), _SECONDS):
        return True
    return False


@contextmanager
def relaying(ports: Sequence[int], side: Path, run: Callable[[list[str]], None]) -> Iterator[None]:
    """`run` runs a command in the sandbox, which sees the host's folder `side` as SIDE."""
    with ExitStack() as sockets:
        with _listening(side) as receiver:
            run(["python3", "-I", "-S", "-c", _HAND_OVER, *map(str, ports)])
            with receiver.accept()[0] as caller:
                descriptors = socket.recv_fds(caller, 1, len(ports))[1]
        for port, descriptor in zip(ports, descriptors, strict=True):
            listener = socket.socket(fileno=descriptor)
            thread = _in_thread(_serve, listener, port)
            sockets.callback(thread.join)
            sockets.callback(_shut, listener, socket.SHUT_RDWR)  # this ends `accept`
        yield


@contextmanager
def _listening(folder: Path) -> Iterator[socket.socket]:
    with ExitStack() as undo:
        receiver = undo.enter_context(socket.socket(socket.AF_UNIX))
        # A socket's path may have only about 100 bytes, so the folder is named by a descriptor.
        descriptor = os.open(folder, os.O_RDONLY)
        undo.callback(os.close, descriptor)
        receiver.bind(f"/proc/self/fd/{descriptor}/{_NAME}")
        undo.callback((folder / _NAME).unlink)
        receiver.settimeout(_SECONDS)
        receiver.listen()
        yield receiver


def _serve(listener: socket.socket, port: int) -> None:
    """No connection outlives the command, so none holds a lock into the next trial."""
    live: set[socket.socket] = set()
    with listener, suppress(OSError):
        while True:
            _in_thread(_connect, listener.accept()[0], port, live)
    for connection in live.copy():
        _shut(connection, socket.SHUT_RDWR)


def _connect(inner: socket.socket, port: int, live: set[socket.socket]) -> None:
    with inner, suppress(OSError), socket.create_connection(("localhost", port)) as outer:
        live.update((inner, outer))
        answers = _in_thread(_pump, outer, inner)
        _pump(inner, outer)
        answers.join()
        live.difference_update((inner, outer))


def _pump(source: socket.socket, sink: socket.socket) -> None:
    with suppress(OSError):
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while data := source.recv(2**16):
            sink.sendall(data)
    _shut(sink, socket.SHUT_WR)


def _shut(connection: socket.socket, how: int) -> None:
    with suppress(OSError):
        connection.shutdown(how)


def _in_thread(work: Callable[..., None], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=arguments, daemon=True)
    thread.start()
    return thread
