"""`doctor`: tries each thing that a run needs."""

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from fixit.app.commands import choose_command
from fixit.app.languages import runner_for
from fixit.app.project import (
    Repository,
    granted,
    open_repository,
    sandbox_for,
)
from fixit.core.conversation import Model, Prompt, Request
from fixit.core.errors import FixitError
from fixit.core.settings import Settings, load_settings
from fixit.github.access import find_access
from fixit.github.api import open_api
from fixit.languages.project import Project
from fixit.languages.running.orders import FIRST_SEED, Orders, Selection
from fixit.models.providers import connect_all, resolve
from fixit.repair.explain import explained
from fixit.sandbox.backends import choose, open_working
from fixit.workspace.location import Location
from fixit.workspace.origin import origin_url

_SECONDS = 30
_NO_TESTS = Orders(_SECONDS, _SECONDS, FIRST_SEED, Selection(("(no test)",)))


@dataclass(frozen=True)
class Finding:
    subject: str
    detail: str
    remedy: str | None = None  # None when all is well
    is_optional: bool = False  # a run can do without it


def examine(location: Location, flags: Mapping[str, object]) -> Iterator[Finding]:
    settings = load_settings(location.root, location.directory, flags, os.environ)
    with open_repository(location) as repository:
        project = repository.project(repository.snapshot())
        yield from _examine_tests(repository, project, settings)

    def model() -> str:
        if not (spec := resolve(settings.model, settings.base_url, os.environ)):
            raise FixitError(
                "No model is set.", "Set ANTHROPIC_API_KEY or OPENAI_API_KEY, or pass --model."
            )
        return ", ".join(map(_greet, connect_all(spec, settings.base_url, os.environ)))

    is_wanted = settings.model not in (None, "none") or resolve(settings.model, None, os.environ)
    yield _try("model", model, is_optional=not is_wanted)
    yield _try("GitHub", lambda: _reach_github(location), is_optional=not settings.pr)


def _examine_tests(repository: Repository, project: Project, settings: Settings) -> list[Finding]:
    found: list[Finding] = []

    def tests() -> str:
        command = choose_command(project, repository.location.directory, (), settings, None)
        runner = runner_for(project, command)
        spec = runner.loan.added_to(sandbox_for(repository, project, command, settings))
        with open_working(settings.sandbox, spec) as sandbox:
            found.append(Finding("sandbox", sandbox.kind + (", in an image" if spec.image else "")))
            done = runner.probe(sandbox, project.tree, "", _SECONDS)
            report, _ = runner.run(sandbox, project.tree, _NO_TESTS)
            report = explained(report, sandbox.root, runner.command.directory)
        for name in filter(None, map(runner.missing_dependency, report.failures.values())):
            raise FixitError(
                f"`{command}` needs {name}.", "Install it in the project's environment."
            )
        if done.exit_status:
            cause = f"The project's toolchain does not start in the sandbox: {done.output.strip()}"
            raise FixitError(cause, "Show it the missing path with `mounts`, or use `image`.")
        servers = ", ".join(f"{service.host}:{service.port}" for service in spec.services)
        return f"{command} (with {servers})" if servers else str(command)

    tested = _try("tests", tests)
    bare = found or [
        _try("sandbox", lambda: choose(settings.sandbox, granted(repository, settings)))
    ]
    return [*bare, tested]


def _greet(model: Model) -> str:
    reply = model.complete(Request("Answer in one word.", [Prompt("Ready?")], (), 256), _SECONDS)
    return f"{model.name} answered ({reply.usage.input_tokens + reply.usage.output_tokens} tokens)"


def _reach_github(location: Location) -> str:
    access = find_access(origin_url(location), os.environ)
    with open_api(access) as api:
        api.get("pulls", list[object], per_page=1)
    return f"the token can read the pull requests of {access.repository}"


def _try(subject: str, check: Callable[[], str], is_optional: bool = False) -> Finding:
    try:
        return Finding(subject, check())
    except FixitError as error:
        return Finding(subject, error.cause, error.remedy, is_optional)
