"""Shell code that starts a throwaway database, wherever that shell runs."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from shlex import join, quote

from fixit.core.command import Service
from fixit.sandbox.base import Spec
from fixit.sandbox.system import HOSTNAME, SEARCH_PATH

_PROGRAMS = {"postgres": "postgres", "redis": "redis-server"}
_VERSIONED = ("lib/postgresql/*/bin", "pgsql-*/bin", "local/pgsql/bin")  # under /usr
# PostgreSQL's image sorts text as American English, and tests come to depend on that.
_LOCALES = (
    "--locale=en_US.utf8 '--locale=C.UTF-8 --locale-provider=icu --icu-locale=en-US' --no-locale"
)
# PostgreSQL refuses root. In a user namespace with no mapping, root is seen as nobody.
_PRELUDE = """{{ (
exec 2>&1 </dev/null 3<&-
export PATH={folder}$PATH:{system} LC_ALL=C
unprivileged=; [ "$(id -u)" = 0 ] && unprivileged="unshare --user"
{script}
); status=$?; }}"""
_INITIALISE = """
for locale in {locales}; do
    $unprivileged initdb -D {template} --username={user} --auth=trust --encoding=UTF8 \\
        --no-sync --wal-segsize=1 $locale >/dev/null && break
done || exit
printf '%s\\n' {create} | $unprivileged postgres --single -F -D {template} postgres >/dev/null
"""
_START = """
rm -rf {data} && mkdir -p {data} && cd {data} && cp -Rp {template} data && : >log || exit
{server} >log 2>&1 &
until grep -qi 'ready to accept connections' log; do
    kill -0 $! 2>/dev/null || {{ cat log; exit 1; }}
    sleep 0.01
done
"""


@dataclass(frozen=True)
class Server:
    service: Service
    address: str
    programs: Path | None = None  # their folder, unless it is on PATH

    def initialise(self, template: Path) -> str:
        """Make the data that each start copies. It takes far longer than a start."""
        script = f"mkdir -p {quote(str(template))}"
        if self.service.kind == "postgres":
            name = self.service.database.replace('"', '""').replace("\n", " ")
            script += _INITIALISE.format(
                locales=_LOCALES,
                template=quote(str(template)),
                user=quote(self.service.user),
                create=quote("" if name == "postgres" else f'CREATE DATABASE "{name}"'),
            )
        return self._wrapped(script)

    def start(self, template: Path, data: Path) -> str:
        paths = {"template": quote(str(template)), "data": quote(str(data))}
        return self._wrapped(_START.format(server=self._command(), **paths))

    def _command(self) -> str:
        port = str(self.service.port)
        if self.service.kind == "redis":
            options = ["--bind", self.address, "--port", port, "--save", ""]
            return join(["redis-server", *options, "--requirepass", self.service.password])
        options = ["-D", "data", "-F", "-h", self.address, "-p", port, "-k", ""]
        options += ["-c", "dynamic_shared_memory_type=mmap", "-c", "lc_messages=C"]
        return f"$unprivileged postgres {join(options)}"

    def _wrapped(self, script: str) -> str:
        folder = quote(f"{self.programs}:") if self.programs else ""
        return _PRELUDE.format(folder=folder, system=SEARCH_PATH, script=script)


def host_programs(service: Service) -> Path | None:
    """The folder of this machine's own server: the image's major version, or else the newest."""
    versioned = (folder for pattern in _VERSIONED for folder in Path("/usr").glob(pattern))
    major = _major(service.image.partition(":")[2])
    ranked = sorted(versioned, key=lambda f: (_major(str(f)) != major, -_major(str(f))))
    folders = (*ranked, Path("/usr/local/bin"), Path("/usr/bin"))
    return next((f for f in folders if os.access(f / _PROGRAMS[service.kind], os.X_OK)), None)


def _major(text: str) -> int:
    return int(found[0]) if (found := re.search(r"\d{1,3}", text)) else 0


def wanted(spec: Spec) -> dict[Service, str]:
    """The services to start, with their addresses. A granted port has the host's own server."""
    placed = _addresses(spec.services).items()
    return {service: at for service, at in placed if service.port not in spec.ports}


def hosts(services: Sequence[Service]) -> dict[str, str]:
    """The address of the sandbox's own name, and of each service's."""
    return {HOSTNAME: "127.0.1.1"} | {s.host: at for s, at in _addresses(services).items()}


def _addresses(services: Sequence[Service]) -> dict[Service, str]:
    """Each has the usual loopback address, unless an earlier one has its port there."""
    ports = [service.port for service in services]
    return {s: f"127.0.0.{1 + ports[:n].count(s.port)}" for n, s in enumerate(services)}
