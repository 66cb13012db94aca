"""Reads a project's Compose files: its services, with their images, variables and databases."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from msgspec import Struct

from fixit.core.command import Dockerfile, Image, Prebuilt, Service
from fixit.core.errors import UsageError
from fixit.core.trees import Tree, content_of
from fixit.intake.documents import read_yaml
from fixit.intake.servers import server

_NAMES = ("compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml")
_REFERENCE = re.compile(
    r"\$(?:(?P<dollar>\$)|(?P<bare>\w+)|\{(?P<name>\w+)(?::?(?P<sign>[-?+])(?P<word>[^{}]*))?\})"
)


class _Build(Struct):
    context: str = "."
    dockerfile: str = "Dockerfile"
    args: dict[str, str] | list[str] = {}
    target: str | None = None


class Definition(Struct):
    """One service, as it is written."""

    image: str = ""
    build: _Build | str = ""
    command: str | list[str] = ""
    working_dir: str = ""
    environment: dict[str, str] | list[str] | str = {}
    env_file: str | list[str | dict[str, str]] = []
    ports: list[str | dict[str, str]] = []
    volumes: list[str | dict[str, Any]] = []


class _File(Struct):
    services: dict[str, Definition]


@dataclass(frozen=True)
class Project:
    tree: Tree
    folder: str
    services: dict[str, Definition]

    def path(self, *parts: str) -> str:
        return posixpath.normpath(posixpath.join(self.folder, *parts))

    def variables(self, service: Definition) -> dict[str, str]:
        named = [service.env_file] if isinstance(service.env_file, str) else service.env_file
        files = (self.path(f if isinstance(f, str) else f.get("path", "")) for f in named)
        from_files = dict(pair for file in files for pair in _env_file(self.tree, file).items())
        return from_files | self.table(service.environment)

    def table(self, written: dict[str, str] | list[str] | str) -> dict[str, str]:
        """A name with no value asks for the host's, which a repository may not do."""
        return {name: self.filled(value) for name, value in pairs(written).items() if value}

    def filled(self, text: str) -> str:
        """Values come from a committed `.env` or from the default, and never from the host."""
        known = _env_file(self.tree, self.path(".env")) if "$" in text else {}

        def value(match: re.Match[str]) -> str:
            found = known.get(match["bare"] or match["name"], "")
            if match["sign"] == "+":
                return found and match["word"]
            return match["dollar"] or found or (match["word"] if match["sign"] == "-" else "")

        return _REFERENCE.sub(value, text)

    def servers(self, published: bool) -> Iterator[Service]:
        for name, service in self.services.items():
            mappings = service.ports if published else []
            ports = [self.filled(_short_form(port, "published")) for port in mappings]
            words = [service.command] if isinstance(service.command, str) else service.command
            image, command = self.filled(service.image), self.filled(" ".join(words))
            found = server(name, image, self.variables(service), ports, command)
            if found and (ports or not published):
                yield found

    def image(self, service: Definition) -> Image:
        if not (service.build or service.image):
            raise UsageError(
                "The Compose service has no image and no build of its own.",
                "Pass `--image` and the test command. `extends` is not followed.",
            )
        if not service.build:
            return Prebuilt(self.filled(service.image))
        build = _Build(service.build) if isinstance(service.build, str) else service.build
        context, path = self.path(build.context), self.path(build.context, build.dockerfile)
        if path not in self.tree.entries or f"{context}/".startswith(("/", "../")):
            cause = f"The Compose service is built from {path}, which is not in the repository."
            raise UsageError(cause, "Build it yourself, and pass `--image` and the test command.")
        return Dockerfile(context, path, self.table(build.args), build.target)

    def source(self, service: Definition, image: Image) -> tuple[str, str]:
        """The folder of the tree that the service works on, and where a volume may show it."""
        built_from = image.context if isinstance(image, Dockerfile) else self.folder
        for volume in service.volumes:
            source, target, *_ = (*_short_form(volume, "source").split(":"), "")
            if source.startswith(".") and self.path(source) in (".", self.folder, built_from):
                return self.path(source), target.rstrip("/")
        return built_from, ""


def default_files(tree: Tree, directory: str) -> list[str]:
    """Compose takes the nearest file, here or above, and the override file beside it."""
    for folder in (PurePosixPath(directory), *PurePosixPath(directory).parents):
        for path in (folder / name for name in _NAMES):
            if str(path) in tree.entries:
                files = (path, path.with_suffix(f".override{path.suffix}"))
                return [str(file) for file in files if str(file) in tree.entries]
    return []


def read_project(tree: Tree, files: Sequence[str]) -> Project | None:
    merged: dict[str, Definition] = {}
    for path in files:
        if not (path in tree.entries and (file := read_yaml(tree, path, _File))):
            return None
        merged |= {name: _overridden(merged.get(name), new) for name, new in file.services.items()}
    return Project(tree, posixpath.dirname(files[0]) or ".", merged) if files else None


def _overridden(old: Definition | None, new: Definition) -> Definition:
    if old is None:
        return new
    values = {name: getattr(new, name) or getattr(old, name) for name in new.__struct_fields__}
    values["environment"] = pairs(old.environment) | pairs(new.environment)
    return Definition(**values)


def _short_form(written: str | Mapping[str, Any], outer: str) -> str:
    """A port or a volume as `OUTER:TARGET`. Compose also takes a table."""
    return written if isinstance(written, str) else f"{written.get(outer)}:{written.get('target')}"


def pairs(written: dict[str, str] | Sequence[str]) -> dict[str, str]:
    """Compose takes a table, or a list of `NAME=value`."""
    if isinstance(written, dict):
        return written
    return dict(line.partition("=")[::2] for line in written if "=" in line[1:])


def _env_file(tree: Tree, path: str) -> dict[str, str]:
    text = (content_of(tree, path) or b"").decode("utf-8-sig", "replace")
    found = re.findall(r"(?m)^(?:export )?([\w.]+) *= *(?:\"(.*)\"|'(.*)'|(.*))", text)
    return {name: a or b or bare.partition(" #")[0].strip() for name, a, b, bare in found}
