"""A container whose shell fixit is attached to."""

import socket
import struct
import uuid
from contextlib import ExitStack, suppress
from typing import Any

import docker
from docker.types import LogConfig

from fixit.sandbox import engine
from fixit.sandbox.base import Spec

_FRAME_HEADER = struct.Struct(">4xI")
_SEND_SECONDS = 60
_SUPERVISORS = 3  # the shell and its two helpers


class Container:
    def __init__(
        self, api: docker.APIClient, spec: Spec, image: str, host: dict[str, Any], **settings: Any
    ) -> None:
        """`host` and `settings` add to the confinement that every container has."""
        self.name = f"fixit-{uuid.uuid4().hex[:12]}"
        self.pid: int | None = None
        self._unread = bytearray()
        settings |= _settings(spec)
        settings["host_config"] = api.create_host_config(**_confinement(spec), **host)
        with ExitStack() as undo:
            undo.callback(engine.remove_container, api, self.name)
            api.create_container(image, name=self.name, **settings)
            streams = {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1}
            attached: Any = api.attach_socket(self.name, streams)
            undo.callback(attached._response.close)
            self._socket: socket.socket = getattr(attached, "_sock", attached)
            undo.callback(self._socket.close)
            api.start(self.name)
            self.undo = undo.pop_all()

    def send(self, data: bytes) -> None:
        self._socket.settimeout(_SEND_SECONDS)
        with suppress(OSError):  # `receive` says so, once it has read the reason
            self._socket.sendall(data)

    def receive(self, timeout: float) -> bytes:
        self._socket.settimeout(timeout)
        try:
            data = self._socket.recv(2**18)
        except TimeoutError:
            return b""
        except OSError as error:
            raise EOFError from error
        if not data:
            raise EOFError
        self._unread += data
        return take_frames(self._unread)

    def close(self) -> None:
        """This is also what tells a dead container, which is a result, from a dead engine."""
        with engine.reported("The Docker engine stopped answering"):
            self.undo.close()


def take_frames(unread: bytearray) -> bytes:
    """Remove the whole frames from the start of an attached stream, and join their contents."""
    contents = bytearray()
    while len(unread) >= _FRAME_HEADER.size:
        end = _FRAME_HEADER.size + _FRAME_HEADER.unpack_from(unread)[0]
        if len(unread) < end:
            break
        contents += unread[_FRAME_HEADER.size : end]
        del unread[:end]
    return bytes(contents)


def _settings(spec: Spec) -> dict[str, Any]:
    return {
        "entrypoint": ["/bin/sh"],
        "command": ["-s"],
        "stdin_open": True,  # and closed when fixit's connection is, which ends the shell
        "stop_signal": "SIGKILL",
        "working_dir": "/",
        "labels": {engine.LABEL: engine.label(spec.scratch)},
        "healthcheck": {"test": ["NONE"]},
        "use_config_proxy": False,  # proxy addresses may hold passwords
    }


def _confinement(spec: Spec) -> dict[str, Any]:
    return {
        "auto_remove": True,
        "cap_drop": ["ALL"],
        "security_opt": ["no-new-privileges", "label=disable"],
        "userns_mode": "host",  # a remapped user could not write to the caller's folders
        "log_config": LogConfig(type="none"),
        "mem_limit": spec.limits.memory,
        "memswap_limit": spec.limits.memory,
        "pids_limit": spec.limits.processes + _SUPERVISORS,
    }
