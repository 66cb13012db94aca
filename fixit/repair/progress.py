"""Compares two reports. Progress is judged on sets of checks, never on counts."""

from collections import Counter
from collections.abc import Iterable

from msgspec.structs import replace

from fixit.core.checks import HOOK_FAILED, CheckId, Failure, Report, Status, family
from fixit.repair.explain import COMMAND
from fixit.repair.other_checks import is_step
from fixit.symbols.index import is_test


def is_resolved(failure: Failure, after: Report) -> bool:
    """A test has to pass: one that vanished or was skipped is not fixed."""
    if failure.name in after.results or failure.hides is None:
        return after.results.get(failure.name) is Status.PASSED
    if failure.hides == "" and after.exit_status == 0:
        return True
    hidden = [
        status
        for check, status in after.results.items()
        if check.startswith(failure.hides) and check != COMMAND and not is_step(check)
    ]
    if failure.hides.endswith("["):
        return Status.PASSED in hidden and Status.FAILED not in hidden
    if not hidden and _is_source(failure):
        return after.complete and COMMAND not in after.failures
    # An error that hid tests is gone once they run, whatever they then show.
    return any(status is not Status.SKIPPED for status in hidden)


def is_proved(failure: Failure, after: Report) -> bool:
    """Resolved; and if it hid tests, one of those has passed."""
    if failure.hides is None or is_finding(failure) or not after.test_files:
        return is_resolved(failure, after)
    scope = "" if _is_source(failure) else failure.hides
    passes = (check.startswith(scope) and not is_step(check) for check in after.passed)
    return is_resolved(failure, after) and any(passes)


def _is_source(unloadable: Failure) -> bool:
    """Runners also load modules that hold no tests, in search of some."""
    holds_tests = "test" in unloadable.name.lower() or is_test(unloadable.name)
    return bool(unloadable.hides) and not holds_tests


def under_any_id(failure: Failure) -> Failure:
    """Changing what a case expects changes its id. Then all the test's cases have to pass."""
    is_case = failure.hides is None and "[" in failure.name
    return replace(failure, hides=f"{family(failure.name)}[") if is_case else failure


def resolved(failures: Iterable[Failure], after: Report) -> list[Failure]:
    return [failure for failure in failures if is_resolved(failure, after)]


def gets_further(before: Failure, after: Failure | None) -> bool:
    """Whether a check that still fails has at least passed the place where it stopped."""
    if after is None:
        return False
    if is_step(before.name):
        return after.message.count("\n") < before.message.count("\n")
    if before.hides is not None:
        return bool(before.error_type) and before.message != after.message
    if after.parts != before.parts:
        return after.parts < before.parts
    if before.line is None or after.line is None:
        return False
    crash_became_wrong_answer = _is_crash(before) and not _is_crash(after)
    return after.line > before.line or (after.line == before.line and crash_became_wrong_answer)


def _is_crash(failure: Failure) -> bool:
    return "assert" not in (failure.error_type or "assert").lower()


def regressions(before: Report, after: Report) -> list[CheckId]:
    """Checks that were not red and now are, and passing ones that vanished or were skipped."""
    gone = before.passed - after.passed - after.failed
    renamed = _families_still_whole(gone, after.passed - before.results.keys())
    red = [check for check, failure in after.failures.items() if _is_new(failure, before)]
    return [*red, *sorted(c for c in gone if c in after.results or family(c) not in renamed)]


def _is_new(failure: Failure, before: Report) -> bool:
    if failure.name in before.results:
        return before.results[failure.name] is not Status.FAILED
    if is_finding(failure):  # one lint finding traded for another is no gain
        return any(map(is_finding, before.failures.values()))
    # Anything else did not run before, which a red run explains, unless it hides tests that did.
    return bool(failure.hides) and any(c.startswith(failure.hides or "") for c in before.passed)


def is_finding(failure: Failure) -> bool:
    return (
        failure.hides == ""
        and failure.name != COMMAND
        and bool(failure.line or failure.name.startswith(f"{failure.file}::"))
        and not failure.frames
    )


def is_static(failure: Failure) -> bool:
    """A checker says the same of the same code, so neither reruns nor older trees tell more."""
    return is_finding(failure) or is_step(failure.name) or failure.error_type == HOOK_FAILED


def _families_still_whole(gone: set[CheckId], new: set[CheckId]) -> set[str]:
    """A parameter's id may hold a time or an address, and so differ in every run."""
    lost = Counter(family(check) for check in gone if "[" in check)
    gained = Counter(family(check) for check in new if "[" in check)
    return {test for test, count in lost.items() if gained[test] >= count}
