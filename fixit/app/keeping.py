"""`apply` and `clean`: the two commands that change what a user has."""

from collections.abc import Sequence
from dataclasses import dataclass

from fixit.app.project import open_repository
from fixit.core.errors import Conflict, UsageError
from fixit.core.events import Applied
from fixit.core.redaction import Redactor
from fixit.core.text import some
from fixit.runs.archive import Run
from fixit.runs.journal import open_journal
from fixit.runs.story import Story
from fixit.workspace import merge
from fixit.workspace.location import Location
from fixit.workspace.store import changes_between


@dataclass(frozen=True)
class Application:
    run: Run
    written: list[str]
    drifted: list[str]  # files that differ from the tree that was proved


def apply(location: Location, name: str | None) -> Application:
    with open_repository(location) as repository:
        run, store = repository.archive.find(name), repository.store
        story = Story.of(run)
        if not (story.end and story.end.proof):
            raise _no_patch(run, story, repository.archive.runs())
        base, proved = store.tree(story.start.tree), store.tree(story.end.proof.tree)
        plan = merge.plan(location.root, changes_between(base, proved))
        if plan.conflicts:
            raise Conflict(
                f"The patch conflicts with changes made to {some(plan.conflicts)} since the run"
                " began. Nothing was changed.",
                f"Run fixit again, or merge {run.patch} by hand.",
            )
        now = repository.snapshot(story.start.left_out).changed(plan.pending)
        merge.write(location.root, plan.pending)
        written = [change.path for change in plan.pending]
        with open_journal(run.journal, Redactor(), lambda _: None) as journal:
            journal.record(Applied(tuple(written)))
        drifted = sorted({path for path, _ in now.entries.items() ^ proved.entries.items()})
        return Application(run, written, drifted)


def _no_patch(run: Run, story: Story, runs: Sequence[Run]) -> UsageError:
    state = f"ended {story.outcome}" if story.end or story.halt else "has not finished"
    remedy = "See `fixit runs`." if story.end else f"Carry on with `fixit resume {run.id}`."
    with_patch = (other for other in reversed(runs) if other.patch.exists())
    if other := next(with_patch, None):
        remedy = f"{remedy} The newest patch is that of `fixit apply {other.id}`."
    return UsageError(f"Run {run.id} {state}, so it has no patch.", remedy)


def clean(location: Location, name: str | None, everything: bool) -> tuple[list[Run], list[Run]]:
    """The runs deleted, and the runs kept. Unfinished ones stay unless they are asked for."""
    with open_repository(location) as repository:
        archive = repository.archive
        runs = [archive.find(name)] if name else archive.runs()
        doomed = [run for run in runs if name or everything or Story.of(run).end]
        for run in doomed:
            archive.delete(run)
        archive.delete_if_empty()
        return doomed, archive.runs()
