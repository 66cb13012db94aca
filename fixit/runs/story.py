"""What a journal says, for everything that reads one."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar

from fixit.core import events
from fixit.core.checks import Failure, Report
from fixit.core.conversation import Usage
from fixit.core.events import Entry, Event, Purpose
from fixit.core.findings import Suspect
from fixit.core.outcome import Outcome
from fixit.core.settings import Settings
from fixit.runs.archive import Run
from fixit.runs.journal import read_entries

E = TypeVar("E", bound=Event)
PAUSES = (events.Resumed, events.Applied, events.Publishing, events.Prepared, events.Published)


@dataclass(frozen=True)
class Story:
    entries: Sequence[Entry]

    @classmethod
    def of(cls, run: Run) -> "Story":
        return cls(list(read_entries(run.journal)))

    def all(self, kind: type[E]) -> list[E]:
        return [entry.event for entry in self.entries if isinstance(entry.event, kind)]

    def last(self, kind: type[E]) -> E | None:
        return next(reversed(self.all(kind)), None)

    @property
    def start(self) -> events.Started:
        return self.all(events.Started)[0]

    @property
    def settings(self) -> Settings:
        return (self.last(events.Resumed) or self.start).settings

    @property
    def end(self) -> events.Finished | None:
        """None again once a hint has reopened the run."""
        for entry in reversed(self.entries):
            if isinstance(entry.event, events.Finished | events.Resumed):
                return entry.event if isinstance(entry.event, events.Finished) else None
        return None

    @property
    def before_reopening(self) -> "Story | None":
        """As far as its last ending, if a hint has reopened it since."""
        ends = [n for n, e in enumerate(self.entries) if isinstance(e.event, events.Finished)]
        return Story(self.entries[: ends[-1] + 1]) if ends and not self.end else None

    @property
    def reopenings(self) -> str:
        """For the keys of steps that a reopened run must do anew."""
        return "+" * len(self.all(events.Finished))

    @property
    def hints(self) -> list[str]:
        return [resumed.hint for resumed in self.all(events.Resumed) if resumed.hint]

    @property
    def kept(self) -> list[events.Attempted]:
        """The rounds that the patch is made of."""
        rounds = self.end.kept_rounds if self.end else ()
        return [attempt for attempt in self.all(events.Attempted) if attempt.round in rounds]

    @property
    def causes(self) -> list[str]:
        """Why the kept rounds were made, in their proposers' words."""
        return [attempt.rationale for attempt in self.kept if attempt.rationale]

    @property
    def halt(self) -> events.Halted | None:
        """What stopped the run, unless it has been resumed since."""
        event = self.entries[-1].event
        return event if isinstance(event, events.Halted) else None

    @property
    def outcome(self) -> Outcome | None:
        """None while it runs, and after a kill."""
        if self.end:
            return self.end.outcome
        return Outcome.ERROR if self.halt else None

    @property
    def sandbox(self) -> str | None:
        return confined.sandbox if (confined := self.last(events.Confined)) else None

    @property
    def baseline(self) -> Report | None:
        runs = [run.report for run in self.all(events.Tested) if run.purpose is Purpose.BASELINE]
        return runs[-1] if runs else None

    @property
    def first_failures(self) -> list[Failure]:
        return list(baseline.failures.values()) if (baseline := self.baseline) else []

    @property
    def suspects(self) -> Sequence[Suspect]:
        """The latest, best first."""
        return located.evidence.suspects if (located := self.last(events.Located)) else ()

    @property
    def usage(self) -> Usage:
        usages = [replied.reply.usage for replied in self.all(events.Replied)]
        costs = [usage.cost_usd for usage in usages if usage.cost_usd is not None]
        return Usage(
            input_tokens=sum(usage.input_tokens for usage in usages),
            output_tokens=sum(usage.output_tokens for usage in usages),
            cached_tokens=sum(usage.cached_tokens for usage in usages),
            cost_usd=round(sum(costs, 0.0), 6) if len(costs) == len(usages) else None,
        )

    def by_model(self) -> dict[str, "Story"]:
        """Each model's replies."""
        replies: dict[str, list[Entry]] = {}
        for entry in self.entries:
            if isinstance(entry.event, events.Replied):
                replies.setdefault(entry.event.model, []).append(entry)
        return {name: Story(own) for name, own in replies.items()}

    @property
    def seconds(self) -> float:
        """Time spent working, without publishing or the waits before a resume or an apply."""
        steps = pairwise(self.entries)
        return sum(b.at - a.at for a, b in steps if not isinstance(b.event, PAUSES))
