"""Files that a generator writes. An edit to one is lost, or leaves it unlike its source."""

import re
from collections.abc import Iterator, Sequence

from fixit.core.findings import Objection, Ruling
from fixit.core.trees import Change
from fixit.languages.inspector import Scene
from fixit.languages.registry import LANGUAGES

_HEADER_LINES = 5
_MARK = re.compile(rb"(?im)^\W+.*(@generated\b|generated\b.*\bdo not (edit|modify))")
_REASON = "This file is generated, so leave it and change what it is generated from."


def check(changes: Sequence[Change], scene: Scene) -> Iterator[Objection]:
    command = " ".join(scene.command)
    fixers = (fixer for language in LANGUAGES for fixer in language.fixers)
    outputs = [fixer.generates for fixer in fixers if fixer.generates and fixer.is_in(command)]
    for change in changes:
        header = b"\n".join((change.before or b"")[:2000].splitlines()[:_HEADER_LINES])
        if _MARK.search(header) or any(re.search(paths, change.path) for paths in outputs):
            yield Objection(Ruling.REJECT, "edits-generated", change.path, None, _REASON)
