"""Credentials that a patch would write into the project."""

from collections.abc import Iterator, Sequence

from fixit.core.findings import Objection, Ruling
from fixit.core.redaction import PLACEHOLDER
from fixit.core.trees import Change
from fixit.guard.lines import text
from fixit.languages.inspector import Scene

_REASON = "This writes a credential into the project, so read it from the environment instead."


def check(changes: Sequence[Change], scene: Scene) -> Iterator[Objection]:
    for change in changes:
        before, after = text(change.before), text(change.after)
        # A model sees placeholders, so a new one is a secret that it copied from somewhere else.
        secrets = {*scene.redact.secrets_in(after).values(), *PLACEHOLDER.findall(after)}
        for secret in sorted(secrets):
            if after.count(secret) > before.count(secret):
                line = after.count("\n", 0, after.rindex(secret)) + 1
                yield Objection(Ruling.REJECT, "secret", change.path, line, _REASON)
