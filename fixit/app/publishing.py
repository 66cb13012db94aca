"""`publish`, and `run --pr`. Every step can be done twice, so a killed one is just run again."""

import os
from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import replace

from fixit.app.preparing import Preparation
from fixit.app.project import open_repository
from fixit.app.remote import open_remote
from fixit.core import events
from fixit.core.errors import Conflict, UsageError
from fixit.core.events import Prepared, Published, Route, Via
from fixit.core.outcome import Outcome
from fixit.core.redaction import Redactor
from fixit.delivery.files import write_report
from fixit.delivery.publisher import Publisher
from fixit.runs.journal import Journal, Listener, open_journal
from fixit.runs.story import Story
from fixit.workspace.location import Location
from fixit.workspace.transplant import RUN_AGAIN, checked_out


@dataclass(frozen=True)
class Order:
    location: Location
    run: str | None
    listener: Listener
    redact: Redactor
    route: Route | None = None  # in place of the one that the run began with
    may_write: bool = True  # to GitHub
    may_test: bool = True


def publish(order: Order) -> None:
    """Raises Conflict when there is a fix, but not one that holds on the remote branch."""
    with open_repository(order.location) as repository:
        run = repository.archive.find(order.run)
        story = Story.of(run)
        if not (end := story.end):
            raise UsageError(f"Run {run.id} has not finished.", "Carry on with `fixit resume`.")
        start = replace(story.start, route=order.route or story.start.route)
        if not order.may_test:  # the run is another job's, and is not trusted to say where it goes
            start = replace(start, branch=repository.checkout.branch())
        with (
            open_remote(order.location, start) as remote,
            open_journal(run.journal, order.redact, order.listener) as journal,
        ):
            journal.record(events.Publishing(remote.branch))
            work = Preparation(repository, remote, run, story, order.redact, order.listener)
            _Delivery(order, work, journal, end).carry_out(start.route.via)
        write_report(run, Story.of(run))


class _Overtaken(Conflict):
    """The branch has a newer build, whose comment this run must not replace."""


@dataclass(frozen=True)
class _Delivery:
    order: Order
    work: Preparation
    journal: Journal
    end: events.Finished

    def carry_out(self, via: Via) -> None:
        try:
            published = self._with_fix(self.end.proof, via) if self.end.proof else self._without()
        except Conflict as conflict:
            self.journal.record(Prepared(self.work.remote.tip, refusal=conflict.cause))
            if self.order.may_write and self._is_public and not isinstance(conflict, _Overtaken):
                self.journal.record(self._publisher.explain(self._commit, conflict.cause))
            raise
        if published:
            self.journal.record(published)

    def _with_fix(self, proof: events.Proof, via: Via) -> Published | None:
        remote, known = self.work.remote, self.work.story.last(Prepared)
        if known and known.tree == remote.origin.tree(remote.tip).id:
            earlier = self.work.story.last(Published)
            summary = f"The fix is already on {remote.branch}."
            return replace(earlier, summary=summary) if earlier else Published(summary)
        prepared = self._prepared(known, proof)
        if not prepared.ending:
            raise Conflict(prepared.refusal, RUN_AGAIN)
        offer = self.work.inspect(prepared.tree, prepared.ending)
        if not self.order.may_write:
            return None
        published = self._publisher.offer(offer, via)
        self._tidy()
        return published

    def _prepared(self, known: Prepared | None, proof: events.Proof) -> Prepared:
        remote = self.work.remote
        if known and known.tip == remote.tip and (known.ending or not self.order.may_test):
            return known
        if not self.order.may_test:
            cause = f"{remote.branch} has moved on since the fix was proved."
            raise _Overtaken(cause, "If it is still red, its own build will bring a fix.")
        return self.journal.record(self.work.prepare(self.end, proof))

    def _without(self) -> Published | None:
        if not self.order.may_write:
            return None
        if not self._is_public:
            return Published("There is no fix, and no comment was left on work that is not pushed.")
        self._tidy()
        if self.end.outcome is not Outcome.GREEN:
            return self._publisher.explain(self._commit)
        self._publisher.withdraw_diagnosis(self._commit)
        return Published("Nothing fails, so there is nothing to publish.")

    def _tidy(self) -> None:
        baseline, tip = self.work.story.baseline, self.work.remote.tip
        if baseline and self._commit == tip and self._is_public:
            self._publisher.close_obsolete(tip, baseline.passed - self.end.excuses.keys())

    @cached_property
    def _is_public(self) -> bool:
        """Whether the run saw only what has been pushed. A comment quotes code and values."""
        start = self.work.story.start
        if not self.order.may_test or start.commit == os.environ.get("GITHUB_SHA"):
            return True
        if start.commit != self.work.remote.tip and not (start.log and start.log.url):
            return False
        snapshot = self.work.repository.store.tree(start.tree)
        checkout = self.work.repository.checkout
        return checked_out(checkout, start.commit, snapshot, start.commit).id == snapshot.id

    @property
    def _commit(self) -> str:
        return self.work.story.start.commit

    @cached_property
    def _publisher(self) -> Publisher:
        remote = self.work.remote
        return Publisher(remote.api, remote.origin, self.work.story, remote.branch)
