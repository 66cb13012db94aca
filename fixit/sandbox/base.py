"""What every sandbox promises. `tests/sandbox` holds each of them to it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import BinaryIO, Protocol

from fixit.core.checks import Limit
from fixit.core.command import Service
from fixit.core.trees import Tree
from fixit.sandbox.cache import Cache

MIB = 2**20


@dataclass(frozen=True)
class Limits:
    cpus: int | None = None  # None for all that the machine has
    memory: int = 4096 * MIB
    processes: int = 2048
    disk: int = 4096 * MIB  # written by one command, in all its writable folders together
    output: int = 256 * MIB  # printed by one command; only the end of it is ever kept


@dataclass(frozen=True)
class Spec:
    """All that a sandbox may see. Host paths appear inside at the same path."""

    checkout: Path  # the copy of the tree appears here, so editable installs find it
    scratch: Path  # a host folder in which each sandbox makes, and removes, one of its own
    borrowed: tuple[Path, ...] = ()  # read-only, beside the system's own toolchain
    copied: tuple[Path, ...] = ()  # files and folders that are writable, until the next reset
    planted: Mapping[Path, bytes | Path] = field(default_factory=dict)  # new files, or copies
    blanked: tuple[Path, ...] = ()  # files in borrowed or copied folders that are shown as empty
    cached: tuple[Path, ...] = ()  # folders inside the checkout or the home folder, for `keep`
    cache: Cache = field(default_factory=Cache, compare=False)
    env: Mapping[str, str] = field(default_factory=dict)
    image: str | None = None  # its files stand in for the system's toolchain
    services: tuple[Service, ...] = ()  # started anew for each command, in the sandbox's network
    limits: Limits = Limits()
    # What the user has granted of the host:
    passed: Mapping[str, str] = field(default_factory=dict)  # variables
    ports: tuple[int, ...] = ()  # each takes the place of a service on that port
    network: bool = False

    @property
    def without_grants(self) -> "Spec":
        return replace(self, passed={}, ports=(), network=False)


@dataclass(frozen=True)
class Completed:
    exit_status: int
    output: str  # the end of stdout and stderr, interleaved
    seconds: float
    stopped_by: Limit | None = None


class Sandbox(Protocol):
    """A long-lived confined place. One thread uses it at a time, but not always the same one."""

    @property
    def kind(self) -> str: ...

    @property
    def root(self) -> Path:
        """Where commands see the tree: the checkout's own path, wherever there is confinement."""

    @property
    def exchange(self) -> Path:
        """Where commands see the writable folder that `put` and `collect` reach."""

    @property
    def lacks_cache(self) -> bool:
        """Whether `keep` has anything left to do."""

    def reset(self, tree: Tree, cold: bool = False) -> None:
        """Hold exactly this tree, and nothing that a command wrote or started, but what was kept.

        If `cold`, every file of the tree is newer than what was kept. Otherwise only changed ones.
        """

    def keep(self) -> None:
        """Have the resets of all the spec's sandboxes restore its cached folders as they are now.

        Only the first call counts. The next command needs a reset first.
        """

    def put(self, files: Mapping[str, bytes]) -> None:
        """Write files under `exchange`, by relative path. Call it between `reset` and `run`.

        Those in `bin/` are programs, and come first on PATH.
        """

    def run(
        self, argv: Sequence[str], *, timeout: float, cwd: str = ".", env: Mapping[str, str] = {}
    ) -> Completed:
        """Run a command to its end or to a limit, and leave none of its processes behind."""

    @property
    def can_serve(self) -> bool: ...

    def serve(
        self, argv: Sequence[str], *, timeout: float, cwd: str = ".", env: Mapping[str, str] = {}
    ) -> Completed:
        """Like `run`, but the command may stay, through resets, for the next call of the same kind.

        To stay, it prints `MARK STATUS serving MARK`, with the mark from FIXIT_MARK, and reads a
        line from descriptor 4 before each further job. It must leave nothing else behind.
        """

    def collect(self, folder: str) -> Iterator[BinaryIO]:
        """Open the regular files in a folder under `exchange`, in order of name."""

    def written(self, tree: Tree) -> Iterator[tuple[str, Path | None]]:
        """The files under `root` that were written since the reset to this tree, or deleted.

        Each comes with where the host can read it until the next reset. Links are left out.
        """

    def interrupt(self) -> None:
        """From any thread: end the running command, and make `run` raise SandboxError."""
