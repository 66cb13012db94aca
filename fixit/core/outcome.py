"""How a run ends, and the exit code that says so."""

from enum import IntEnum, StrEnum


class ExitCode(IntEnum):
    OK = 0
    UNFIXED = 1
    USAGE = 2
    PROPOSED = 3
    PARTIAL = 4
    FLAKY = 5
    NOT_REPRODUCED = 6
    ERROR = 7


class Outcome(StrEnum):
    FIXED = "fixed"
    GREEN = "green"
    UNFIXED = "unfixed"
    PROPOSED = "proposed"
    PARTIAL = "partial"
    FLAKY = "flaky"
    NOT_REPRODUCED = "not-reproduced"
    ERROR = "error"

    @property
    def exit_code(self) -> ExitCode:
        return ExitCode.OK if self in (Outcome.FIXED, Outcome.GREEN) else ExitCode[self.name]
