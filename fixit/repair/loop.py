"""The repair loop: propose, judge, and keep or roll back, one group of failures at a time."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from fixit.core.checks import CheckId, Failure
from fixit.core.events import Attempted, Verdict
from fixit.core.text import counted
from fixit.core.trees import as_diff
from fixit.proposers.base import Candidate, Feedback, Misfire, Obstacle, Proposer, Surrender
from fixit.repair.casework import Assignment, Casework
from fixit.repair.gate import Gate
from fixit.repair.judgement import Judgement
from fixit.repair.metering import BudgetSpent
from fixit.repair.second_thoughts import SecondThoughts
from fixit.repair.state import State

_PATIENCE = 5  # rounds with no gain before a group is given up; a repeat counts twice
_MOST_UNPROVED_STEPS = 2
_FAILED_ITS_TRIAL = (Verdict.FURTHER, Verdict.SAME, Verdict.WORSE)
_OBSTACLES = {
    Obstacle.TEST: ("the test is wrong", "Check whether the test asks for what you want."),
    Obstacle.ENVIRONMENT: ("the environment is at fault", "Check the tests' environment."),
    Obstacle.DECISION: ("a person must decide", "Decide what the code should do."),
}


@dataclass
class Loop:
    casework: Casework
    gate: Gate
    proposers: Sequence[Proposer]
    max_rounds: int
    best: State
    rounds: int = 0
    free_rounds: int = 0  # those among them that do not count against the budget
    given_up: set[CheckId] = field(default_factory=set)
    why_stopped: str = ""
    remedy: str = ""

    def __post_init__(self) -> None:
        self.free_rounds, self._second_thoughts = self.rounds, SecondThoughts(self.gate)

    def run(self) -> None:
        try:
            while failures := self._open(self.best.report.failures.values()):
                self._repair(*self.casework.groups(self.best, failures))
        except BudgetSpent as spent:
            self.why_stopped, self.remedy = str(spent), spent.remedy
            self._think_again(failures)

    def _repair(self, group: Sequence[Failure], *later: Sequence[Failure]) -> None:
        tip = self.best
        for proposer in self.proposers:
            task = self._assign(tip, group, later)
            self._work(proposer, task)
            tip = task.state
        self._think_again(group)
        self.given_up.update(failure.name for failure in self._open(group))

    def _think_again(self, failures: Sequence[Failure]) -> None:
        task = self._assign(self.best, failures, ())
        for candidate in self._second_thoughts.propose(task):
            self._play(candidate, task)

    def _open(self, failures: Iterable[Failure]) -> list[Failure]:
        """Those that still fail in the best state and are worth more work, as they fail there."""
        red = self.best.report.failures
        still = (red[f.name] for f in failures if f.name in red and f.name not in self.given_up)
        return self.casework.triage.real(still)

    def _assign(
        self, tip: State, group: Sequence[Failure], later: Iterable[Sequence[Failure]]
    ) -> Assignment:
        """What a tool mended of a step that still fails is not left for a model to do again."""
        unproved = [candidate for _, candidate in tip.steps[len(self.best.steps) :]]
        if unproved and all(candidate.by_tool for candidate in unproved):
            left = [tip.report.failures.get(failure.name, failure) for failure in self._open(group)]
            return Assignment(self.casework, tip, left)
        still_open = [failures for failures in map(self._open, later) if failures]
        return Assignment(self.casework, self.best, self._open(group), later=still_open)

    def _work(self, proposer: Proposer, task: Assignment) -> None:
        proposals, frustration = proposer.propose(task), 0
        while task.failures:
            if self.rounds - self.free_rounds == self.max_rounds:
                raise BudgetSpent(counted(self.max_rounds, "round"), "--max-rounds")
            if frustration >= _PATIENCE:
                self.why_stopped = "The last rounds brought no progress."
                return
            if (proposal := next(proposals, None)) is None:
                return
            judgement = self._play(proposal, task)
            if isinstance(proposal, Surrender):
                self.why_stopped, self.remedy = judgement.reason, _OBSTACLES[proposal.obstacle][1]
                return
            cost = {Verdict.BETTER: -frustration, Verdict.REPEATED: 2}
            frustration += cost.get(judgement.verdict, 1)

    def _play(self, proposal: Candidate | Misfire | Surrender, task: Assignment) -> Judgement:
        self.rounds += 1
        self.free_rounds += isinstance(proposal, Candidate) and proposal.is_free
        judgement = self._judge(proposal, task)
        self._record(proposal, judgement)
        self._keep_or_roll_back(judgement, task)
        if isinstance(proposal, Candidate) and judgement.verdict in _FAILED_ITS_TRIAL:
            self._second_thoughts.failed.append(proposal)
        return judgement

    def _judge(self, proposal: Candidate | Misfire | Surrender, task: Assignment) -> Judgement:
        match proposal:
            case Candidate():
                return self.gate.judge(self.rounds, proposal, task.failures, task.state, self.best)
            case Misfire():
                return Judgement(Verdict.UNUSABLE, proposal.reason)
            case Surrender():
                claim, _ = _OBSTACLES[proposal.obstacle]
                reason = f"The {proposal.origin} says {claim}: {proposal.reason}"
                return Judgement(Verdict.SURRENDERED, reason)

    def _keep_or_roll_back(self, judgement: Judgement, task: Assignment) -> None:
        """The task's state is the tip: the best state, or a step or two that only got further."""
        tip, reached = task.state, judgement.state
        if reached and judgement.verdict is Verdict.BETTER:
            self.best = task.state = reached
            self.casework.triage.examine(reached.tree, reached.report)
        elif reached and len(reached.steps) - len(self.best.steps) <= _MOST_UNPROVED_STEPS:
            task.state = reached
        elif judgement.verdict in _FAILED_ITS_TRIAL:
            task.state = self.best
        applied = task.state is reached
        rewound = not applied and task.state is not tip
        task.failures = self._open(task.failures)
        task.feedback = Feedback(applied, judgement.reason, judgement.failures, rewound)

    def _record(self, proposal: Candidate | Misfire | Surrender, judgement: Judgement) -> None:
        def attempt() -> Attempted:
            event = Attempted(self.rounds, proposal.origin, judgement.verdict, judgement.reason)
            if not isinstance(proposal, Candidate):
                return event
            tree = judgement.tree.id if judgement.tree else None
            return replace(
                event, rationale=proposal.rationale, diff=as_diff(proposal.changes), tree=tree
            )

        self.casework.journal.step(f"round:{self.rounds}", attempt)
