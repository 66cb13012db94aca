"""Doctests. Each runs in a process of its own, whose output never reaches the result lines."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from fixit.core.checks import Failure, Frame, Status
from fixit.core.text import printable
from fixit.core.trees import Tree
from fixit.languages.folders import folders_with, is_under
from fixit.languages.logs.text import NUMBER, Namesakes, Trace, before, lines
from fixit.languages.running.launches import Launch, as_lines, rooted
from fixit.languages.running.records import Session
from fixit.languages.rust.logs.cargo_test import captured

DOC = "::doc::"
_BLOCK = r"running (\d+) tests?((?:\ntest .*)*)"
_RESULT = (
    rf"test (?P<name>(?P<file>.+?) - (?P<item>.*?) ?\(line (?P<line>{NUMBER})\)).*"
    r" \.\.\. (?P<result>ok|FAILED|ignored)"
)
_STATUSES = {"ok": Status.PASSED, "FAILED": Status.FAILED, "ignored": Status.SKIPPED}


def doctest_session(launch: Launch, root: Path) -> Session:
    session, output = Session(), printable("".join(each.output for each in launch.attempts))
    blocks = list(lines(_BLOCK, output))  # edition 2024 merges some doctests, and not others
    results = [result for block in blocks for result in lines(_RESULT, block[2])]
    printed, namesakes = captured(output), Namesakes()
    for result in sorted(results, key=lambda each: (each["file"], int(each["line"]))):
        at = Frame(rooted(root, launch["folder"], result["file"]), int(result["line"]))
        check = namesakes.unique(f"{at.file}{DOC}{result['item']}")
        session.files.update([at.file] if at.file.endswith(".rs") else [])
        session.settle(check, _STATUSES[result["result"]])
        if result["result"] == "FAILED":
            session.fail(_failure(check, at, printed.get(result["name"], "")))
    explained = session.failures or all(each.status == "0" for each in launch.attempts)
    session.ended = bool(explained) and len(results) == sum(int(block[1]) for block in blocks)
    return session


def _failure(check: str, at: Frame, printed: str) -> Failure:
    said = before(r"stack backtrace:|note: run with|failures:$", printed)
    return Trace(None, said, [at]).failure(check, at)


def doctest_choices(tree: Tree, checks: Iterable[str]) -> Iterator[tuple[str, bytes]]:
    """For each package, words that the names of its chosen doctests hold."""
    packages = folders_with(tree, "Cargo.toml")[::-1]
    filters: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for path, _, item in (check.partition(DOC) for check in checks if DOC in check):
        words = max(re.findall(r"[\w:]+", item), key=len, default=path.rpartition("/")[2])
        owners = [folder for folder in packages if is_under(path, folder)]
        # Any package may take its documentation from a README further up.
        for package in owners[:1] if path.endswith(".rs") and item else packages:
            filters[package][words] = None
    return ((f"rust/chosen/{package}/_doc", as_lines(words)) for package, words in filters.items())
