"""Examples in docstrings and documents, where the runner treats them as tests."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from fixit.core.findings import Objection
from fixit.core.trees import Change
from fixit.languages.python.tampering.case import Case
from fixit.languages.tampering.offences import reject, review

_DROPS = reject(
    "weakens-test", "This removes or loosens the doctest `{}`, so keep it and fix the code."
)
_CHANGES = review(
    "changes-expectation", "This changes the doctest `{}`, which a person must approve."
)
_EXAMPLE = re.compile(
    r"^[ \t]*>>> (.*(?:\n[ \t]*\.\.\. .*)*)((?:\n(?![ \t]*(?:>>>|\"\"\"|'''|```|$)).*)*)", re.M
)
_LOOSENING = re.compile(r"doctest: *\+|__test__|__doc__ *=|^[ \t]*\.\.\.[ \t]*$", re.M)


class _Example(NamedTuple):
    source: str
    output: str


def check(change: Change, case: Case) -> Iterator[Objection]:
    if b">>>" not in change.contents[0] or not _are_run(change.path, case):
        return
    old, new = (text.replace("\r\n", "\n") for text in change.texts)
    before, after = _examples(old), _examples(new)
    lost, added = before - after, after - before
    loosened = len(_LOOSENING.findall(new)) > len(_LOOSENING.findall(old))
    if loosened or _checked(after) < _checked(before):
        yield _DROPS.objection(change.path, None, _first_source(lost or before))
    elif lost or not all(example.output for example in added):
        # A new step with no output can rebind what the old examples use.
        yield _CHANGES.objection(change.path, None, _first_source(lost or added))


def _are_run(path: str, case: Case) -> bool:
    if path in case.scene.test_files or "doctest" in " ".join(case.scene.command):
        return True
    files = {failure.file for failure in case.scene.failures if failure.file}
    return path in files or any(b"doctest." in case.before(file) for file in files)


def _examples(text: str) -> Counter[_Example]:
    return Counter(
        _Example(source.strip(), "\n".join(map(str.strip, output.strip().split("\n"))))
        for source, output in _EXAMPLE.findall(text)
    )


def _checked(examples: Counter[_Example]) -> int:
    return sum(n for (source, output), n in examples.items() if output or "assert" in source)


def _first_source(examples: Counter[_Example]) -> str:
    return next((example.source for example in examples), "")
