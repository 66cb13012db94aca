"""Under Docker, each server has a container of its own, which shares the sandbox's network."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import docker
from docker.types import Mount

from fixit.core.errors import SandboxError
from fixit.sandbox import engine, servers, system
from fixit.sandbox.attached import Container
from fixit.sandbox.backend import Errand
from fixit.sandbox.base import Spec
from fixit.sandbox.servers import Server

_NOBODY = "65534:65534"
_TEMPLATE, _DATA = Path("/tmp/template"), Path("/tmp/server")
_END_ALL = "{ while kill -9 -1; do wait; (:); done; } 2>/dev/null\n"
_STOCK_IMAGE = re.compile(r"(.*library/)?(postgres|redis)([:@].*)?")


@dataclass
class Sidecar:
    api: docker.APIClient
    spec: Spec
    server: Server
    _running: dict[str, Container] = field(default_factory=dict)  # by the sandbox's container

    def restart(self, beside: Container, errand: Errand) -> None:
        purpose = f"start the service {self.server.service.host}"
        if beside.name not in self._running:
            with engine.reported(f"Docker could not {purpose}"):
                self._running = {beside.name: self._start(beside)}
            beside.undo.callback(self._running[beside.name].close)
            errand(self.server.initialise(_TEMPLATE), purpose, self._running[beside.name])
        errand(_END_ALL + self.server.start(_TEMPLATE, _DATA), purpose, self._running[beside.name])

    def _start(self, beside: Container) -> Container:
        image, mounts = self.server.service.image, []
        if self.server.programs:
            paths = [path for path in (*system.toolchain(), Path("/etc/passwd")) if path.exists()]
            links = {p.name: str(p.readlink()) for p in paths if p.is_symlink() and not p.parts[2:]}
            image = engine.empty_image(self.api, links)
            lent = (path for path in paths if path.parts[2:] or path.name not in links)
            mounts = [Mount(str(p), str(p.resolve()), type="bind", read_only=True) for p in lent]
        host = {
            "network_mode": f"container:{beside.name}",
            "mounts": mounts,
            "read_only": True,
            "tmpfs": {"/tmp": "mode=1777"},
        }
        return Container(self.api, self.spec, image, host, user=_NOBODY)


def find_sidecars(api: docker.APIClient, spec: Spec, is_local: bool) -> list[Sidecar]:
    """A server that cannot be had is left out, and the tests that need it will say so."""
    wanted = (Server(service, address) for service, address in servers.wanted(spec).items())
    found = (_obtain(api, server, is_local) for server in wanted)
    return [Sidecar(api, spec, server) for server in found if server]


def _obtain(api: docker.APIClient, server: Server, is_local: bool) -> Server | None:
    """This machine's programs save a download, unless the image adds something such as PostGIS."""
    image = server.service.image
    programs = servers.host_programs(server.service) if is_local else None
    if engine.has_image(api, image) or not (programs and _STOCK_IMAGE.fullmatch(image)):
        with suppress(SandboxError):
            engine.image_variables(api, image)
            return server
    return replace(server, programs=programs) if programs else None
