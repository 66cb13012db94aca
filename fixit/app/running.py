"""`run`, `resume` and `diagnose`."""

import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from fixit.app import drift
from fixit.app.commands import choose_command, with_secrets
from fixit.app.languages import runner_for
from fixit.app.project import Repository, open_repository, sandbox_for
from fixit.app.proposing import choose_proposers, model_of
from fixit.core import events
from fixit.core.checks import Category, Failure
from fixit.core.errors import Conflict, FixitError, UsageError, explain_os_error
from fixit.core.findings import Evidence
from fixit.core.outcome import Outcome
from fixit.core.redaction import PLACEHOLDER, Redactor
from fixit.core.settings import Settings, load_settings, overridden
from fixit.delivery.files import write_patch, write_report
from fixit.intake.log import ParsedLog
from fixit.models.providers import resolve
from fixit.repair.bench import Bench
from fixit.repair.case import Case
from fixit.repair.inherited import already_red
from fixit.runs.archive import Run
from fixit.runs.journal import Journal, Listener, open_journal
from fixit.runs.recollection import recollect
from fixit.runs.story import Story
from fixit.symbols.index import SymbolIndex
from fixit.workspace.location import Location
from fixit.workspace.transplant import checked_out

_NO_MODEL = "Set ANTHROPIC_API_KEY or OPENAI_API_KEY, or pass --model, and run again for a patch."


@dataclass(frozen=True)
class Job:
    location: Location
    flags: Mapping[str, object]
    listener: Listener
    redact: Redactor
    words: Sequence[str] = ()  # the test command
    log: ParsedLog | None = None
    log_url: str = ""
    left_out: tuple[str, ...] = ()  # untracked paths that are not the project's, such as the log
    route: events.Route = field(default_factory=events.Route)


def run(job: Job) -> Run:
    with open_repository(job.location) as repository:
        start = describe_start(repository, job)
        if start.settings.pr:
            require_remote(job.location, start)
        new = repository.archive.new_run()
        try:
            with open_journal(new.journal, job.redact, job.listener) as journal:
                journal.record(start)
                _carry_out(repository, new, start, journal, job.redact)
        except UsageError:  # resuming could not help, so the run is not kept
            if not Story.of(new).all(events.Replied):
                repository.archive.delete(new)
            raise
    return new


def resume(job: Job, name: str | None, hint: str = "") -> Run:
    with open_repository(job.location) as repository:
        newest_first = reversed([] if name or hint else repository.archive.runs())
        unfinished = (each for each in newest_first if not Story.of(each).end)
        chosen = next(unfinished, None) or repository.archive.find(name)
        story = Story.of(chosen)
        if story.end and not hint:  # killed at the very end, perhaps before its report was written
            write_report(chosen, story)
            return chosen
        settings = _with_model(overridden(story.settings, flags=job.flags, environ=os.environ))
        if hint:
            _require_use_for_hint(chosen, story, settings)
        if PLACEHOLDER.search(settings.base_url or ""):
            cause = "The run's base URL held a secret, which was not stored."
            raise UsageError(cause, "Pass --base-url again.")
        with open_journal(chosen.journal, job.redact, job.listener) as journal:
            journal.record(events.Resumed(settings, hint))
            _carry_out(
                repository, chosen, replace(story.start, settings=settings), journal, job.redact
            )
    return chosen


def _require_use_for_hint(run: Run, story: Story, settings: Settings) -> None:
    is_delivered = story.last(events.Applied) or story.last(events.Publishing)
    if story.end and (story.outcome not in (Outcome.UNFIXED, Outcome.PARTIAL) or is_delivered):
        state = "has been applied or published" if is_delivered else f"ended {story.outcome}"
        raise UsageError(f"Run {run.id} {state}, so a hint cannot steer it.", "Start a new run.")
    if not model_of(settings):
        raise UsageError("Only a model can take a hint.", "Set a key, or pass --model.")


def diagnose(job: Job) -> tuple[list[Failure], Evidence]:
    """It costs nothing but time, so nothing is kept."""
    with open_repository(job.location) as repository, tempfile.TemporaryDirectory() as scratch:
        start = describe_start(repository, job)
        with open_journal(Path(scratch, "journal"), job.redact, job.listener) as journal:
            journal.record(start)
            index = SymbolIndex(repository.archive.symbols)
            with open_case(repository, start, journal, job.redact, index) as case:
                return case.diagnose()


def describe_start(repository: Repository, job: Job) -> events.Started:
    root, directory = job.location.root, job.location.directory
    settings = _with_model(load_settings(root, directory, job.flags, os.environ))
    commit, branch = repository.checkout.head(), repository.checkout.branch()
    tree = repository.snapshot(job.left_out)
    command = choose_command(repository.project(tree), directory, job.words, settings, job.log)
    log = None
    if job.log:
        names = tuple(failure.name for failure in job.log.failures)
        borrows = not (settings.image or command.image)
        unlike = drift.differences(job.log, repository.project(tree), command) if borrows else ()
        log = events.Log(
            job.log.category,
            names,
            job.log.cause,
            job.log_url,
            tuple(unlike),
            job.log.seconds,
            job.log.skipped,
        )
    return events.Started(
        events.FORMAT_VERSION,
        settings,
        command,
        commit,
        branch,
        tree.id,
        log,
        job.left_out,
        job.route,
        recollect(repository.archive),
    )


def require_remote(location: Location, start: events.Started) -> None:
    """Nothing is spent on a fix that could not be published."""
    from fixit.app.remote import open_remote

    with open_remote(location, start):
        pass


def _with_model(settings: Settings) -> Settings:
    model = resolve(settings.model, settings.base_url, os.environ)
    return replace(settings, model=model or settings.model)


def _carry_out(
    repository: Repository, run: Run, start: events.Started, journal: Journal, redact: Redactor
) -> None:
    try:
        ending = _repair(repository, start, journal, redact)
        if ending.proof:
            write_patch(run, repository.store, start.tree, ending.proof.tree, redact)
        journal.record(ending)
    except UsageError:
        raise
    except (FixitError, OSError) as raised:
        error = explain_os_error(raised) if isinstance(raised, OSError) else raised
        journal.record(events.Halted(error.cause, error.remedy))
    write_report(run, Story(journal.entries))


def _repair(
    repository: Repository, start: events.Started, journal: Journal, redact: Redactor
) -> events.Finished:
    if start.log and start.log.category is Category.INFRASTRUCTURE:
        summary = f"The failure is the CI service's own: {start.log.cause or 'no test failed'}"
        return events.Finished(Outcome.NOT_REPRODUCED, summary, remedy="Run the CI job again.")
    index = SymbolIndex(repository.archive.symbols)
    proposers = choose_proposers(start, index, journal, redact)
    with open_case(repository, start, journal, redact, index) as case:
        if start.settings.pr and (inherited := _inherited(repository, case)):
            return inherited
        ending = case.repair(proposers)
    lacks_model = ending.outcome is Outcome.UNFIXED and not model_of(start.settings)
    remedy = _NO_MODEL if "model" in start.settings.proposers else "Add model to --proposers."
    return replace(ending, remedy=remedy) if lacks_model else ending


def _inherited(repository: Repository, case: Case) -> events.Finished | None:
    """What is red on the trunk is fixed there, and not in every pull request."""
    from fixit.app.remote import find_trunk

    start, (failures, _) = case.start, case.diagnose()
    if not (trunk := failures and find_trunk(repository.location, start)):
        return None
    with suppress(Conflict):
        tree = checked_out(repository.checkout, trunk.tip, case.project.tree, start.commit)
        return already_red(case.bench, failures, trunk.name, tree)
    return None


@contextmanager
def open_case(
    repository: Repository,
    start: events.Started,
    journal: Journal,
    redact: Redactor,
    index: SymbolIndex,
) -> Iterator[Case]:
    settings = start.settings
    project = repository.project(repository.store.tree(start.tree))
    start = replace(start, command=with_secrets(start.command, project, redact))
    runner = runner_for(project, start.command)
    spec = sandbox_for(repository, project, start.command, settings, journal.announce)
    with Bench(runner, spec, start, journal) as bench:
        yield Case(start, project, repository.checkout, bench, index, journal, redact)
