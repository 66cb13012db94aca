"""What earlier runs can tell a new one. None of it is taken on trust."""

from contextlib import suppress

from fixit.core import events
from fixit.core.errors import UsageError
from fixit.core.outcome import Outcome
from fixit.runs.archive import Archive
from fixit.runs.story import Story

_MOST_RUNS = 10
_MOST_CHECKS = 100


def recollect(archive: Archive) -> events.Recollection:
    flaky, fixes = set(), []
    for run in reversed(archive.runs()[-_MOST_RUNS:]):
        with suppress(UsageError):  # a damaged run must not stop a new one
            story = Story.of(run)
            excuses = (pair for each in story.all(events.Triaged) for pair in each.excuses.items())
            flaky |= {check for check, excuse in excuses if excuse.cause is events.Cause.FLAKY}
            fixes += precedents(f"run {run.id}", story) if story.outcome is Outcome.FIXED else []
    return events.Recollection(tuple(sorted(flaky)), tuple(fixes))


def precedents(origin: str, story: Story) -> list[events.Precedent]:
    """The run's patch, if it has one."""
    if not (end := story.end) or not end.proof:
        return []
    unrepaired = {*end.failing_after, *end.excuses}
    repairs = [check for check in end.failing_before if check not in unrepaired][:_MOST_CHECKS]
    trees, cause = (story.start.tree, end.proof.tree), "\n\n".join(story.causes)
    return [events.Precedent(origin, *trees, tuple(repairs), cause, end.is_doubted)]
