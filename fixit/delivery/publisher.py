"""Puts a run on GitHub: one pull request for each failure, or one comment for each branch."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from fixit.core.checks import CheckId
from fixit.core.events import Published, Via
from fixit.delivery import bodies, commits
from fixit.delivery.offer import PREFIX, Mark, Offer, digest, digests
from fixit.delivery.suggestion import as_suggestion
from fixit.github import pulls
from fixit.github.api import Api, Refused
from fixit.github.comments import Thread
from fixit.github.shapes import Pull
from fixit.runs.story import Story
from fixit.workspace.origin import BranchMoved, Origin

_MARKER = "<!-- fixit -->"
_OBSOLETE = "Closed by fixit: these checks now pass at {tip} without this change.\n\n{body}"


@dataclass(frozen=True)
class Publisher:
    api: Api
    origin: Origin
    story: Story
    branch: str  # the one that is red

    def offer(self, offer: Offer, via: Via) -> Published:
        # Only a fix that needs no judgement goes into an author's own pull request.
        direct = {Via.SUGGESTION: self._suggest, Via.COMMIT: self._commit}.get(via)
        pull = None if offer.is_draft else self._authors_pull
        published = (direct and pull and direct(offer, pull)) or self._request_pull(offer)
        if self._authors_pull and published.pull_request:
            with suppress(Refused):  # the fix is out, which is what matters
                thread, text = self._thread(offer.tip), bodies.pointer(offer, published)
                is_elsewhere = published.pull_request != self._authors_pull.html_url
                (thread.write if is_elsewhere else thread.edit)(_MARKER, text)
        return published

    def explain(self, commit: str, refusal: str = "") -> Published:
        """With no fix to offer. A branch with no pull request gets the comment on its commit."""
        try:
            url = self._thread(commit).write(_MARKER, bodies.diagnosis(self.story, refusal))
        except Refused as error:  # the report holds the diagnosis too
            return Published(f"No comment was left. {error}")
        return Published("Left the diagnosis in a comment.", url)

    def withdraw_diagnosis(self, commit: str) -> None:
        with suppress(Refused):
            self._thread(commit).edit(_MARKER, bodies.diagnosis(self.story, ""))

    def close_obsolete(self, tip: str, passing: set[CheckId]) -> None:
        """`passing` is what passes on the branch's tip with no fix."""
        passed = digests(passing)
        for pull, mark in self._earlier_offers:
            # On the same commit, they pass only because this is another job of the matrix.
            if mark.tip != tip and mark.checks <= passed and not self._is_taken(pull.head.ref):
                pulls.close(self.api, pull, _OBSOLETE.format(tip=tip, body=pull.body))

    def _request_pull(self, offer: Offer) -> Published:
        pull = self._pull_for(offer)
        head = pull.head.ref if pull else offer.own_branch
        if pull and self._is_taken(head):
            summary = "A person has taken over the pull request, so it was left as it is."
            return Published(summary, pull.html_url, pull.html_url)
        if not pull and (declined := self._declined(offer)):
            return Published("A person has already closed this very fix.", declined.html_url)
        if not pull and self._is_taken(head):
            head = f"{head}-{offer.tip[:7]}"
        self._push(offer, head)
        words = (commits.subject(self.origin, offer), bodies.pull_request(self.story, offer))
        if pull:
            url = pulls.update(self.api, pull, *words, offer.is_draft).html_url
            return Published("Updated the pull request.", url, url)
        url = pulls.create(self.api, head, self.branch, *words, offer.is_draft).html_url
        return Published(f"Opened a {'draft ' * offer.is_draft}pull request.", url, url)

    def _pull_for(self, offer: Offer) -> Pull | None:
        """Other jobs and later commits fail in overlapping sets of checks."""
        overlapping = (p for p, mark in self._earlier_offers if mark.checks & offer.mark.checks)
        named = (pull for pull in self._open_pulls if pull.head.ref == offer.own_branch)
        return next(named, None) or next(overlapping, None)

    def _declined(self, offer: Offer) -> Pull | None:
        for pull in pulls.from_branch(self.api, offer.own_branch, state="all"):
            mark, was_refused = Mark.read(pull.body), pull.state == "closed" and not pull.merged_at
            if was_refused and mark and mark.patch == offer.mark.patch:
                return pull
        return None

    def _push(self, offer: Offer, head: str) -> None:
        current = self.origin.branches().get(head)
        if current and not commits.is_untouched(self.origin, current):
            raise BranchMoved(f"{head} holds a person's commits.", "Merge or delete that branch.")
        on_the_tip = current and self.origin.parents(current) == [offer.tip]
        if current and on_the_tip and self.origin.tree(current).id == offer.tree:
            return
        try:
            self.origin.push(commits.commit(self.origin, offer), head, replacing=current)
        except BranchMoved:  # by another job with the same fix, or by a person
            self._push(offer, head)

    def _suggest(self, offer: Offer, pull: Pull) -> Published | None:
        suggestion = as_suggestion(offer.changes)
        if not (suggestion and (text := bodies.suggestion(self.story, offer, suggestion))):
            return None
        kin = f"<!-- fixit: suggestion={digest(offer.own_branch)} "
        marker = f"{kin}{digest([change.after for change in offer.changes])} -->"
        try:
            thread = Thread.on_diff(self.api, pull.number)
            url = thread.write(marker, text, commit_id=offer.tip, **suggestion.place)
            thread.retire(kin, marker, f"**fixit** has a newer suggestion: {url}")
        except Refused as refusal:
            if refusal.status not in (404, 422):  # the lines are outside the pull request's diff
                raise
            return None
        return Published("Suggested the fix in a review comment.", url, pull.html_url)

    def _commit(self, offer: Offer, pull: Pull) -> Published | None:
        if commits.is_untouched(self.origin, offer.tip):  # or fixes could follow fixes for ever
            return None
        self.origin.push(commits.commit(self.origin, offer), self.branch, replacing=offer.tip)
        return Published("Committed the fix to the pull request.", pull.html_url, pull.html_url)

    def _is_taken(self, branch: str) -> bool:
        tip = self.origin.branches().get(branch)
        return bool(tip and not commits.is_untouched(self.origin, tip))

    def _thread(self, commit: str) -> Thread:
        pull = self._authors_pull
        return Thread.on_pull(self.api, pull.number) if pull else Thread.on_commit(self.api, commit)

    @cached_property
    def _authors_pull(self) -> Pull | None:
        return next(iter(pulls.from_branch(self.api, self.branch)), None)

    @property
    def _open_pulls(self) -> list[Pull]:
        return [
            p for p in pulls.into_branch(self.api, self.branch) if p.head.ref.startswith(PREFIX)
        ]

    @property
    def _earlier_offers(self) -> list[tuple[Pull, Mark]]:
        return [(pull, mark) for pull in self._open_pulls if (mark := Mark.read(pull.body))]
