"""What is known about a red build before any code is read."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from fixit.core.checks import CheckId, Failure
from fixit.core.coverage import Coverage
from fixit.core.trees import Breakage, Change


@dataclass(frozen=True)
class Clues:
    failures: Sequence[Failure]
    coverage: Coverage = field(default_factory=Coverage)
    breakage: Breakage | None = None
    recent: Sequence[Change] = ()  # the last commit, or uncommitted work
    # For a test that fails only after another has run, that other test.
    polluters: Mapping[CheckId, CheckId] = field(default_factory=dict)


def raised(failure: Failure) -> bool:
    """Whether code broke, as opposed to a test finding a wrong result."""
    return not re.search("assert|fail", failure.error_type or "fail", re.IGNORECASE)
