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
from fixit.github.api import Api
from fixit.github.comments import Thread
from fixit.github.errors import Refused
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
        published = self._add_to_authors_pull(offer, via) or self._request_pull(offer)
        self._tell_author(offer, published)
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

    def _add_to_authors_pull(self, offer: Offer, via: Via) -> Published | None:
        """Only a fix that needs no judgement goes into an author's own pull request."""
        if via is Via.PULL_REQUEST or offer.is_draft or not (pull := self._authors_pull):
            return None
        return self._suggest(offer, pull) if via is Via.SUGGESTION else self._commit(offer, pull)

    def _tell_author(self, offer: Offer, published: Published) -> None:
        """A fix in their own pull request needs no new comment, but replaces an old diagnosis."""
        if not (self._authors_pull and published.pull_request):
            return
        thread, text = self._thread(offer.tip), bodies.pointer(offer, published)
        with suppress(Refused):  # the fix is out, which is what matters
            if published.pull_request == self._authors_pull.html_url:
                thread.edit(_MARKER, text)
            else:
                thread.write(_MARKER, text)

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
        if current and self._is_commit_of(offer, current):
            return
        try:
            self.origin.push(commits.commit(self.origin, offer), head, replacing=current)
        except BranchMoved:  # by another job with the same fix, or by a person
            self._push(offer, head)

    def _suggest(self, offer: Offer, pull: Pull) -> Published | None:
        suggestion = as_suggestion(offer.changes)
        if not (suggestion and (text := bodies.suggestion(self.story, offer, suggestion))):
            return None
        prefix = f"<!-- fixit: suggestion={digest(offer.own_branch)} "
        marker = f"{prefix}{digest([change.after for change in offer.changes])} -->"
        try:
            thread = Thread.on_diff(self.api, pull.number)
            url = thread.write(marker, text, commit_id=offer.tip, **suggestion.place)
            thread.retire(prefix, marker, f"**fixit** has a newer suggestion: {url}")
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

    def _is_commit_of(self, offer: Offer, commit: str) -> bool:
        is_on_tip = self.origin.parents(commit) == [offer.tip]
        return is_on_tip and self.origin.tree(commit).id == offer.tree

    def _is_taken(self, branch: str) -> bool:
        """Whether a person has put a commit of their own on it."""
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
        found = pulls.into_branch(self.api, self.branch)
        return [pull for pull in found if pull.head.ref.startswith(PREFIX)]

    @property
    def _earlier_offers(self) -> list[tuple[Pull, Mark]]:
        return [(pull, mark) for pull in self._open_pulls if (mark := Mark.read(pull.body))]
