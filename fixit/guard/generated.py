"""Files that a generator writes. An edit to one is lost, or leaves it unlike its source."""

import re
from collections.abc import Iterator, Sequence

from fixit.core.findings import Objection
from fixit.core.trees import Change
from fixit.languages.inspector import Scene
from fixit.languages.registry import LANGUAGES
from fixit.languages.tampering.offences import reject

_HEADER_LINES = 5
_COMMENT = r"\s*(?:[#/*;%!<{=-]|\"{3}|'{3})[^\w\"'`@]*"
# The sentence has to be about the file itself: a generator's own source speaks of others.
_IS_GENERATED = (
    r"(?:(?:warning|note|caution|\S+\.\w+)\W+ )?"
    r"(?:this is an? |(?:this )?(?:\w+ )??(?:file|code|module|source) (?:is |was |has been )?)?"
    r"(?:auto\w*[- ]?|machine[- ])?"
)
_MARK = re.compile(
    rf"{_COMMENT}{_IS_GENERATED}@generated(?![\w/])"
    rf"|(?:{_COMMENT}|\s*){_IS_GENERATED}@?generated(?: file| code| source)?"
    r"(?=\s*[^\w\s]| (?:by|from|with|using|via|on|at|automatically|do)\b)"
    r".*\bdo not (?:edit|modify)",
    re.I,
)
_CODE = re.compile(r"\s*\w.*[=(]")  # below which a mark may be part of a string
_GENERATED = reject(
    "edits-generated", "This file is generated, so leave it and change what it is generated from."
)


def check(changes: Sequence[Change], scene: Scene) -> Iterator[Objection]:
    command = " ".join(scene.command)
    fixers = (fixer for language in LANGUAGES for fixer in language.fixers)
    outputs = [fixer.generates for fixer in fixers if fixer.generates and fixer.is_in(command)]
    for change in changes:
        is_output = any(re.search(paths, change.path) for paths in outputs)
        if is_output or _is_marked(change.contents[0]):
            yield _GENERATED.objection(change.path)


def _is_marked(content: bytes) -> bool:
    for line in content[:2000].decode("utf-8-sig", "replace").splitlines()[:_HEADER_LINES]:
        if _MARK.match(line):
            return True
        if _CODE.match(line):
            break
    return False
