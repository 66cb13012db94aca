"""Which lines each test ran."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from fixit.core.checks import CheckId

# Bit n is set when line n ran. A large suite holds millions of lines, and this keeps them small.
Lines = int
Footprint = Mapping[str, Lines]


@dataclass(frozen=True)
class Coverage:
    failing: Mapping[CheckId, Footprint] = field(default_factory=dict)
    # Only the lines that some failing test ran too: no other line can be a suspect.
    passing: Mapping[CheckId, Footprint] = field(default_factory=dict)
    ran: Footprint = field(default_factory=dict)  # by any test


def span(first: int, last: int) -> Lines:
    """The lines from `first` to `last`, both included."""
    return (1 << last + 1) - (1 << first)
