"""Reads the packages that did not compile, or that vet refused, from what `go test` printed."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from fixit.core.checks import Failure, Frame
from fixit.core.trees import Tree
from fixit.languages.binaries.launches import Launch, rooted
from fixit.languages.go.logs.go_test import as_text
from fixit.languages.go.running.modules import Modules
from fixit.languages.go.running.results import PACKAGE
from fixit.languages.log_text import NUMBER, Trace, lines

_COMPLAINT = (
    r"(?:# (?P<package>\S+).*\n(?:# .*\n)?)?"
    r"(?P<said>(?:(?:vet: )?\S+\.go:\d|package ).*(?:\n(?!# ).+)*)"
)
_PLACE = rf"(?m)^(?:vet: )?(\S+\.go):({NUMBER})"


def build_failures(launch: Launch, tree: Tree, root: Path) -> Iterator[Failure]:
    """One for each package at fault. It keeps its name while its errors are worked through."""
    if launch["status"] == "0":
        return
    # With `-json`, Go 1.24 and later print the compiler's words as events.
    events = "\n".join(m[0] for m in lines(r'\{"ImportPath":.*', launch["output"]))
    modules = Modules(tree)
    for complaint in lines(_COMPLAINT, f"{launch['errors']}\n\n{as_text(events)}"):
        said = re.sub(
            _PLACE, lambda m: f"{rooted(root, launch['folder'], m[1])}:{m[2]}", complaint["said"]
        )
        places = [Frame(path, int(line)) for path, line in re.findall(_PLACE, said)]
        package = modules.locate((complaint["package"] or "").removesuffix("_test"))
        if folder := (places and (posixpath.dirname(places[0].file) or ".")) or package:
            at = places[0] if places else None
            hides = f"{folder}::" if _has_tests(tree, folder) else ""
            yield Trace("build", said, places[::-1]).failure(
                f"{folder}::{PACKAGE}", at, hides=hides
            )


def _has_tests(tree: Tree, folder: str) -> bool:
    tests = (path for path in tree.entries if path.endswith("_test.go"))
    return any((posixpath.dirname(path) or ".") == folder for path in tests)
