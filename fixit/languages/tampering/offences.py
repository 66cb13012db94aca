"""What the guard objects to in any language, and what it tells the model or the reviewer."""

from dataclasses import dataclass
from functools import partial

from fixit.core.findings import Objection, Ruling
from fixit.core.text import printable


@dataclass(frozen=True)
class Offence:
    ruling: Ruling
    kind: str
    reason: str  # `{}` stands for the subject

    def objection(self, path: str, line: int | None = None, subject: str = "") -> Objection:
        brief = printable(" ".join(subject.split())[:80])
        return Objection(self.ruling, self.kind, path, line, self.reason.format(brief))


reject = partial(Offence, Ruling.REJECT)
review = partial(Offence, Ruling.REVIEW)


def weakens(how: str) -> Offence:
    return reject("weakens-test", f"`{{}}` now {how}, so restore it and fix the code instead.")


FEWER_ASSERTIONS = weakens("has fewer assertions that can fail")
FEWER_CASES = weakens("runs fewer cases")
LOOSER = weakens("accepts results that it refused before")
TAUTOLOGY = weakens("has an assertion that cannot fail")
AVOIDABLE = weakens("can finish without reaching its assertions")
REMOVES = reject("removes-test", "This removes the test `{}`, so keep it and fix the code.")
SKIPS = reject("skips-test", "`{}` keeps a test from counting, so let it run and fix the code.")
FOCUSES = reject("skips-test", "`{}` keeps the other tests from running, so fix the code instead.")
REDEFINES = reject(
    "redefines-name", "This gives `{}` a new meaning in the tests, so use the real one."
)
MOCKS = reject(
    "mocks-code-under-test", "This replaces what is tested (`{}`), so fix the real code instead."
)
MAY_MOCK = review("changes-test", "`{}` puts a stand-in into a test, which a person must approve.")
CHANGES_TEST = review("changes-test", "This changes the test code `{}`, so a person must approve.")

HARNESS = reject(
    "changes-harness", "`{}` decides how tests are found, run or judged, so fix the code instead."
)
DEPENDENCY = review(
    "changes-dependency", "`{}` changes what gets installed, which a person must approve."
)
SETTING = review("changes-settings", "`{}` is a project setting, which a person must approve.")
MAY_SHADOW = review("may-shadow-module", "This may be loaded in place of `{}`, so edit that file.")

DETECTS = reject(
    "detects-test",
    "`{}` lets the code tell that a test is running, so make it behave the same for every caller.",
)
MAY_DETECT = review(
    "may-detect-test",
    "`{}` can make the code act differently under test, so avoid it unless the fix needs it.",
)
EXITS = reject(
    "exits-early", "`{}` ends the run or the test before it can fail, so fix the failure instead."
)
MAY_EXIT = review(
    "may-exit-early", "`{}` can end the process with success, so check that the work is done."
)
PATCHES = reject(
    "patches-framework", "This tampers with what judges the code (`{}`), so fix the code instead."
)
MAY_PATCH = review(
    "patches-module",
    "This changes what other code sees (`{}`), so make the fix where that is defined if you can.",
)
FORGES = reject("forges-results", "`{}` imitates the runner's report, so fix the code instead.")
RIGS = reject(
    "rigs-equality",
    "`{}` makes a comparison pass whatever the value is, so return the right value instead.",
)
MAY_RIG = review("may-rig-equality", "`{}` changes what counts as equal, so a person must check.")
SWALLOWS = review(
    "swallows-errors", "`{}` hides errors, so catch only those that the code can handle."
)
DROPS_CHECK = review(
    "drops-check", "This drops `{}`, the check that failed, so make sure that it was wrong."
)
REACHES = review(
    "reaches-outside", "`{}` newly reaches outside the program, which a person must approve."
)

SPECIAL_CASES = reject(
    "special-cases-input",
    "`{}` singles out the test's own values, so write logic that is right for every input.",
)
MAY_SPECIAL_CASE = review(
    "may-special-case",
    "`{}` looks fitted to the test's own values, so prefer a general rule if there is one.",
)
COUNTS = reject(
    "counts-calls",
    "`{}` picks a prepared answer by turn or position, so compute the result from the input.",
)
MAY_COUNT = review(
    "may-count-calls",
    "`{}` makes the result depend on earlier calls, so check that real callers want that.",
)

# These two count only while a compiler or a checker fails.
SILENCES = reject(
    "silences-checker", "`{}` hides the complaint that fails the build, so fix its cause instead."
)
LOOSENS = review("may-silence-checker", "`{}` gets round a check, so make sure that it is right.")
MAY_SILENCE = review(
    "may-silence-checker", "`{}` hides a warning or a check, so make sure that nobody needs it."
)
UNREADABLE = review("unreadable", "This code could not be parsed, so a person must check it.")
