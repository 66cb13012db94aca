"""What one run of the tests is asked to do."""

from dataclasses import dataclass

from fixit.core.checks import CheckId

FIRST_SEED = 1  # 0 would turn hash randomisation off, which no CI run has


@dataclass(frozen=True)
class Selection:
    """The checks to run, in this order. A runner that cannot choose may run more."""

    ids: tuple[CheckId, ...] = ()
    prefixes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Orders:
    timeout: float
    test_timeout: float
    seed: int  # for whatever the runtime randomises, such as hashing; the baseline has FIRST_SEED
    selection: Selection | None = None
    trace: bool = False  # collect coverage and values; in a whole run, only where that is cheap
    cold: bool = False  # use nothing of the project's that an earlier run built
    excused: tuple[CheckId, ...] = ()  # still reported, but a wrapper goes on as if they had passed
    sought: tuple[str, ...] = ()  # source files, for `Harness.stand_ins`
    listing: bool = False  # a runner may report each test as skipped, and run none
    warm: bool = False  # in a process that stays for the next such run, where a harness has one
    stop_early: bool = False  # a runner may stop at the first failure
    watch: bool = False  # give failures their calls, where a harness can; it is slow
