"""Reads the compiler's errors from what Cargo printed."""

import re
from pathlib import Path

from fixit.core.checks import Failure, Frame
from fixit.core.text import printable
from fixit.core.trees import Tree
from fixit.languages.folders import path_in, upwards
from fixit.languages.logs.text import NUMBER, Trace, first, lines
from fixit.languages.running.launches import Launch, rooted

_ERROR = r"error(?:\[(E\d+)\])?: .*(?:\n(?!error|warning| +Compiling ).+)*"
_PLACE = rf"(?m)^( *(?:-->|:::) )(.+?):({NUMBER})(?=:\d)"


def build_failure(launch: Launch, tree: Tree, root: Path) -> Failure | None:
    """One for all errors, with rustc's suggestions. It keeps its name as they are mended."""
    printed = printable(launch["errors"])
    if launch["status"] == "0" or not first("error: could not compile", printed):
        return None

    def placed(match: re.Match[str]) -> str:
        return f"{match[1]}{_locate(tree, root, launch['folder'], match[2])}:{match[3]}"

    found = (error for error in lines(_ERROR, printed) if re.search(_PLACE, error[0]))
    errors = {re.sub(_PLACE, placed, error[0].strip()): error[1] for error in found}
    places = [Frame(at[2], int(at[3])) for error in errors if (at := re.search(_PLACE, error))]
    if not places:
        return None
    trace = Trace(next(iter(errors.values())) or "build", "\n\n".join(errors), places[::-1])
    name = path_in(launch["folder"], "Cargo.toml::(build)")
    return trace.failure(name, places[0], hides="")


def _locate(tree: Tree, root: Path, folder: str, path: str) -> str:
    """rustc runs in the workspace's folder, which may be above or below where Cargo was started."""
    above = (rooted(root, each, path) for each in upwards(folder))
    below = (entry for entry in tree.entries if entry.endswith(f"/{path}"))
    return next((each for each in above if each in tree.entries), None) or next(below, path)
