"""How a language's tests are found and run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Protocol

from fixit.core.checks import CheckId, Failure, Report
from fixit.core.command import Command
from fixit.core.coverage import Coverage
from fixit.core.trees import Tree
from fixit.sandbox.base import Completed, Sandbox, Spec

FIRST_SEED = 1  # 0 would turn hash randomisation off, which no CI run has


@dataclass(frozen=True)
class Project:
    """The project under repair, as the host has it."""

    root: Path
    tree: Tree
    ignored: Sequence[str]  # what lies in the checkout but not in the tree; folders stand whole
    environ: Mapping[str, str]


@dataclass(frozen=True)
class Loan:
    """What a sandbox needs from the host to run the tests. The fields are those of `Spec`."""

    borrowed: tuple[Path, ...] = ()
    copied: tuple[Path, ...] = ()
    planted: Mapping[Path, bytes] = field(default_factory=dict)
    env: Mapping[str, str] = field(default_factory=dict)
    blanked: tuple[Path, ...] = ()

    def __add__(self, other: "Loan") -> "Loan":
        """What both lend. A path that one of them copies is not borrowed as well."""
        copied = dict.fromkeys((*self.copied, *other.copied))
        borrowed = dict.fromkeys(p for p in (*self.borrowed, *other.borrowed) if p not in copied)
        planted, env = {**self.planted, **other.planted}, {**self.env, **other.env}
        return Loan(tuple(borrowed), tuple(copied), planted, env, self.blanked + other.blanked)

    def added_to(self, spec: Spec) -> Spec:
        borrowed, env = (*self.borrowed, *spec.borrowed), {**spec.env, **self.env}
        return replace(
            spec,
            borrowed=borrowed,
            copied=self.copied,
            planted=self.planted,
            blanked=self.blanked,
            env=env,
        )


@dataclass(frozen=True)
class Selection:
    """The checks to run, in this order. A runner that cannot choose may run more."""

    ids: tuple[CheckId, ...] = ()
    prefixes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Orders:
    timeout: float
    test_timeout: float
    seed: int  # for whatever the runtime randomises, such as hashing; the baseline has FIRST_SEED
    selection: Selection | None = None
    trace: bool = False  # collect coverage and values; in a whole run, only where that is cheap
    cold: bool = False  # use nothing of the project's that an earlier run built
    excused: tuple[CheckId, ...] = ()  # still reported, but a wrapper goes on as if they had passed


class Runner(Protocol):
    """Runs one project's command. Its methods are called from several threads."""

    @property
    def loan(self) -> Loan: ...

    def run(self, sandbox: Sandbox, tree: Tree, orders: Orders) -> tuple[Report, Coverage]: ...

    def with_more_access(self, report: Report) -> "Runner | None":
        """A runner with a costlier loan, if this report shows the need for one."""

    def lay_out(self, sandbox: Sandbox, tree: Tree) -> None:
        """Reset the sandbox to this tree, with whatever is installed or built from it."""

    def probe(self, sandbox: Sandbox, tree: Tree, code: str, timeout: float) -> Completed: ...

    def syntax_errors(self, sandbox: Sandbox, tree: Tree, paths: Sequence[str]) -> dict[str, str]:
        """By path, as the project's own toolchain sees them."""

    def stand_ins(
        self, sandbox: Sandbox, tree: Tree, orders: Orders, paths: Sequence[str]
    ) -> dict[str, str]:
        """Run the tests, and name the file that they load in the place of any of these."""

    def missing_dependency(self, failure: Failure) -> str | None:
        """The name of the package whose absence explains this failure, if one does."""

    def missing_variable(self, failure: Failure) -> str | None:
        """The same for an environment variable."""


class Ecosystem(Protocol):
    @property
    def litter(self) -> Sequence[str]:
        """Ignore patterns for what its tools leave in a checkout."""

    def is_environment(self, folder: Path) -> bool:
        """Whether this folder holds installed dependencies, whatever its name."""

    def detect_command(self, project: Project, directory: str) -> Command | None: ...

    def installed(self, project: Project, command: Command) -> Mapping[str, str]:
        """The versions of the runtime and the packages that a sandbox would borrow, by name."""

    def runner(self, project: Project, command: Command, borrow: bool) -> Runner:
        """Without `borrow`, an image supplies the toolchain and the dependencies."""
