"""Under Docker, each server has a container of its own, which shares the sandbox's network."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import docker
from docker.types import Mount

from fixit.core.errors import SandboxError
from fixit.sandbox import engine, servers, system
from fixit.sandbox.attached import Container
from fixit.sandbox.backend import RunScript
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
    _beside: Container | None = None
    _own: Container | None = None

    def restart(self, beside: Container, run: RunScript) -> None:
        """Its container ends with the sandbox's, so a new one of those needs a new one of these."""
        purpose = f"start the service {self.server.service.host}"
        if self._own is None or self._beside is not beside:
            with engine.reported(f"Docker could not {purpose}"):
                self._own, self._beside = self._start(beside), beside
            beside.undo.callback(self._own.close)
            run(self._own, self.server.initialise(_TEMPLATE), purpose)
        run(self._own, _END_ALL + self.server.start(_TEMPLATE, _DATA), purpose)

    def _start(self, beside: Container) -> Container:
        image, mounts = self.server.service.image, list[Mount]()
        if self.server.programs:
            image, mounts = _borrowed_system(self.api)
        host = {
            "network_mode": f"container:{beside.name}",
            "mounts": mounts,
            "read_only": True,
            "tmpfs": {"/tmp": "mode=1777"},
        }
        return Container(self.api, self.spec, image, host, user=_NOBODY)


def _borrowed_system(api: docker.APIClient) -> tuple[str, list[Mount]]:
    """An image with this machine's links such as `/bin`, and the mounts that they lead to."""
    paths = [path for path in (*system.toolchain(), Path("/etc/passwd")) if path.exists()]
    links = [path for path in paths if path.is_symlink() and path.parent == Path("/")]
    image = engine.empty_image(api, {link.name: str(link.readlink()) for link in links})
    lent = (path for path in paths if path not in links)
    return image, [Mount(str(p), str(p.resolve()), type="bind", read_only=True) for p in lent]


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
