"""Reads search/replace blocks."""

import re
from collections.abc import Container, Sequence

from fixit.proposers.edits.edit import Block, EditError

_OPENING = re.compile(r"(\s*)(<{5,9}) ?SEARCH>?\s*", re.IGNORECASE)
_DIVIDER = re.compile(r"={5,9}")
_CLOSING = re.compile(r"\s*>{5,9} ?REPLACE\s*", re.IGNORECASE)
_FENCE = re.compile(r"\s*(?:`{3,}+|~{3,}+)([\w+#-]*(?:[ :]|$))?")
_LABEL = re.compile(r"^(?:#+|//|[-*]|\d+\.) +|\b(?:new )?(?:file(?:name)?|path|title)[:=] *", re.I)
_DECORATION = " \t`*\"'"
_LONGEST_HEADING = 500


def starts(line: str) -> bool:
    return bool(_OPENING.fullmatch(line))


def read(lines: Sequence[str], at: int, path: str | None) -> tuple[Block, int]:
    """The block that opens at this line, and the line after it."""
    later = range(at + 1, len(lines))
    end = next((n for n in later if _CLOSING.fullmatch(lines[n]) or starts(lines[n])), None)
    if end is None or starts(lines[end]):
        raise EditError("A block has no `>>>>>>> REPLACE` line to end it.")
    if path is None:
        raise EditError("A block names no file.\nPut the path alone on the line above it.")
    margin, arrows = lines[at].index("<"), lines[at].count("<")
    body = [line.removeprefix(lines[at][:margin]) for line in lines[at + 1 : end]]
    dividers = [n for n, line in enumerate(body) if _DIVIDER.fullmatch(line.rstrip())]
    if not dividers:
        raise EditError(f"A block for {path} has no `=======` line between its two halves.")
    as_long_as_arrows = [n for n in dividers if len(body[n].rstrip()) == arrows]
    return Block(path, body, as_long_as_arrows or dividers), end + 1


def take_path(above: list[str], paths: Container[str]) -> str | None:
    """The path that heads a block. A line that holds nothing else is removed from `above`."""
    for number in reversed(range(len(above))):
        fence = _FENCE.match(above[number])
        heading = above[number][fence.end() if fence else 0 :][:_LONGEST_HEADING].strip()
        name = _undecorated(heading)
        if name in paths or _looks_like_a_path(name, heading):
            above[number : number + 1] = [fence[0].rstrip(" :")] if fence else []
            return name
        if heading and not fence:
            return _mentioned(heading, paths)
    return None


def _undecorated(heading: str) -> str:
    name = _LABEL.sub("", heading).strip(_DECORATION).removesuffix(":").strip(_DECORATION)
    return re.sub(r":\d+(-\d+)?$| \(new( file)?\)$", "", name).strip(_DECORATION).removeprefix("./")


def _looks_like_a_path(name: str, heading: str) -> bool:
    if " " not in name:
        return bool(re.search(r"/|\.\w+$", name) or re.fullmatch(r"\w+file|[A-Z]{4,}", heading))
    # A new file's name may hold spaces, but a sentence may end in a file's name.
    return bool(re.fullmatch(r"[^`:,]+\.\w+", name)) and (
        f"`{name}`" in heading or "/" in name.split()[0]
    )


def _mentioned(sentence: str, paths: Container[str]) -> str | None:
    """The one file that a sentence names, as in "Then, in `calc.py`:"."""
    quoted = re.findall(r"`([^`]+)`", sentence)
    names = {_undecorated(word.strip("(),;").rstrip(".")) for word in (*quoted, *sentence.split())}
    known = {name for name in names if name in paths}
    found = known or {n for n in map(_undecorated, quoted) if re.fullmatch(r"\S+/\S+\.\w+", n)}
    return found.pop() if len(found) == 1 else None
