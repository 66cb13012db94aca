"""npm, Yarn and pnpm."""

from collections.abc import Iterator
from functools import partial

from fixit.core.checks import Category
from fixit.languages.log_format import LogFormat
from fixit.languages.log_text import lines, refusals

_REFUSAL = (
    r"npm (?:ERR!|error) (?:ERESOLVE |notarget No |404 +(?:Not Found|')|`npm ci` can only"
    r"|network |code E(?:INTEGRITY|BADENGINE|40[13]|50\d)|gyp ERR! (?:build|configure) error)"
    r"|error (?:Couldn't find (?:any versions|package)|Your lockfile needs"
    r"|Found incompatible module|An unexpected error occurred: \"http)"
    r"|.{0,4}YN00(?:28|82|35): "
    r"|.{0,2}ERR_PNPM_(?:\w*LOCKFILE|NO_MATCHING_VERSION|\w*FETCH|PEER_DEP|UNSUPPORTED_ENGINE)"
)


def _read_versions(text: str) -> Iterator[tuple[str, str]]:
    for match in lines(r"(?:node: |Now using node |Node\.js )v(\d+\.\d+\.\d+)", text):
        yield "javascript", match[1]


INSTALLERS = LogFormat(
    Category.DEPENDENCY,
    (),
    partial(refusals, _REFUSAL),
    directory=r"> \S+@\S* \S+ (\S.*)",
    read_versions=_read_versions,
)
