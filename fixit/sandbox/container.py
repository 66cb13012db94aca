"""Confinement by Docker: one container, whose shell serves command after command."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from docker.types import Mount

from fixit.core.checks import Limit
from fixit.core.errors import SandboxError
from fixit.sandbox import engine, shipping
from fixit.sandbox.attached import Container
from fixit.sandbox.backend import Backend, RunScript
from fixit.sandbox.base import Spec
from fixit.sandbox.layout import Base
from fixit.sandbox.servers import hosts
from fixit.sandbox.shell import Channel
from fixit.sandbox.sidecar import Sidecar, find_sidecars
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


class Docker(Backend):
    kind = "docker"
    epilogue = _EPILOGUE

    def __init__(self, spec: Spec) -> None:
        super().__init__(spec)
        self._api = engine.connect()
        with engine.reported("The Docker engine does not answer"):
            self._info = self._api.info()
        self._is_local = engine.is_local(self._api, self._info)
        self._sidecars: list[Sidecar] | None = None
        if spec.image:
            self.base = Base.IMAGE
            self.variables = engine.image_variables(self._api, spec.image)
            self.mounts_files = self._is_local
        if not self.mounts_files:
            self.spec = _without_loans(spec)

    def start(self, store: Store) -> Container:
        with engine.reported("Docker could not start a container", self._remedy()):
            image = self.spec.image or engine.empty_image(self._api, store.layout.top_links)
            host = self._resources() | self._files(store)
            self._container = Container(
                self._api, self.spec, image, host, user=self._user(), hostname=HOSTNAME
            )
            self._container.pid = self._visible_pid(store)
            self._is_filled = self.mounts_files
            return self._container

    @contextmanager
    def around_command(self, store: Store, channel: Channel, run: RunScript) -> Iterator[None]:
        name = self._container.name
        if not self.mounts_files:
            shipping.send(self._api, name, store, everything=not self._is_filled)
            self._is_filled = True
        if self._sidecars is None:
            self._sidecars = find_sidecars(self._api, self.spec, self._is_local)
        for sidecar in self._sidecars:
            sidecar.restart(self._container, run)
        yield
        if not self.mounts_files:
            shipping.fetch(self._api, name, store, self.spec.limits.disk)

    def bring_back(self, store: Store) -> None:
        if not self.mounts_files:
            shipping.fetch_tree(self._api, self._container.name, store, self.spec.limits.disk)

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
        if self.spec.image:
            return "The image needs /bin/sh. Check it with `docker run`."
        return "The engine must run on this machine and see its files. If not, use `--image auto`."

    def _user(self) -> str:
        # A rootless engine maps the container's root to the caller, and other ids to strangers.
        rootless = "name=rootless" in (self._info.get("SecurityOptions") or [])
        return "0:0" if rootless or not self.mounts_files else f"{os.getuid()}:{os.getgid()}"

    def _resources(self) -> dict[str, Any]:
        wanted, network = self.spec.limits.cpus or 0, self.spec.network
        cpus = min(wanted, self._info["NCPU"]) if self._info.get("CpuCfsQuota") else 0
        return {
            "network_mode": "host" if network else "none",
            # A port in TIME_WAIT would refuse the next trial's server.
            "sysctls": {} if network else {"net.ipv4.tcp_max_tw_buckets": "0"},
            "nano_cpus": cpus * 10**9,
        }

    def _files(self, store: Store) -> dict[str, Any]:
        if self.mounts_files:
            mounts = [
                Mount(str(m.target), str(store.source(m)), type="bind", read_only=not m.writable)
                for m in store.mounts
            ]
            return {"mounts": mounts, "read_only": True}
        # An empty volume hides whatever the image itself has at the checkout's path.
        volume = Mount(str(self.spec.checkout), None, no_copy=True)
        return {"mounts": [volume], "extra_hosts": hosts(self.spec.services)}

    def _visible_pid(self, store: Store) -> int | None:
        """An engine in a virtual machine names a process that is someone else's here."""
        with suppress(OSError):
            pid: int = self._api.inspect_container(self._container.name)["State"]["Pid"]
            if store.on_host(EXCHANGE).samefile(f"/proc/{pid}/root{EXCHANGE}"):
                return pid
        return None


def _without_loans(spec: Spec) -> Spec:
    """An engine elsewhere can be sent copies of this machine's files, but cannot be lent a port."""
    if spec.ports:
        raise SandboxError(
            "A granted port cannot be reached from an engine on another machine.",
            "Take the grant away, and name the database under `services` in the workflow.",
        )
    return replace(spec, borrowed=(), copied=(*spec.copied, *spec.borrowed))
