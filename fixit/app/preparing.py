"""Makes sure that what is published is what was proved: the remote tip, the fix and no more."""

import os
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from fixit.app.project import Repository
from fixit.app.remote import Remote
from fixit.app.running import open_case
from fixit.core import events
from fixit.core.errors import Conflict
from fixit.core.files import write_atomically
from fixit.core.findings import Objection, Ruling
from fixit.core.outcome import Outcome
from fixit.core.redaction import Redactor
from fixit.core.settings import load_settings
from fixit.core.trees import Breakage, Change, Tree, as_diff
from fixit.delivery.offer import Offer, repaired_by
from fixit.guard.judge import Scene, judge, judge_tools_work
from fixit.proposers.base import Candidate
from fixit.proposers.fixers.proposer import ORIGIN as FIXER
from fixit.repair.known_fix import KnownFix
from fixit.runs.archive import Run
from fixit.runs.journal import Listener, open_journal
from fixit.runs.story import Story
from fixit.symbols.index import SymbolIndex
from fixit.workspace import transplant
from fixit.workspace.store import changes_between
from fixit.workspace.transplant import RUN_AGAIN

_TOOLS_MAY = ("too-large", "changes-harness", "edits-generated")


@dataclass(frozen=True)
class Preparation:
    repository: Repository
    remote: Remote
    run: Run
    story: Story
    redact: Redactor
    listener: Listener

    def prepare(self, end: events.Finished, proof: events.Proof) -> events.Prepared:
        """Move the fix to the tip. This runs the tests, if the tip is not the run's snapshot."""
        store, origin, tip = self.repository.store, self.remote.origin, self.remote.tip
        checkout, start = self.repository.checkout, self.story.start
        snapshot = store.tree(start.tree)
        onto = transplant.checked_out(checkout, tip, snapshot, start.commit)
        fix = changes_between(snapshot, store.tree(proof.tree))
        transplant.refuse_submodules(checkout, tip, fix)
        if onto.id != snapshot.id:
            end, proof = self._prove_again(end, onto, transplant.transplanted(fix, onto))
        base = origin.tree(tip)
        fixed = base.changed(
            map(origin.as_committed, changes_between(onto, store.tree(proof.tree)))
        )
        write_atomically(self.run.patch_for_tip, origin.store.diff(base, fixed, context=0))
        return events.Prepared(tip, fixed.id, end)

    def inspect(self, tree: str, end: events.Finished) -> Offer:
        """Guard the very bytes that will be pushed. The run may have come from another job."""
        origin, tip = self.remote.origin, self.remote.tip
        base, patch = origin.tree(tip), self.run.patch_for_tip.read_bytes()
        changes = changes_between(base, transplant.patched(origin.store, base, patch))
        if not changes or base.changed(changes).id != tree:
            raise Conflict("The stored patch is not the one that was proved.", RUN_AGAIN)
        objections = self._guard(base, changes)
        if rejections := [each for each in objections if each.ruling is Ruling.REJECT]:
            raise Conflict(f"The guard rejects the patch. {rejections[0]}", RUN_AGAIN)
        to_review = tuple(dict.fromkeys((*end.objections, *objections)))
        end = replace(end, objections=to_review, diff=as_diff(changes))
        is_draft = bool(end.objections) or {end.outcome, self.story.outcome} != {Outcome.FIXED}
        return Offer(self.remote.branch, tip, tree, changes, self.redact.within(end), is_draft)

    def _prove_again(
        self, end: events.Finished, onto: Tree, fix: tuple[Change, ...]
    ) -> tuple[events.Finished, events.Proof]:
        branch, repairs = self.remote.branch, repaired_by(end)
        if not fix:
            raise Conflict(f"origin/{branch} does not need the fix.", "Use `fixit apply`.")
        settings, tip = self.story.settings, self.remote.tip
        start = replace(self.story.start, settings=settings, commit=tip, tree=onto.id)
        candidate = Candidate(onto, fix, "fixit", "", by_tool=self._is_by_tools)
        again, attempt = self._try(start, KnownFix(candidate, repairs))
        if again.proof:
            return again, again.proof
        if attempt:
            raise Conflict(f"The fix does not hold on origin/{branch}. {attempt.reason}", RUN_AGAIN)
        raise Conflict(
            f"The failure does not happen on origin/{branch} as it stands.",
            "If a merge or unpushed work brings it, `fixit apply` puts the fix there.",
        )

    def _try(
        self, start: events.Started, fix: KnownFix
    ) -> tuple[events.Finished, events.Attempted | None]:
        """In a journal of its own, so that the run's report still describes the run."""
        index = SymbolIndex(self.repository.archive.symbols)
        with (
            tempfile.TemporaryDirectory() as scratch,
            open_journal(Path(scratch, "journal"), self.redact, self.listener) as journal,
        ):
            journal.record(start)
            with open_case(self.repository, start, journal, self.redact, index) as case:
                return case.repair([fix]), Story(journal.entries).last(events.Attempted)

    def _guard(self, base: Tree, changes: Sequence[Change]) -> list[Objection]:
        location, baseline = self.repository.location, self.story.baseline
        now = load_settings(location.root, location.directory, {}, os.environ)
        scene = Scene(
            tree=base,
            failures=self.story.first_failures,
            test_files=frozenset(baseline.test_files) if baseline else (),
            command=self.story.start.command.words,
            protected=(*self.story.settings.protected, *now.protected),
            breakage=self._breakage(),
            redact=self.redact,
        )
        objections = judge(changes, scene)
        if not self._is_by_tools:
            return objections
        # Only the journal says that tools wrote it, so what that excuses goes to a person.
        doubts = (
            replace(o, ruling=Ruling.REVIEW) if o.kind in _TOOLS_MAY else o for o in objections
        )
        return [*judge_tools_work(changes, scene), *doubts]

    @property
    def _is_by_tools(self) -> bool:
        return {attempt.origin for attempt in self.story.kept} == {FIXER}

    def _breakage(self) -> Breakage | None:
        """A test may follow a rename that its author made, so the guard must see that again."""
        blamed, origin = self.story.last(events.Blamed), self.remote.origin
        if not (blamed and blamed.last_good):
            return None
        ends = (blamed.last_good, blamed.commit or self.remote.tip)
        if not all(map(origin.has, ends)):
            return None
        changes = changes_between(*map(origin.tree, ends))
        return Breakage(blamed.commit, blamed.message, changes, blamed.hunks)
