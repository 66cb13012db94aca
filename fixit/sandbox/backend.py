"""What a kind of sandbox has to provide."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from fixit.core.checks import Limit
from fixit.core.errors import SandboxError
from fixit.sandbox.base import Spec
from fixit.sandbox.layout import Base
from fixit.sandbox.shell import Channel
from fixit.sandbox.store import Store

# Runs a script of fixit's own in a shell, given what the script is to do. Raises if it fails.
RunScript = Callable[[Channel, str, str], None]


class Backend(ABC):
    kind: str
    base = Base.BORROWED
    mounts_files = True  # or else they are copied in, and a reset takes a new shell
    variables: Mapping[str, str] = {}
    # Shell code to run after each command. It may set `vitals` to describe the state that a reset
    # cannot undo. The shell then serves the next command too, for as long as they stay the same.
    epilogue = ""

    def __init__(self, spec: Spec) -> None:
        self.spec = spec

    @property
    def confines(self) -> bool:
        return self.base is not Base.HOST

    @abstractmethod
    def start(self, store: Store) -> Channel:
        """Start `sh` with the store's mounts."""

    @abstractmethod
    def explain(self, output: str) -> SandboxError:
        """Why a shell that printed this did not start."""

    @contextmanager
    def around_command(self, store: Store, channel: Channel, run: RunScript) -> Iterator[None]:
        """Give a command what it needs anew each time, such as empty servers."""
        yield

    def bring_back(self, store: Store) -> None:  # noqa: B027 (most backends mount the store)
        """Make the store show what commands have written in the tree."""

    def limit_in(self, vitals: str) -> Limit | None:
        """The limit that the kernel enforced, if the vitals show one."""
        return None

    def close(self) -> None:  # noqa: B027 (most backends hold nothing)
        """Release what outlives a shell."""
