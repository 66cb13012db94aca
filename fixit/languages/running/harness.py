"""A language's part in running a command. The command itself is the user's, and is not edited."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Protocol

from fixit.core.checks import Failure, Report
from fixit.core.command import Command
from fixit.core.coverage import Coverage
from fixit.core.trees import Tree
from fixit.languages.project import Project
from fixit.languages.running.loan import Loan
from fixit.languages.running.orders import Orders
from fixit.languages.running.records import Session
from fixit.sandbox.base import Completed, Sandbox


class BuildError(Exception):
    """The tree cannot be built, so the command is not run."""

    def __init__(self, failure: Failure) -> None:
        self.failure = failure


class Harness:
    """Each step does nothing unless it is overridden. They are called from several threads.

    A run is `build`, a reset, `lay_out`, `attach`, the command, `sessions` and `coverage`.
    """

    can_trace = False  # it follows `Orders.trace`
    can_watch = False  # and `Orders.watch`

    @property
    def loan(self) -> Loan:
        return Loan()

    def with_more_access(self, report: Report) -> "Harness | None":
        """A harness with a costlier loan, if this report shows the need for one."""
        return None

    @property
    def can_stay_warm(self) -> bool:
        """Whether the command can do as `Sandbox.serve` asks."""
        return False

    def build(self, sandbox: Sandbox, tree: Tree, cold: bool) -> None:
        """Make what the command expects and would not make itself. Raises BuildError."""

    def lay_out(self, sandbox: Sandbox, tree: Tree) -> None:
        """Put in place whatever is installed or built from the tree."""

    def attach(self, sandbox: Sandbox, tree: Tree, orders: Orders) -> Mapping[str, str]:
        """Put recorders and shims in the exchange, and return the variables that start them."""
        return {}

    def sessions(
        self, sandbox: Sandbox, tree: Tree, orders: Orders, completed: Completed
    ) -> Iterable[Session]:
        """What the tools reported, other than through records."""
        return ()

    def coverage(self, sandbox: Sandbox, tree: Tree, report: Report) -> Coverage:
        """What a traced run covered, other than through records."""
        return Coverage()

    def probe(self, sandbox: Sandbox, tree: Tree, code: str, timeout: float) -> Completed:
        """Run a script in a sandbox that is laid out."""
        return Completed(1, "Probes cannot be run in this project.", seconds=0)

    def syntax_errors(self, sandbox: Sandbox, tree: Tree, paths: Sequence[str]) -> dict[str, str]:
        """By path, as the project's own toolchain sees them. The sandbox may hold any tree."""
        return {}

    def stand_ins(
        self, sandbox: Sandbox, tree: Tree, paths: Sequence[str], run: Callable[[], object]
    ) -> dict[str, str]:
        """The file that the tests load in the place of any of these. `run` has them `sought`."""
        return {}

    def missing_dependency(self, failure: Failure) -> str | None:
        """The name of the package whose absence explains this failure, if one does."""
        return None

    def missing_variable(self, failure: Failure) -> str | None:
        """The same for an environment variable."""
        return None


class Ecosystem(Protocol):
    @property
    def litter(self) -> Sequence[str]:
        """Ignore patterns for what its tools leave in a checkout."""

    def is_environment(self, folder: Path) -> bool:
        """Whether this folder holds installed dependencies, whatever its name."""

    def owns(self, program: str) -> bool:
        """Whether a program of this name is one of its tools."""

    def is_present(self, project: Project) -> bool:
        """Whether a wrapper, such as make, may start its tools in this project."""

    def detect_command(self, project: Project, directory: str) -> Command | None: ...

    def installed(self, project: Project, command: Command) -> Mapping[str, str]:
        """The versions of the runtime and the packages that a sandbox would borrow, by name."""

    def harness(self, project: Project, command: Command, borrow: bool) -> Harness:
        """Without `borrow`, an image supplies the toolchain. FixitError if there is none."""
