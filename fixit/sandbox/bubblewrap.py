"""Confinement by bubblewrap: new namespaces for each command. It needs version 0.6 or newer."""

import json
import os
import random
import resource
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from fixit.core.errors import SandboxError
from fixit.sandbox import servers
from fixit.sandbox.backend import Backend, RunScript
from fixit.sandbox.base import Limits, Spec
from fixit.sandbox.local import LocalShell
from fixit.sandbox.shell import Channel
from fixit.sandbox.store import Store
from fixit.sandbox.system import HOSTNAME, SIDE

_APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_CPUS = "/sys/devices/system/cpu"
_SERVERS = Path("/var/tmp/fixit-servers")
_HEADROOM = 2048  # processes, so that the watchdog, which gives a clearer end, comes first


class Bubblewrap(Backend):
    kind = "bubblewrap"

    def __init__(self, spec: Spec) -> None:
        super().__init__(spec)
        if spec.image:
            raise SandboxError("bubblewrap cannot run an image.", "Use `--sandbox docker`.")
        if sys.platform != "linux":
            raise SandboxError("bubblewrap needs Linux.", "Use Docker, with `--image auto`.")
        if not (program := shutil.which("bwrap")):
            raise SandboxError(
                "bubblewrap is not installed.",
                "Install it: `sudo apt-get install bubblewrap` or `sudo dnf install bubblewrap`.",
            )
        self._program = str(Path(program).absolute())

    def start(self, store: Store) -> LocalShell:
        # No --die-with-parent: a bwrap that dies early leaves its child waiting for ever.
        # The shell ends by itself when fixit does.
        argv = [self._program, "--unshare-all", "--unshare-user", "--as-pid-1"]
        argv += ["--new-session", "--cap-drop", "ALL", "--hostname", HOSTNAME]
        argv += ["--share-net"] if self.spec.network else []
        argv += ["--proc", "/proc", "--dev", "/dev", "--ro-bind-try", _CPUS, _CPUS]
        for name, target in store.layout.top_links.items():
            argv += ["--symlink", target, f"/{name}"]
        for mount in store.mounts:
            option = "--bind" if mount.writable else "--ro-bind"
            argv += [option, str(store.source(mount)), str(mount.target)]
        argv += ["--remount-ro", "/dev", "--remount-ro", "/"]
        return _ConfinedShell(argv, self.spec.limits)

    @contextmanager
    def around_command(self, store: Store, channel: Channel, run: RunScript) -> Iterator[None]:
        """The servers are this machine's own programs. They end with the shell."""
        for service, address in servers.wanted(self.spec).items():
            if programs := servers.host_programs(service):
                server, data = servers.Server(service, address, programs), _SERVERS / service.host
                purpose = f"start the service {service.host}"
                if not (template := store.side / service.host).exists():
                    # Before the first command, so that nothing of the project's has touched it.
                    run(channel, server.initialise(data), purpose)
                    store.on_host(data).rename(template)
                run(channel, server.start(SIDE / service.host, data), purpose)
        yield

    def explain(self, output: str) -> SandboxError:
        return SandboxError(f"bubblewrap did not start ({output}).", _remedy(output))


class _ConfinedShell(LocalShell):
    def __init__(self, argv: list[str], limits: Limits) -> None:
        reading, writing = os.pipe()
        with os.fdopen(reading, "rb") as pipe:
            with os.fdopen(writing, "wb"):
                # bwrap holds both ends, so that fixit's death cannot kill it early by SIGPIPE.
                super().__init__([*argv, "--info-fd", str(writing), "/bin/sh"], [reading, writing])
            info = pipe.read()
        self._first: psutil.Process | None = None
        if info:
            with suppress(psutil.NoSuchProcess, ProcessLookupError):
                self._first = psutil.Process(json.loads(info)["child-pid"])
                _restrict(self._first.pid, limits)

    def kill(self) -> None:
        """Process 1 takes all others with it, and bwrap exits only once they are gone."""
        if self._first:
            with suppress(psutil.NoSuchProcess):
                self._first.kill()
        else:
            super().kill()


def _restrict(pid: int, limits: Limits) -> None:
    """Memory gets no rlimit: those count reserved addresses, of which runtimes take terabytes."""
    allowed = sorted(os.sched_getaffinity(0))
    if limits.cpus and limits.cpus < len(allowed):
        # At random, so that parallel sandboxes do not all crowd on to the first ones.
        os.sched_setaffinity(pid, random.sample(allowed, limits.cpus))
    _, ceiling = resource.getrlimit(resource.RLIMIT_NPROC)
    most = limits.processes + _HEADROOM
    if ceiling == resource.RLIM_INFINITY or most < ceiling:
        resource.prlimit(pid, resource.RLIMIT_NPROC, (most, most))


def _remedy(output: str) -> str:
    denied = "uid map" in output or "RTM_NEWADDR" in output
    if denied and _APPARMOR_SWITCH.exists():
        return (
            "AppArmor forbids it user namespaces, as Ubuntu does by default. Allow them with "
            "`sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`, "
            "or give bwrap an AppArmor profile with the `userns` rule."
        )
    if denied or "namespace" in output or "mount proc" in output:
        return (
            "It needs user namespaces: `sysctl user.max_user_namespaces` must be above 0. "
            "In a job that is already a throwaway container, use `--sandbox none`."
        )
    return "Check that you can read the path that it names, or use `--sandbox docker`."
