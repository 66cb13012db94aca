"""The text of pull requests and comments."""

import os

from fixit.core import events
from fixit.core.redaction import Redactor, secret_values
from fixit.delivery.markdown import code
from fixit.delivery.offer import Offer
from fixit.delivery.report import render
from fixit.delivery.suggestion import Suggestion
from fixit.runs.story import Story

_LONGEST = 65_000  # of GitHub's 65,536 characters; the rest is for a marker or a closing note


def pull_request(story: Story, offer: Offer) -> str:
    return _fitted(f"{offer.mark}\n{render('pull_request', story, offer=offer)}")


def suggestion(story: Story, offer: Offer, fix: Suggestion) -> str | None:
    """None if the lines cannot be shown exactly."""
    text = render("suggestion", story, offer=offer, lines="\n".join(fix.lines))
    has_secret = Redactor(secret_values(os.environ)).secrets_in(text)
    return None if has_secret or len(text) > _LONGEST else text


def pointer(offer: Offer, published: events.Published) -> str:
    kind = "a patch that needs your judgement" if offer.is_draft else "a proven fix"
    return f"**fixit** has {kind} for {code(offer.tip[:12])}: {published.url}"


def diagnosis(story: Story, refusal: str) -> str:
    return _fitted(render("diagnosis", story, refusal=refusal))


def _fitted(text: str) -> str:
    """Cut between lines: the rest of a cut code span would be live text."""
    return text if len(text) <= _LONGEST else text[: text.rfind("\n", 0, _LONGEST)]
