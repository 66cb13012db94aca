"""Confinement by Docker: one container, whose shell serves command after command."""

import os
import re
import socket
import struct
import uuid
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import docker
from docker.types import LogConfig, Mount

from fixit.core.checks import Limit
from fixit.core.errors import SandboxError
from fixit.sandbox import engine
from fixit.sandbox.backend import Backend
from fixit.sandbox.base import Spec
from fixit.sandbox.layout import Base
from fixit.sandbox.store import Store
from fixit.sandbox.system import EXCHANGE, HOSTNAME

# Ends every other process. Then notes all that a reset cannot undo from the host (System V
# objects and files in /dev), and the kernel's counts of limits hit, for cgroup v2 and v1.
_EPILOGUE = """
while [ $$ = 1 ] && kill -9 -1; do wait; (:); done
set -- /dev/* /dev/.[!.]* /dev/mqueue/*
for file in /proc/sysvipc/*; do while read -r line; do set -- "$@" .; done <$file; done
vitals="objects=$#"
for file in memory.events memory/memory.oom_control pids.events pids/pids.events; do
    while read -r name count; do
        case $file:$name in *:oom_kill | pids*:max) vitals="$vitals $name=$count" ;; esac
    done </sys/fs/cgroup/$file
done
"""
_FRAME_HEADER = struct.Struct(">4xI")
_SEND_SECONDS = 60
_SUPERVISORS = 3  # the shell and its two helpers


class Docker(Backend):
    kind = "docker"
    epilogue = _EPILOGUE

    def __init__(self, spec: Spec) -> None:
        super().__init__(spec)
        self._api = engine.connect()
        with engine.reported("The Docker engine does not answer"):
            self._info = self._api.info()
        if spec.image:
            self.base = Base.IMAGE
            self.variables = engine.image_variables(self._api, spec.image)

    def start(self, store: Store) -> "_Container":
        with engine.reported("Docker could not start a container", self._remedy()):
            image = self.spec.image or engine.empty_image(self._api, store.layout.top_links)
            return _Container(self._api, image, self._settings(store), store.on_host(EXCHANGE))

    def explain(self, output: str) -> SandboxError:
        return SandboxError(f"The container's shell did not start ({output}).", self._remedy())

    def limit_in(self, vitals: str) -> Limit | None:
        if self._info.get("CgroupDriver") == "none":
            return None  # the counts are not this container's own
        if re.search("oom_kill=[1-9]", vitals):
            return Limit.MEMORY
        return Limit.PROCESSES if re.search("max=[1-9]", vitals) else None

    def close(self) -> None:
        self._api.close()

    def _remedy(self) -> str:
        needs = "The image needs /bin/sh, and the engine" if self.spec.image else "The engine"
        return f"{needs} must run on this machine and see its files. Check DOCKER_HOST."

    def _settings(self, store: Store) -> dict[str, Any]:
        # A rootless engine maps the container's root to the caller, and other ids to strangers.
        rootless = "name=rootless" in (self._info.get("SecurityOptions") or [])
        return {
            "entrypoint": ["/bin/sh"],
            "command": ["-s"],
            "stdin_open": True,  # and closed when fixit's connection is, which ends the shell
            "user": "0:0" if rootless else f"{os.getuid()}:{os.getgid()}",
            "hostname": HOSTNAME,
            "stop_signal": "SIGKILL",
            "working_dir": "/",
            "labels": engine.labels(self.spec.scratch, self.spec.owner),
            "healthcheck": {"test": ["NONE"]},
            "use_config_proxy": False,  # proxy addresses may hold passwords
            "host_config": self._host_config(store),
        }

    def _host_config(self, store: Store) -> Any:
        limits = self.spec.limits
        cpus = min(limits.cpus or 0, self._info["NCPU"]) if self._info.get("CpuCfsQuota") else 0
        return self._api.create_host_config(
            mounts=[
                Mount(str(m.target), str(store.source(m)), type="bind", read_only=not m.writable)
                for m in store.mounts
            ],
            auto_remove=True,
            read_only=True,
            cap_drop=["ALL"],
            security_opt=["no-new-privileges", "label=disable"],
            userns_mode="host",  # a remapped user could not write to the caller's folders
            network_mode="host" if self.spec.network else "none",
            # A port in TIME_WAIT would refuse the next trial's server.
            sysctls={} if self.spec.network else {"net.ipv4.tcp_max_tw_buckets": "0"},
            log_config=LogConfig(type="none"),
            mem_limit=limits.memory,
            memswap_limit=limits.memory,
            pids_limit=limits.processes + _SUPERVISORS,
            nano_cpus=cpus * 10**9,
        )


class _Container:
    def __init__(
        self, api: docker.APIClient, image: str, settings: dict[str, Any], exchange: Path
    ) -> None:
        name = f"fixit-{uuid.uuid4().hex[:12]}"
        self._unread = bytearray()
        with ExitStack() as undo:
            undo.callback(engine.remove_container, api, name)
            container = api.create_container(image, name=name, **settings)["Id"]
            streams = {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1}
            attached: Any = api.attach_socket(container, streams)
            undo.callback(attached._response.close)
            self._socket: socket.socket = getattr(attached, "_sock", attached)
            undo.callback(self._socket.close)
            api.start(container)
            self.pid = _visible_pid(api, container, exchange)
            self._undo = undo.pop_all()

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
            self._undo.close()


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


def _visible_pid(api: docker.APIClient, container: str, exchange: Path) -> int | None:
    """An engine in a virtual machine names a process that is someone else's here."""
    with suppress(OSError):
        pid: int = api.inspect_container(container)["State"]["Pid"]
        if exchange.samefile(f"/proc/{pid}/root{EXCHANGE}"):
            return pid
    return None
