"""Tells the failures that a pull request brought from those that it inherited."""

import re
from collections.abc import Sequence

from fixit.core.checks import Failure
from fixit.core.events import Finished, Purpose
from fixit.core.outcome import Outcome
from fixit.core.text import some
from fixit.core.trees import Tree
from fixit.languages.logs.summary import summary_of
from fixit.repair.bench import Bench, selecting


def already_red(
    bench: Bench, failures: Sequence[Failure], trunk: str, tree: Tree
) -> Finished | None:
    """The run's ending, if every failure is just the same on the trunk, whose tree this is."""
    there = bench.run(tree, selecting(failures), Purpose.BISECT).failures
    if not all(f.name in there and _symptom(f) == _symptom(there[f.name]) for f in failures):
        return None
    names = tuple(failure.name for failure in failures)
    return Finished(
        Outcome.UNFIXED,
        f"This is already red on {trunk}, where {some(names)} failed in the same way.",
        failing_before=names,
        failing_after=names,
        remedy=f"Fix it on {trunk}, then bring this branch up to date.",
    )


def _symptom(failure: Failure) -> tuple[str | None, str]:
    return failure.error_type, re.sub(r"0x[0-9a-f]+", "", summary_of(failure.message))
