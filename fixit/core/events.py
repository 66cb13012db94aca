"""What happens in a run. The journal stores these, and the terminal and the report show them.

Stored runs must open in every later release: add fields with defaults, and never rename one.
"""

from enum import StrEnum

from msgspec import Struct

from fixit.core.checks import Category, CheckId, Failure, Report
from fixit.core.command import Command
from fixit.core.conversation import Reply
from fixit.core.findings import Evidence, Objection
from fixit.core.outcome import Outcome
from fixit.core.settings import Settings

FORMAT_VERSION = 1


class Purpose(StrEnum):
    BASELINE = "baseline"
    LISTING = "listing"
    RERUN = "rerun"
    BISECT = "bisect"
    TRIAL = "trial"
    PROOF = "proof"


class Cause(StrEnum):
    """Why a red check is not the code's fault."""

    FLAKY = "flaky"
    SANDBOX = "sandbox"
    DEPENDENCY = "dependency"
    SERVICE = "service"


class Verdict(StrEnum):
    BETTER = "better"
    FURTHER = "further"
    SAME = "same"
    WORSE = "worse"
    REJECTED = "rejected"
    REPEATED = "repeated"
    UNUSABLE = "unusable"
    SURRENDERED = "surrendered"


class Via(StrEnum):
    """How a fix reaches a branch that is itself a pull request."""

    PULL_REQUEST = "pr"
    SUGGESTION = "suggestion"
    COMMIT = "commit"


class Route(Struct, frozen=True, omit_defaults=True):
    """Where a fix is to go, if it is published."""

    branch: str | None = None  # by default, the one that the checkout or the CI job is on
    via: Via = Via.PULL_REQUEST
    from_fork: bool = False


class Excuse(Struct, frozen=True):
    cause: Cause
    reason: str  # what showed it
    remedy: str = ""


class Log(Struct, frozen=True):
    """What the CI log said. The log itself is not kept."""

    category: Category
    failures: tuple[CheckId, ...]
    cause: str | None = None
    url: str = ""  # of the build, when the log was fetched
    drift: tuple[str, ...] = ()  # versions that differ between the build and this machine
    seconds: int = 0  # that its tests took
    skipped: int = 0


class Proof(Struct, frozen=True):
    tree: str
    passed: int
    skipped: int
    runs_before: int  # how often the repaired checks ran, and failed, without the patch
    runs_after: int  # how often they ran, and passed, with it
    unproved: tuple[str, ...] = ()  # what CI does that this proof did not


class Precedent(Struct, frozen=True):
    """A fix that an earlier run proved. The trees are in the store that runs share."""

    origin: str
    base: str
    fixed: str
    repairs: tuple[CheckId, ...]
    cause: str
    is_doubted: bool = False


class Recollection(Struct, frozen=True, omit_defaults=True):
    """What the repository's earlier runs found."""

    flaky: tuple[CheckId, ...] = ()
    fixes: tuple[Precedent, ...] = ()  # newest first


class _Event(Struct, frozen=True, tag=str.lower, omit_defaults=True):
    pass


class Started(_Event, frozen=True):
    format: int
    settings: Settings
    command: Command
    commit: str
    branch: str | None
    tree: str  # the snapshot
    log: Log | None
    left_out: tuple[str, ...] = ()  # of the snapshot: a log that was saved in the checkout
    route: Route = Route()
    earlier: Recollection = Recollection()


class Resumed(_Event, frozen=True):
    settings: Settings
    hint: str = ""


class Building(_Event, frozen=True):
    """A step of an image's build has begun. Shown as it happens, and never stored."""

    step: str


class Confined(_Event, frozen=True):
    sandbox: str


class Tested(_Event, frozen=True):
    purpose: Purpose
    tree: str
    report: Report


class Triaged(_Event, frozen=True):
    excuses: dict[CheckId, Excuse] = {}
    polluters: dict[CheckId, CheckId] = {}


class Blamed(_Event, frozen=True):
    """The failing checks pass at `last_good`, and not at the next commit or the working tree."""

    last_good: str | None = None  # None when the history shows nothing
    commit: str | None = None
    message: str = ""
    hunks: str = ""


class Grouped(_Event, frozen=True):
    groups: tuple[tuple[CheckId, ...], ...]
    traced: tuple[CheckId, ...] = ()  # the failures that were seen to run any source


class Located(_Event, frozen=True):
    evidence: Evidence


class Asking(_Event, frozen=True):
    model: str


class Replied(_Event, frozen=True):
    reply: Reply
    seconds: float
    model: str = ""


class Overflowed(_Event, frozen=True):
    """In place of a reply: the prompt did not fit the model's window."""

    cause: str
    remedy: str


class Unanswered(_Event, frozen=True):
    """In place of a reply: the provider stayed down, and the next model took over."""

    cause: str
    remedy: str


class Probed(_Event, frozen=True):
    code: str
    output: str


class Find(Struct, frozen=True):
    """A small edit with which the failing tests, and those that run its line, passed once."""

    id: str
    path: str
    line: int
    kind: str
    diff: str


class Searching(_Event, frozen=True):
    """Shown as it happens, and never stored."""

    tried: int
    total: int
    found: int
    seconds: float
    budget: float


class Searched(_Event, frozen=True):
    tried: int
    total: int
    seconds: float
    finds: tuple[Find, ...] = ()  # the likeliest first


class Executed(_Event, frozen=True):
    """A tool ran in a sandbox, and left this tree."""

    command: str
    exit_status: int
    output: str
    tree: str


class Screened(_Event, frozen=True):
    """Of several groups that were asked about at once, each named by its first check."""

    answered: tuple[CheckId, ...]
    joined: tuple[CheckId, ...]  # those whose edits are offered as one


class Attempted(_Event, frozen=True):
    round: int
    origin: str
    verdict: Verdict
    reason: str
    rationale: str = ""
    diff: str = ""  # to read, with secrets redacted; the exact bytes are in `tree`
    tree: str | None = None


class Finished(_Event, frozen=True):
    outcome: Outcome
    summary: str
    failing_before: tuple[CheckId, ...] = ()
    failing_after: tuple[CheckId, ...] = ()
    remaining: tuple[Failure, ...] = ()  # the first few of `failing_after`, in detail
    unreproduced: tuple[CheckId, ...] = ()  # in the log, but not failing here
    excuses: dict[CheckId, Excuse] = {}
    objections: tuple[Objection, ...] = ()
    diff: str = ""  # the patch, to read
    kept_rounds: tuple[int, ...] = ()
    proof: Proof | None = None  # present exactly when there is a patch
    remedy: str = ""
    is_doubted: bool = False  # a part of the patch may end `proposed` at best


class Halted(_Event, frozen=True):
    """fixit could not go on. The run can be resumed."""

    cause: str
    remedy: str


class Applied(_Event, frozen=True):
    paths: tuple[str, ...]


class Publishing(_Event, frozen=True):
    branch: str


class Prepared(_Event, frozen=True):
    """The fix as it stands on the tip of the remote branch, or why it cannot stand there."""

    tip: str
    tree: str = ""  # in the user's repository
    ending: Finished | None = None  # with the proof on that tip
    refusal: str = ""


class Published(_Event, frozen=True):
    summary: str
    url: str = ""
    pull_request: str | None = None  # the one that now offers or holds the fix


Event = (
    Started
    | Resumed
    | Building
    | Confined
    | Tested
    | Triaged
    | Blamed
    | Grouped
    | Located
    | Asking
    | Replied
    | Overflowed
    | Unanswered
    | Probed
    | Searching
    | Searched
    | Executed
    | Screened
    | Attempted
    | Finished
    | Halted
    | Applied
    | Publishing
    | Prepared
    | Published
)


class Entry(Struct, frozen=True):
    at: float  # seconds since the epoch
    event: Event
    key: str | None = None  # names a step that a resumed run must not do again
