"""The GitHub Action's work: repair in the job that went red, and publish there or in another."""

import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from fixit.app import running
from fixit.app.project import Repository, open_repository
from fixit.core.checks import Category
from fixit.core.errors import FixitError
from fixit.core.events import Started
from fixit.intake.log import ParsedLog
from fixit.runs.archive import Run
from fixit.runs.story import Story
from fixit.workspace.commands import split
from fixit.workspace.location import Location
from fixit.workspace.transplant import patched


def repair(job: running.Job, artifacts: Path) -> tuple[Run, FixitError | None]:
    """The run, and what will keep it from being published. It diagnoses all the same."""
    with open_repository(job.location) as repository:
        # Whatever the job left untracked is no part of the commit, and differs in each attempt.
        listed = repository.checkout.git("ls-files", "-zo", "--directory", "--exclude-standard")
        red = job.log or ParsedLog(Category.TEST)  # with no log, it is still known to be red
        job = replace(job, log=red, left_out=tuple(split(listed)))
        obstacle = _obstacle(job.location, running.describe_start(repository, job))
        job = replace(job, flags={**job.flags, "pr": obstacle is None})
        earlier = _earlier_attempt(repository, running.describe_start(repository, job), artifacts)
    return running.resume(job, earlier.id) if earlier else running.run(job), obstacle


def adopt_finished(location: Location, artifacts: Path) -> list[Run]:
    """The runs that other jobs made of this commit."""
    with open_repository(location) as repository:
        head, found = repository.checkout.head(), _downloaded(artifacts)
        return [_adopt(repository, run) for run, s in found if s.end and s.start.commit == head]


def _obstacle(location: Location, start: Started) -> FixitError | None:
    try:
        running.require_remote(location, start)
    except FixitError as error:
        return error
    return None


def _earlier_attempt(repository: Repository, start: Started, artifacts: Path) -> Run | None:
    """Any job can upload an artifact, so one is used only if it would do just what we would."""
    for run, story in _downloaded(artifacts):
        old, end = story.start, story.end
        own = {"left_out": start.left_out, "earlier": start.earlier}
        is_same = structs.replace(old, settings=story.settings, **own) == start
        if is_same and (not end or end.proof):
            if end:  # an artifact holds no trees
                patched(repository.store, repository.store.tree(old.tree), run.patch.read_bytes())
            return _adopt(repository, run)
    return None


def _downloaded(artifacts: Path) -> Iterator[tuple[Run, Story]]:
    """Newest first."""
    found = map(Run, sorted(artifacts.glob("[0-9]*"), reverse=True))
    return ((run, Story.of(run)) for run in found if run.has_started())


def _adopt(repository: Repository, run: Run) -> Run:
    own = Run(repository.location.state / "runs" / run.id)
    shutil.copytree(run.folder, own.folder, dirs_exist_ok=True)
    return own
