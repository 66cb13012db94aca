"""Opens the project under repair: its snapshot, its test command and the means to run it."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from fixit.app.images import obtain_image
from fixit.core.command import Command
from fixit.core.errors import UsageError
from fixit.core.settings import Settings
from fixit.core.trees import Tree
from fixit.languages.project import Project
from fixit.languages.registry import LANGUAGES
from fixit.languages.running.harness import Ecosystem
from fixit.runs.archive import Archive
from fixit.runs.journal import Listener
from fixit.sandbox.backends import sweep
from fixit.sandbox.base import MIB, Limits, Spec
from fixit.sandbox.relay import is_open
from fixit.workspace.checkout import Checkout, open_checkout
from fixit.workspace.location import Location
from fixit.workspace.store import Store, open_store

_ECOSYSTEMS: list[Ecosystem] = [each.ecosystem for each in LANGUAGES if each.ecosystem]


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
                sweep(archive.scratch)
            yield Repository(location, archive, checkout, store)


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
        borrowed=tuple(map(Path, settings.mounts)),
        ports=settings.ports,
        passed={name: os.environ[name] for name in settings.pass_env if name in os.environ},
        network=settings.network,
        limits=Limits(cpus=settings.cpus, memory=settings.memory_mb * MIB),
    )


def sandbox_for(
    repository: Repository,
    project: Project,
    command: Command,
    settings: Settings,
    listener: Listener = lambda _: None,
) -> Spec:
    """What the user has granted, and what the command has in CI. It may build an image."""
    if settings.network and settings.sandbox != "none":
        _protect_own_servers(command, settings)
    return replace(
        granted(repository, settings),
        env=command.env,
        services=() if settings.network else command.services,
        image=obtain_image(project, command, settings, listener),
    )


def _protect_own_servers(command: Command, settings: Settings) -> None:
    """Suites wipe the database that they are given, and CI's variables point at localhost."""
    for service in command.services:
        if service.port not in settings.ports and is_open(service.port):
            raise UsageError(
                f"With the network granted, the tests would take your own server on port"
                f" {service.port} for their throwaway `{service.host}`, and may wipe it.",
                f"Drop --network, stop that server, or accept this with --port {service.port}.",
            )
