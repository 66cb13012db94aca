"""npm, Yarn and pnpm."""

from fixit.languages.logs.text import installer, runtime

_REFUSAL = (
    r"npm (?:ERR!|error) (?:ERESOLVE |notarget No |404 +(?:Not Found|')|`npm ci` can only"
    r"|network |code E(?:INTEGRITY|BADENGINE|40[13]|50\d)|gyp ERR! (?:build|configure) error)"
    r"|error (?:Couldn't find (?:any versions|package)|Your lockfile needs"
    r"|Found incompatible module|An unexpected error occurred: \"http)"
    r"|.{0,4}YN00(?:28|82|35): "
    r"|.{0,2}ERR_PNPM_(?:\w*LOCKFILE|NO_MATCHING_VERSION|\w*FETCH|PEER_DEP|UNSUPPORTED_ENGINE)"
)
_VERSION = r"(?:node: |Now using node |Node\.js )v(\d+\.\d+\.\d+)"

INSTALLERS = installer(_REFUSAL, runtime("javascript", _VERSION))._replace(
    directory=r"> \S+@\S* \S+ (\S.*)"
)
