"""Failures that come from where the tests run, and that no patch should be asked to fix."""

import os
import re
import shlex
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import psutil

from fixit.core.checks import Failure
from fixit.core.events import Cause, Excuse
from fixit.core.settings import Settings
from fixit.languages.project import Project
from fixit.languages.running.runner import Runner

_OFFLINE = re.compile(
    r"Temporary failure in name resolution|Name or service not known|Network is unreachable"
    r"|Could not resolve host|getaddrinfo (failed|E[A-Z_]+)|nodename nor servname"
)
_REFUSED = re.compile(r"Connection refused|ECONNREFUSED|Connect call failed|connection was to")
_PORT = re.compile(r"(?:port[= ]|[\d\]t]:|', )(\d{2,5})\b")
_THROWAWAY: dict[int | None, str] = {5432: "PostgreSQL", 6379: "Redis"}
_NO_FILE = re.compile(r"(?:No such file or directory|Read-only file system): '([^']+)'")


@dataclass(frozen=True)
class Surroundings:
    project: Project
    directory: str
    settings: Settings
    runner: Runner

    def excuse(self, failure: Failure) -> Excuse | None:
        checks = (self._package, self._network, self._service, self._file, self._variable)
        return next(filter(None, (check(failure) for check in checks)), None)

    @property
    def _offline(self) -> bool:
        return not self.settings.network and self.settings.sandbox != "none"

    def _package(self, failure: Failure) -> Excuse | None:
        if not (name := self.runner.missing_dependency(failure)):
            return None
        remedy = "Install the project and its dependencies in its environment."
        return Excuse(Cause.DEPENDENCY, f"It needs {name}, which is not installed.", remedy)

    def _network(self, failure: Failure) -> Excuse | None:
        if not _OFFLINE.search(failure.message):
            return None
        if not self._offline:
            return Excuse(
                Cause.SERVICE, "It needs a host that cannot be reached.", "Check the network."
            )
        remedy = "Allow it with --network."
        return Excuse(Cause.SANDBOX, "It uses the network, which the sandbox lacks.", remedy)

    def _service(self, failure: Failure) -> Excuse | None:
        if not _REFUSED.search(failure.message):
            return None
        ports = [int(port) for port in _PORT.findall(failure.message)]
        withheld = (port for port in ports if port not in self.settings.ports)
        if self._offline and (port := next(filter(self._listening.__contains__, withheld), None)):
            reason = f"It connects to port {port} of this machine, which the sandbox cannot reach."
            warning = "Tests often wipe the database that they are given."
            return Excuse(Cause.SANDBOX, f"{reason} {warning}", f"Allow it with --port {port}.")
        place = f" on port {ports[-1]}" if ports else ""
        reason = f"It needs a service{place} that is not running."
        return Excuse(Cause.SERVICE, reason, self._how_to_serve(ports[-1] if ports else None))

    def _how_to_serve(self, port: int | None) -> str:
        if not self._offline or port in self.settings.ports:
            return "Start the service."
        by_hand = f"Start the service, and allow it with --port {port or 'NUMBER'}."
        if port not in _THROWAWAY:
            return by_hand
        return (
            f"{by_hand} Or, for a throwaway copy, install {_THROWAWAY[port]} or Docker, and name it"
            " under `services` in the workflow or the Compose file."
        )

    @cached_property
    def _listening(self) -> set[int]:
        with suppress(psutil.AccessDenied):  # macOS tells only root
            sockets = psutil.net_connections("tcp")
            return {s.laddr.port for s in sockets if s.status == psutil.CONN_LISTEN and s.laddr}
        return set()

    def _file(self, failure: Failure) -> Excuse | None:
        if not (match := _NO_FILE.search(failure.message)):
            return None
        path = self.project.root / self.directory / match[1]
        if match[0].startswith("Read-only"):
            reason = f"It writes to {path}, which is read-only in the sandbox."
            return Excuse(Cause.SANDBOX, reason, "Have it write to a temporary folder.")
        if path.is_file() and not self._is_in_tree(path):
            reason = f"It reads {path}, which the sandbox does not show."
            return Excuse(Cause.SANDBOX, reason, f"Allow it with --mount {shlex.quote(str(path))}.")
        return None

    def _is_in_tree(self, path: Path) -> bool:
        return os.path.relpath(path, self.project.root) in self.project.tree.entries

    def _variable(self, failure: Failure) -> Excuse | None:
        name = self.runner.missing_variable(failure)
        if not name or name not in self.project.environ or name in self.settings.pass_env:
            return None
        reason = f"It reads the variable {name}, which the sandbox does not pass on."
        return Excuse(Cause.SANDBOX, reason, f"Allow it with --pass-env {name}.")
