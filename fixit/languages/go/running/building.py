"""Reads the packages that did not compile, or that vet refused, from what `go test` printed."""

import re
from collections.abc import Iterator
from pathlib import Path

from fixit.core.checks import Failure, Frame
from fixit.core.trees import Tree
from fixit.languages.folders import folder_of
from fixit.languages.go.logs.go_test import as_text
from fixit.languages.go.modules import Modules, tests_in
from fixit.languages.go.running.results import PACKAGE
from fixit.languages.logs.text import NUMBER, Trace, lines
from fixit.languages.running.launches import Launch, rooted

_COMPLAINT = (
    r"(?:# (?P<package>\S+).*\n(?:# .*\n)?)?"
    r"(?P<said>(?:(?:vet: )?\S+\.go:\d|package ).*(?:\n(?!# ).+)*)"
)
_UNBUILT = r"FAIL(?:\t|\\t)(\S+) \[\w+ failed\]"  # as text, or inside JSON
_TEST = re.compile(rb"(?m)^func Test(?!Main\()")
_PLACE = rf"(?m)^(?:vet: )?(\S+\.go):({NUMBER})"


def build_failures(launch: Launch, tree: Tree, root: Path) -> Iterator[Failure]:
    """One for each package at fault. It keeps its name while its errors are worked through."""
    if launch["status"] == "0":
        return
    modules = Modules(tree)
    wanted = set(map(modules.locate, re.findall(_UNBUILT, launch["output"])))
    for package, said in _complaints(launch, root):
        places = [Frame(path, int(line)) for path, line in re.findall(_PLACE, said)]
        at = places[0] if places else None
        if folder := folder_of(at.file) if at else modules.locate(package):
            # A package that is only imported shows that it is mended in others' tests.
            hides = f"{folder}::" if folder in wanted and _has_tests(tree, folder) else ""
            trace = Trace("build", said, places[::-1])
            yield trace.failure(f"{folder}::{PACKAGE}", at, hides=hides)


def _complaints(launch: Launch, root: Path) -> Iterator[tuple[str, str]]:
    def placed(match: re.Match[str]) -> str:
        return f"{rooted(root, launch['folder'], match[1])}:{match[2]}"

    # With `-json`, Go 1.24 and later print the compiler's words as events.
    events = "\n".join(event[0] for event in lines(r'\{"ImportPath":.*', launch["output"]))
    for complaint in lines(_COMPLAINT, f"{launch['errors']}\n\n{as_text(events)}"):
        package = (complaint["package"] or "").removesuffix("_test")
        yield package, re.sub(_PLACE, placed, complaint["said"])


def _has_tests(tree: Tree, folder: str) -> bool:
    """Those behind a build tag may be no part of this command."""
    texts = map(tree.read, tests_in(tree, folder))
    return any(_TEST.search(text) and b"//go:build" not in text for text in texts)
