"""Files that no inspector reads: test data, snapshots and binaries."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from fixit.core.findings import Objection
from fixit.core.trees import Change
from fixit.languages.inspector import EXPECTATION_WORDS, TEST_FOLDER, Scene
from fixit.languages.registry import language_of
from fixit.languages.tampering.offences import reject, review

_DELETES_TESTS = reject(
    "removes-test", "This deletes tests, so restore the file and fix the code that they test."
)
_TEST_DATA = review(
    "changes-test-data", "This changes what a test reads or expects, which a person must approve."
)
_BINARY = review("unreadable", "This is a binary file, which a person must approve.")

_EXPECTED = re.compile(rf"(?i)(?<![a-z])({EXPECTATION_WORDS}|cassettes?|ambr|test_?cases)(?![a-z])")
_DATA = re.compile(r"\.(jsonl?|[ct]sv|txt|ya?ml|toml|xml|html|md|sql|out|dat)$", re.I)


def check(changes: Sequence[Change], scene: Scene) -> Iterator[Objection]:
    for change in changes:
        path = change.path
        if path in scene.test_files and change.after is None:
            yield _DELETES_TESTS.objection(path)
        elif _belongs_to_tests(path, scene):
            yield _TEST_DATA.objection(path)
        elif b"\0" in change.contents[1]:
            yield _BINARY.objection(path)


def _belongs_to_tests(path: str, scene: Scene) -> bool:
    """By its place or name, or because a failing test's file names it or its folder."""
    if path in scene.test_files or TEST_FOLDER.search(path) or _EXPECTED.search(path):
        return True
    folder, name = posixpath.split(path)
    mention = re.escape(name)
    if folder and _DATA.search(name):
        mention += rf"|[\"'/]{re.escape(posixpath.basename(folder))}[\"'/]"
    tests = {failure.file or "" for failure in scene.failures} & set(scene.test_files)
    return any(
        re.search(mention, scene.text(test))
        for test in tests
        # A test in C or shell also names the code that it includes.
        if language_of(test) or _DATA.search(name)
    )
