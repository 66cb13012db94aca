"""Checks and their results.

A check is anything that can be red: a test, a module that fails to load, a lint finding. Its id
holds no line number, so it survives edits, and two runs of one test get two ids.
"""

from enum import StrEnum

from msgspec import Struct

CheckId = str
HOOK_FAILED = "hook"  # the error type of a lint hook that names no file
PROGRAM = "(program)"  # ends the id of a test program that is judged by its exit status
STEP = "(check) "  # starts the id of one of the CI job's other steps


def family(check: CheckId) -> str:
    """The test that a parameterised case belongs to."""
    return check.partition("[")[0]


class Status(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    SKIPPED = "skipped"


class Category(StrEnum):
    TEST = "test"
    BUILD = "build"
    LINT = "lint"
    DEPENDENCY = "dependency"
    INFRASTRUCTURE = "infrastructure"
    NONE = "none"


class Limit(StrEnum):
    """A sandbox limit that can end a command."""

    TIME = "time"
    MEMORY = "memory"
    PROCESSES = "processes"
    DISK = "disk"
    OUTPUT = "output"


class Frame(Struct, frozen=True, omit_defaults=True):
    file: str
    line: int
    function: str | None = None
    values: dict[str, str] = {}  # local variables, as short reprs


class Call(Struct, frozen=True):
    """A call of one of the project's functions, in a failing test."""

    file: str
    function: str
    lines: tuple[int, ...]  # those that it ran
    step: int  # how many statements the test had begun
    arguments: str
    outcome: str  # such as `returned 3` or `raised KeyError`


class Failure(Struct, frozen=True, omit_defaults=True):
    """One red check.

    In a report, paths inside the repository are relative to its root and all others are absolute.
    In a parsed log they are as printed, with forward slashes.
    """

    name: CheckId
    file: str | None = None  # the test's own file, or the place that a checker flagged
    line: int | None = None  # the line that the test's body had reached
    error_type: str | None = None
    message: str = ""
    frames: tuple[Frame, ...] = ()  # outermost first
    hides: str | None = None  # a load or compile error keeps ids with this prefix from running
    parts: int = 1  # how many of its subtests failed
    calls: tuple[Call, ...] = ()  # the last few of each function, if the test was watched
    logged: str = ""  # what the test, or a program that it ran, wrote to its log or to stderr

    @property
    def is_outside_tests(self) -> bool:
        """Whether it is the command or another step of the job that failed, and no one test."""
        return self.hides == "" or self.name.startswith(STEP)


class Report(Struct, frozen=True, omit_defaults=True):
    """What one run of the test command showed."""

    results: dict[CheckId, Status]  # in the order that they ran
    failures: dict[CheckId, Failure]
    exit_status: int
    complete: bool  # the runner reached its end and gave a result for all that it had found
    seconds: float = 0.0
    test_files: tuple[str, ...] = ()  # those that the runner found tests in, or failed to load
    intrusions: tuple[str, ...] = ()  # where the project's code has hooked into the test runner
    output: str = ""  # the last lines, for when the results do not explain the exit status
    stopped_by: Limit | None = None

    def having(self, status: Status) -> set[CheckId]:
        return {check for check, result in self.results.items() if result is status}

    @property
    def passed(self) -> set[CheckId]:
        return self.having(Status.PASSED)

    @property
    def failed(self) -> set[CheckId]:
        return self.having(Status.FAILED)
