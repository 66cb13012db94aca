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
            if (end := story.end) and end.proof and end.outcome is Outcome.FIXED:
                trees = story.start.tree, end.proof.tree
                repairs, cause = end.failing_before[:_MOST_CHECKS], "\n\n".join(story.causes)
                fixes.append(events.Precedent(run.id, *trees, repairs, cause))
    return events.Recollection(tuple(sorted(flaky)), tuple(fixes))
