"""`doctor`: tries each thing that a run needs."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from fixit.app.project import choose_command, granted, open_repository, runner_for
from fixit.core.errors import FixitError
from fixit.core.settings import load_settings
from fixit.models.providers import connect, resolve
from fixit.sandbox.backends import choose, open_sandbox
from fixit.workspace.location import Location

_SECONDS = 30


@dataclass(frozen=True)
class Finding:
    subject: str
    detail: str
    remedy: str | None = None  # None when all is well


def examine(location: Location) -> Iterator[Finding]:
    settings = load_settings(location.root, location.directory, {}, os.environ)
    with open_repository(location) as repository:
        project = repository.project(repository.snapshot())
        spec = granted(repository, settings)

        def tests() -> str:
            command = choose_command(project, location.directory, (), settings, None)
            runner = runner_for(project, command, settings)
            lent = runner.loan.added_to(spec)
            with open_sandbox(choose(settings.sandbox, lent), lent) as sandbox:
                done = runner.probe(sandbox, project.tree, "", _SECONDS)
            if done.exit_status:
                cause = (
                    f"The project's toolchain does not start in the sandbox: {done.output.strip()}"
                )
                raise FixitError(cause, "Show it the missing path with `mounts`, or use `image`.")
            return str(command)

        yield _try("sandbox", lambda: choose(settings.sandbox, spec))
        yield _try("tests", tests)

    def model() -> str:
        if not (spec := resolve(settings.model, settings.base_url, os.environ)):
            raise FixitError("No model is set.", "Set ANTHROPIC_API_KEY or OPENAI_API_KEY.")
        return f"{connect(spec, settings.base_url, os.environ).name} (not called)"

    yield _try("model", model)


def _try(subject: str, check: Callable[[], str]) -> Finding:
    try:
        return Finding(subject, check())
    except FixitError as error:
        return Finding(subject, error.cause, error.remedy)
