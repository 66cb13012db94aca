"""Gives a test command the surroundings that it has in the project's CI."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from msgspec.structs import replace

from fixit.core.command import Command, Generated, Image
from fixit.intake.compose import is_compose
from fixit.intake.workflow import Job, Step, read_jobs
from fixit.languages.project import Project
from fixit.languages.registry import LANGUAGES
from fixit.languages.toolchain import Role, Toolchain

TOOLCHAINS = [language.toolchain for language in LANGUAGES if language.toolchain]
_NAMES_TESTS = re.compile(r"^\w*tests?(\.sh)?$|[ /]\w*tests?\b(?!\.ya?ml)")
_NAMES_A_CHECK = re.compile(r"\w*(test|lint|check)(:\w+)?")


@dataclass(frozen=True)
class JobTests:
    """A step of a workflow that runs tests."""

    project: Project
    toolchain: Toolchain
    step: Step
    job: Job
    others: tuple[Job, ...]

    @property
    def image(self) -> Generated:
        setup = tuple(
            step.command.argv for step in self.job.steps if "install" in step.command.argv
        )
        return Generated(self.job.container, dict(self.job.versions), setup)

    def runnable(self, step: Step, image: Image | None) -> Command | None:
        """The step as a sandbox could run it, with this image or with none."""
        command = replace(step.command, image=image)
        exists = command.directory == "." or any(
            path.startswith(f"{command.directory}/") for path in self.project.tree.entries
        )
        own = next((each for each in TOOLCHAINS if each.role(command)), self.toolchain)
        # An image holds the toolchain of the tests, and no other.
        toolchain = self.toolchain if image else own
        return toolchain.offline(self.project, command) if step.exact and exists else None

    def surrounding(self, command: Command) -> Command:
        """The command with the job's variables, services and checks."""
        # What satisfies a linter may still break the tests.
        is_check = any(toolchain.role(command) is Role.CHECK for toolchain in TOOLCHAINS)
        wanted = {Role.CHECK, Role.TESTS} if is_check else {Role.CHECK}
        steps = [s for s in self.job.steps if _judges(s) and (is_check or s is not self.step)]
        checks = {
            n: check
            for n, step in enumerate(steps)
            if wanted & _roles(step) and (check := self.runnable(step, command.image))
        }
        left = [step for n, step in enumerate(steps) if n not in checks]
        return replace(
            command,
            env=self._variables(command) | command.env,
            services=command.services or self.job.services,
            checks=tuple(check for check in checks.values() if check.argv != command.argv),
            unproved=tuple(dict.fromkeys(self._unproved(command, left))),
        )

    def _variables(self, command: Command) -> dict[str, str]:
        """A variable can hold options, and those may need a plugin that only CI has."""
        env = self.step.command.env

        def starts(variables: dict[str, str]) -> bool:
            return bool(self.toolchain.offline(self.project, replace(command, env=variables)))

        if not env or starts(env) or not starts({}):
            return env
        return {name: value for name, value in env.items() if starts({name: value})}

    def _unproved(self, command: Command, left: list[Step]) -> Iterator[str]:
        # A script may name the command itself, in one of its branches.
        own = replace(self.step.command, argv=command.argv, directory=command.directory)
        steps = (step.command for step in left if step.command != own)
        yield from (f"the step `{step}` of the job {self.job.name}" for step in steps)
        yield from (f"the tests against the service {name}" for name in self.job.other_services)
        if self.job.container and not command.image:
            yield f"the job {self.job.name} in its container, {self.job.container}"
        yield from (f"the job {self.job.name} with each {axis}" for axis in self.job.variants)
        yield from (f"the job {job.name}" for job in self.others)


def tests_in_ci(project: Project, directory: str, given: Command | None) -> list[JobTests]:
    """The steps that test this folder on Linux, the one most like the given command first."""
    jobs = read_jobs(project.tree, str(project.root))
    found = [
        JobTests(project, toolchain, step, job, _others(jobs, job))
        for job in jobs
        for step in job.steps
        for toolchain in TOOLCHAINS
        if job.on_linux and _tests(toolchain, step) and _overlap(step.command.directory, directory)
    ]
    return sorted(found, key=lambda each: _distance(each, directory, given))


def _tests(toolchain: Toolchain, step: Step) -> bool:
    if is_compose(step.command):
        return _judges(step) and any(map(_NAMES_TESTS.search, step.command.argv))
    return toolchain.role(step.command) is Role.TESTS


def _roles(step: Step) -> set[Role | None]:
    return {toolchain.role(step.command) for toolchain in TOOLCHAINS}


def _judges(step: Step) -> bool:
    """Whether it seems to pass judgement on the code, in whatever language."""
    argv = step.command.argv
    in_compose = is_compose(step.command) and "install" not in argv
    by_name = argv[0] not in ("echo", "test") and any(map(_NAMES_A_CHECK.fullmatch, argv[:3]))
    return any(_roles(step)) or in_compose or by_name


def _others(jobs: list[Job], own: Job) -> tuple[Job, ...]:
    """A job that only labels or publishes is nothing to prove."""

    def matters(job: Job) -> bool:
        name = job.name.lower()
        named = any(word in name for word in ("test", "lint", "check", "ci."))
        return (named and "release" not in name) or any(_judges(s) for s in job.steps)

    return tuple(job for job in jobs if job is not own and matters(job))


def _overlap(one: str, other: str) -> bool:
    first, second = PurePosixPath(one), PurePosixPath(other)
    return first.is_relative_to(second) or second.is_relative_to(first)


def _distance(found: JobTests, directory: str, given: Command | None) -> tuple[int, ...]:
    command = found.step.command
    shared = len({*command.words} & {*given.words}) if given else 0
    named = "test" in found.job.name or "ci." in found.job.name
    return command.directory != directory, -shared, not found.job.services, not named
