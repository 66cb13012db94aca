"""Opens the project under repair: its snapshot, its test command and the means to run it."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from fixit.core.command import Command
from fixit.core.errors import UsageError
from fixit.core.settings import Settings
from fixit.core.trees import Tree
from fixit.intake.log import ParsedLog
from fixit.languages.registry import LANGUAGES
from fixit.languages.runner import Ecosystem, Project, Runner
from fixit.runs.archive import Archive
from fixit.sandbox.backends import sweep
from fixit.sandbox.base import MIB, Limits, Spec
from fixit.workspace.checkout import Checkout, open_checkout
from fixit.workspace.location import Location
from fixit.workspace.store import Store, open_store

_ECOSYSTEMS: list[Ecosystem] = [each.ecosystem for each in LANGUAGES if each.ecosystem]
_INSTALLS = re.compile(r"\b(install|sync|apt(-get)?|curl|wget|docker)\b|\$\{?GITHUB_")


@dataclass(frozen=True)
class Repository:
    """A checkout that this process has to itself."""

    location: Location
    archive: Archive
    checkout: Checkout
    store: Store

    def snapshot(self, without: Sequence[str] = ()) -> Tree:
        litter = [*self._litter, *map(_literal_pattern, without)]
        return self.store.snapshot(self.location.root, self.checkout.files(litter))

    def project(self, tree: Tree) -> Project:
        return Project(self.location.root, tree, self.checkout.ignored(self._litter), os.environ)

    @cached_property
    def _litter(self) -> list[str]:
        """Many projects do not ignore what their tools leave, not even a whole environment."""
        root, folders = self.location.root, self.checkout.untracked_folders()
        environments = (f for f in folders if any(e.is_environment(root / f) for e in _ECOSYSTEMS))
        patterns = (pattern for ecosystem in _ECOSYSTEMS for pattern in ecosystem.litter)
        return [*patterns, *map(_literal_pattern, environments)]


def _literal_pattern(path: str) -> str:
    return "/" + re.sub(r"([*?\[\\ ])", r"\\\1", path)


@contextmanager
def open_repository(location: Location) -> Iterator[Repository]:
    archive = Archive(location.state)
    with open_checkout(location.root) as checkout:
        checkout.head()
        with archive.locked(), open_store(archive.store, checkout.object_format()) as store:
            if any(archive.scratch.glob("*")):
                sweep(archive.scratch, "fixit")
            yield Repository(location, archive, checkout, store)


def choose_command(
    project: Project,
    directory: str,
    words: Sequence[str],
    settings: Settings,
    log: ParsedLog | None,
) -> Command:
    if words := words or (() if isinstance(settings.command, str) else settings.command or ()):
        return Command.from_words(words, directory)
    if isinstance(settings.command, str):
        return Command.from_line(settings.command, directory)
    if (
        log
        and log.directory
        and any(p.startswith(f"{log.directory}/") for p in project.tree.entries)
    ):
        directory = log.directory
    # A log is untrusted, and a step that also installs things cannot work with no network.
    if log and log.command and settings.sandbox != "none" and not _INSTALLS.search(log.command):
        return Command.from_line(log.command, directory)
    # From inside the source folder, the tests are usually further up.
    for folder in (Path(directory), *Path(directory).parents):
        for ecosystem in _ECOSYSTEMS:
            if command := ecosystem.detect_command(project, str(folder)):
                return command
    raise UsageError(
        f"No test command was given, and no tests were found in {project.root}.",
        "Give the command after `--`, as in `fixit run -- make test`.",
    )


def runner_for(project: Project, command: Command, settings: Settings) -> Runner:
    return _ECOSYSTEMS[0].runner(project, command, borrow=settings.image is None)


def granted(repository: Repository, settings: Settings) -> Spec:
    """What the user allows a sandbox, before the runner's loan is added."""
    for mount in settings.mounts:
        if not Path(mount).exists():
            raise UsageError(
                f"The mount {mount} does not exist.", "Correct the path, or remove it."
            )
    return Spec(
        checkout=repository.location.root,
        scratch=repository.archive.scratch,
        owner="fixit",
        borrowed=tuple(map(Path, settings.mounts)),
        env={name: os.environ[name] for name in settings.pass_env if name in os.environ},
        network=settings.network,
        image=settings.image,
        limits=Limits(memory=settings.memory_mb * MIB),
    )
