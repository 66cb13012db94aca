"""What fixit concludes about code: where the fault may be, and what is wrong with a patch."""

from enum import StrEnum

from msgspec import Struct


class Suspect(Struct, frozen=True):
    file: str
    symbol: str  # such as `Class.method`
    line: int
    why: str
    lines: tuple[int, ...] = ()  # where in it the fault may be, likeliest first
    odds: float = 1.0  # that the fault is in it
    idle: bool = False  # the failing tests were traced, and neither ran it nor failed in it


class Evidence(Struct, frozen=True):
    suspects: tuple[Suspect, ...]  # best first
    context: str  # the text that a model gets


class Ruling(StrEnum):
    REVIEW = "review"
    REJECT = "reject"


class Objection(Struct, frozen=True):
    """The guard's reason not to accept a patch as it is."""

    ruling: Ruling
    kind: str  # a short name for the kind of fault, such as `skips-test`
    path: str
    line: int | None
    reason: str  # one sentence that a model or a reviewer can act on

    def __str__(self) -> str:
        place = f"{self.path}:{self.line}" if self.line else self.path
        return f"{place}: {self.reason}" if place else self.reason
