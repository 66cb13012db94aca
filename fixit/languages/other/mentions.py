"""The places in a tree that some output mentions, as `file:line` and its usual variants."""

import posixpath
import re
from collections.abc import Iterator

from fixit.core.checks import Frame
from fixit.core.text import printable
from fixit.core.trees import Tree
from fixit.languages.folders import path_in
from fixit.languages.grammar import Files

_MENTION = re.compile(
    r"(?<![\w./+@-])(?P<file>[\w./+@-]{1,400}+)[\"']?"
    r"(?::|\(|[:,]? (?:on )?line:? )(?P<line>\d{1,9})\b"
)
_ASIDE = re.compile(r"(?i)\bwarning\b|\bnote:|:(pass|ignore)\b|^g?make(\[\d+\])?: ")
_DEFINITION = (
    r"^(\w[\w:<>*& ]*[ *&:])?NAME *\([^;]*(\{.*)?$"
    r"|^\s*(\w+ +)*(def|function|sub|func?) +(self\.)?NAME\b"
)
_KIN = {".bats": ["*.sh", "*.bash"], ".t": ["*.pm"], ".cpp": ["*.c*", "*.h*"]}
_MOST_FRAMES, _MOST_NAMES = 12, 8


def mentions(output: str, files: Files, directory: str) -> tuple[Frame, ...]:
    """Outermost first, on the guess that a stack is printed from the inside, as most are."""
    found = list(dict.fromkeys(_mentioned(printable(output), files, directory)))
    frames = [Frame(*place) for place in reversed(found[:_MOST_FRAMES])]
    return (*frames, *_called(frames[-1], files.tree)) if frames else ()


def placed(printed: str, files: Files, directory: str) -> str | None:
    """A path may also start from a folder that the command went into."""
    if (path := path_in(directory, printed)) in files:
        return path
    alike = files.ending_with(re.sub(r"^(\.{1,2}/)+", "", printed))
    return alike[0] if len(alike) == 1 else None


def _mentioned(output: str, files: Files, directory: str) -> Iterator[tuple[str, int]]:
    for line in (line for line in output.splitlines() if not _ASIDE.search(line)):
        for found in _MENTION.finditer(line):
            if path := placed(found["file"], files, directory):
                yield path, int(found["line"])


def _called(frame: Frame, tree: Tree) -> Iterator[Frame]:
    """A failed assertion names only its own line, so go on to what that line seems to call."""
    lines = tree.read(frame.file).decode(errors="replace").split("\n")
    names = re.findall(r"[A-Za-z_]\w{2,80}", "".join(lines[frame.line - 1 : frame.line])[:500])
    kind = posixpath.splitext(frame.file)[1]
    for name in list(dict.fromkeys(names))[:_MOST_NAMES]:
        found = tree.grep(_DEFINITION.replace("NAME", name), _KIN.get(kind, [f"*{kind}"]), limit=2)
        if len(found) == 1 and found[0].path != frame.file:
            yield Frame(found[0].path, found[0].line, name)
