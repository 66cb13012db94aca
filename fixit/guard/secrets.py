"""Credentials that a patch would write into the project."""

import re
from collections.abc import Iterator, Sequence

from fixit.core.findings import Objection, Ruling
from fixit.core.redaction import PLACEHOLDER, as_written
from fixit.core.trees import Change
from fixit.guard.lines import DOCUMENT, code_only
from fixit.languages.inspector import Scene

_PLAIN_WORDS = re.compile(r"(?:(?:[a-z]++\d{0,4}+|[A-Z]++|\d{1,5}+)(?:[\W_]++|$))++")
_REASON = "This writes a credential into the project, so read it from the environment instead."


def check(changes: Sequence[Change], scene: Scene) -> Iterator[Objection]:
    for change in changes:
        before, after = change.texts
        # A model sees placeholders, so a new one is a secret that it copied from somewhere else.
        secrets = {*scene.redact.secrets_in(after).values(), *PLACEHOLDER.findall(after)}
        for secret in sorted(secrets):
            written = as_written(secret, after)
            if after.count(written) > before.count(written):
                line = after.count("\n", 0, after.rindex(written)) + 1
                ruling = Ruling.REVIEW if _may_be_example(secret, change, scene) else Ruling.REJECT
                yield Objection(ruling, "secret", change.path, line, _REASON)


def _may_be_example(secret: str, change: Change, scene: Scene) -> bool:
    """Plain words in the place of a URL's password, in documentation alone."""
    is_known = PLACEHOLDER.fullmatch(secret) or scene.redact.secrets_in(secret)
    if is_known or not _PLAIN_WORDS.fullmatch(secret):
        return False
    in_code = not DOCUMENT.search(change.path) and secret in code_only(change).texts[1]
    return not in_code and f":{secret}@" in change.texts[1]
