"""What the repair loop and a source of patches know of each other."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from fixit.core.checks import CheckId, Failure
from fixit.core.command import Command
from fixit.core.events import Executed
from fixit.core.findings import Evidence
from fixit.core.outcome import Outcome
from fixit.core.trees import Breakage, Change, Tree


@dataclass(frozen=True)
class Candidate:
    parent: Tree
    changes: tuple[Change, ...]
    origin: str
    rationale: str  # the cause and the cure, in the proposer's words
    ceiling: Outcome = Outcome.FIXED  # the best outcome that it may reach
    by_tool: bool = False  # the project's own formatter, linter or generator wrote it
    is_free: bool = False  # it cost no model call, so it is not counted against the rounds


@dataclass(frozen=True)
class Misfire:
    """A round that gave no usable patch, such as an edit that matches nothing."""

    origin: str
    reason: str


class Obstacle(StrEnum):
    TEST = "test_is_wrong"
    ENVIRONMENT = "environment"
    DECISION = "needs_a_person"


@dataclass(frozen=True)
class Surrender:
    """The honest way out."""

    origin: str
    obstacle: Obstacle
    reason: str


@dataclass(frozen=True)
class Feedback:
    """What became of the last candidate."""

    applied: bool  # whether the task's tree now includes it
    reason: str  # one sentence, such as "It broke 2 tests that passed before."
    failures: tuple[Failure, ...] = ()  # what it broke, or else how the task's checks fail now
    rewound: bool = False  # earlier candidates that had been applied were undone with it


class Task(Protocol):
    """One group of failures with a likely common cause. The loop updates it after each round."""

    @property
    def tree(self) -> Tree:
        """The tree that the next candidate builds on."""

    @property
    def failures(self) -> Sequence[Failure]: ...

    @property
    def feedback(self) -> Feedback | None: ...

    @property
    def breakage(self) -> Breakage | None:
        """The author's change that turned the build red, where history shows one."""

    def evidence(self, budget: int | None = None) -> Evidence:
        """Suspects and context for `tree`, within the usual number of tokens or this one."""

    @property
    def red_at_first(self) -> Set[CheckId]:
        """All that failed before any patch, in any group."""

    def independent(self) -> Sequence["Task"]:
        """Other groups that are still to be worked on, and whose suspects lie elsewhere."""

    def screen(self, changes: Sequence[Change]) -> bool:
        """Whether a quick trial passes. It is no round and no proof, and threads may share it."""

    @property
    def recent(self) -> Sequence[Change]:
        """The author's uncommitted work, or else the last commit."""

    @property
    def commands(self) -> Sequence[Command]:
        """The user's command, and then the CI job's other steps."""

    def execute(self, command: Command, tree: Tree) -> tuple[Executed, Tree]:
        """Run a tool in a throwaway sandbox. Returns also the tree that it leaves."""

    def probe(self, code: str) -> str:
        """Run a script against `tree` in a throwaway sandbox, and return what it printed."""


class Proposer(Protocol):
    def propose(self, task: Task) -> Iterator[Candidate | Misfire | Surrender]:
        """Yield one item a round. The loop stops asking when it is done, stuck or out of budget."""
