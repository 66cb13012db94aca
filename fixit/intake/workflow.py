"""Reads what the repository's GitHub Actions workflows run, and in what surroundings."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from msgspec import Struct, field
from msgspec.structs import replace

from fixit.core.command import Command, Service
from fixit.core.text import some
from fixit.core.trees import Tree
from fixit.intake.documents import read_yaml
from fixit.intake.scripts import commands_in, is_literal, is_straight
from fixit.intake.servers import server

_FILE = re.compile(r"\.github/workflows/[^/]+\.ya?ml")
_EXPRESSION = re.compile(r"\$\{\{([^{}]*)\}\}")
_SERVICE_PORT = re.compile(r"job\.services\.[\w-]+\.ports\[['\"]?(\d+)['\"]?\]")
_OTHER_SYSTEM = re.compile(r"(?i)windows|macos")
_EVENTS = {"push", "pull_request", "merge_group", "workflow_call"}


class _Run(Struct, rename="kebab"):
    working_directory: str | None = None


class _Defaults(Struct):
    run: _Run = field(default_factory=_Run)


class _Step(Struct, rename={"condition": "if", "inputs": "with", "folder": "working-directory"}):
    run: str = ""
    uses: str = ""
    condition: str = ""
    folder: str | None = None
    inputs: dict[str, Any] = {}
    env: dict[str, str] | str = {}
    optional: str = field(default="false", name="continue-on-error")


class _Container(Struct):
    image: str = ""
    env: dict[str, str] | str = {}
    ports: list[str] = []


class _Strategy(Struct):
    matrix: dict[str, Any] | str = {}


class _Job(Struct, rename="kebab"):
    runs_on: Any = ""
    env: dict[str, str] | str = {}
    defaults: _Defaults = field(default_factory=_Defaults)
    strategy: _Strategy = field(default_factory=_Strategy)
    container: _Container | str = ""
    services: dict[str, _Container | str] | str = {}
    steps: list[_Step] = []


class _Workflow(Struct):
    jobs: dict[str, _Job]
    on: str | list[str] | dict[str, Any] = "push"
    env: dict[str, str] | str = {}
    defaults: _Defaults = field(default_factory=_Defaults)


@dataclass(frozen=True)
class Step:
    command: Command
    exact: bool  # CI always runs just these words, and fails if they do


@dataclass(frozen=True)
class Job:
    """A job, as the first entry of its matrix that runs on Linux would have it."""

    name: str
    steps: tuple[Step, ...]
    services: tuple[Service, ...]
    other_services: tuple[str, ...]  # those that fixit cannot start
    container: str | None
    versions: Mapping[str, str]  # by runtime, as its set-up action names it
    variants: tuple[str, ...]  # such as "os: ubuntu-latest, macos-latest"
    on_linux: bool


def read_jobs(tree: Tree, workspace: str) -> list[Job]:
    """The jobs that judge a change. `workspace` is where commands will see the tree."""
    jobs = []
    for path in sorted(filter(_FILE.fullmatch, tree.entries)):
        if (workflow := read_yaml(tree, path, _Workflow)) and _judges_changes(workflow):
            file = path.rpartition("/")[2]
            jobs += [
                _job(f"{name} ({file})", job, workflow, workspace)
                for name, job in workflow.jobs.items()
            ]
    return jobs


def _judges_changes(workflow: _Workflow) -> bool:
    events = [workflow.on] if isinstance(workflow.on, str) else workflow.on
    return not _EVENTS.isdisjoint(events)


def _job(name: str, job: _Job, workflow: _Workflow, workspace: str) -> Job:
    axes = _axes(job.strategy.matrix)
    known = {f"matrix.{axis}": min(values, key=names_other_system) for axis, values in axes.items()}
    known["github.workspace"] = workspace
    container = _container(job.container)
    env = _variables({}, known, workflow.env, container.env, job.env)
    known |= {f"env.{variable}": value for variable, value in env.items()}
    folder = job.defaults.run.working_directory or workflow.defaults.run.working_directory or "."
    image = _filled(container.image, known)
    steps = (found for step in job.steps for found in _steps(step, folder, env, known))
    services = list(_services(job, known))
    others = tuple(service for service in services if isinstance(service, str))
    variants = (f"{axis}: {some(values, 6)}" for axis, values in axes.items() if len(values) > 1)
    return Job(
        name=name,
        steps=tuple(_without_mentions(step, others) for step in steps),
        services=tuple(service for service in services if isinstance(service, Service)),
        other_services=others,
        container=image if image and "${{" not in image else None,
        versions=dict(_versions(job, known)),
        variants=tuple(variants),
        on_linux=not names_other_system(_filled(str(job.runs_on), known)),
    )


def names_other_system(text: str) -> bool:
    """One that is not Linux."""
    return bool(_OTHER_SYSTEM.search(text))


def _axes(matrix: dict[str, Any] | str) -> dict[str, list[str]]:
    """The plain values of each axis. An `include` counts only where it is the whole matrix."""
    table = matrix if isinstance(matrix, dict) else {}
    columns = {k: v for k, v in table.items() if k not in ("include", "exclude")}
    pairs = [(k, value) for k, v in columns.items() if isinstance(v, list) for value in v]
    if not columns and isinstance(rows := table.get("include"), list):
        pairs = [pair for row in rows if isinstance(row, dict) for pair in row.items()]
    axes: dict[str, dict[str, None]] = {}
    for axis, value in pairs:
        if isinstance(value, str):
            axes.setdefault(axis, {})[value] = None
    return {axis: list(values) for axis, values in axes.items()}


def _filled(text: str, known: Mapping[str, str]) -> str:
    """Expressions that name a known value are replaced. All others stay as they are."""

    def value(match: re.Match[str]) -> str:
        port = _SERVICE_PORT.fullmatch(name := match[1].strip())
        return port[1] if port else known.get(name, match[0])

    return _EXPRESSION.sub(value, text)


def _variables(
    env: Mapping[str, str], known: Mapping[str, str], *tables: dict[str, str] | str
) -> dict[str, str]:
    pairs = (pair for table in tables if isinstance(table, dict) for pair in table.items())
    return {**env, **{name: _filled(value, known) for name, value in pairs}}


def _container(written: _Container | str) -> _Container:
    return _Container(written) if isinstance(written, str) else written


def _steps(
    step: _Step, folder: str, env: Mapping[str, str], known: Mapping[str, str]
) -> Iterator[Step]:
    is_elsewhere = names_other_system(step.condition) and "!" not in step.condition
    if step.optional == "true" or is_elsewhere:
        return
    script, folder = _filled(step.run, known), _filled(step.folder or folder, known)
    folder = folder.replace(known["github.workspace"], ".", 1)
    for command in commands_in(script, folder, _variables(env, known, step.env)):
        yield Step(command, is_straight(script) and is_literal(command))


def _services(job: _Job, known: Mapping[str, str]) -> Iterator[Service | str]:
    """Each that fixit can start, and the software of each other one, such as `mysql`."""
    for name, written in job.services.items() if isinstance(job.services, dict) else ():
        service = _container(written)
        image, env = _filled(service.image, known), _variables({}, known, service.env)
        # A job in a container reaches a service's own port, and any other job the published one.
        ports = [] if job.container else [_filled(port, known) for port in service.ports]
        software = re.split("[:@]", image.rpartition("/")[2])[0]
        yield server(name, image, env, ports) or software or name


def _without_mentions(step: Step, software: Sequence[str]) -> Step:
    """With no variable that points at a missing server, many suites use a stand-in or skip."""
    env = {
        name: value
        for name, value in step.command.env.items()
        if not any(word in f"{name}={value}".lower() for word in software)
    }
    return Step(replace(step.command, env=env), step.exact)


def _versions(job: _Job, known: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    for step in job.steps:
        for name, value in step.inputs.items() if "setup-" in step.uses else ():
            if name.endswith("-version") and isinstance(value, str):
                yield name.removesuffix("-version"), _filled(value, known).strip()
