"""Reads a Compose file: its databases, and what `docker compose run SERVICE ...` stands for."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from msgspec import Struct

from fixit.core.command import Command, Dockerfile, Image, Prebuilt, Service
from fixit.core.errors import UsageError
from fixit.core.trees import Tree
from fixit.intake.documents import read_yaml
from fixit.intake.scripts import plain
from fixit.intake.servers import server

_NAMES = ("compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml")
_REFERENCE = re.compile(r"\$(?:(\$)|(\w+)|\{(\w+)(?::?([-?+])([^{}]*))?\})")
_TAKE_A_VALUE = frozenset(
    {"-f", "--file", "-p", "--project-name", "--profile", "--env-file", "--progress", "--name"}
    | {"-e", "--env", "-w", "--workdir", "-u", "--user", "-v", "--volume", "--entrypoint"}
    | {"--publish", "-l", "--label", "--pull", "--index", "--ansi", "--project-directory"}
)


class _Build(Struct):
    context: str = "."
    dockerfile: str = "Dockerfile"
    args: dict[str, str] | list[str] = {}
    target: str | None = None


class _Service(Struct):
    image: str = ""
    build: _Build | str = ""
    command: str | list[str] = ""
    working_dir: str = ""
    environment: dict[str, str] | list[str] | str = {}
    env_file: str | list[str | dict[str, str]] = []
    ports: list[str | dict[str, str]] = []
    volumes: list[str | dict[str, Any]] = []


class _File(Struct):
    services: dict[str, _Service]


@dataclass(frozen=True)
class _Project:
    tree: Tree
    folder: str
    services: dict[str, _Service]

    def path(self, *parts: str) -> str:
        return posixpath.normpath(posixpath.join(self.folder, *parts))

    def variables(self, service: _Service) -> dict[str, str]:
        named = [service.env_file] if isinstance(service.env_file, str) else service.env_file
        files = (self.path(f if isinstance(f, str) else f.get("path", "")) for f in named)
        written = [pair for file in files for pair in _env_file(self.tree, file).items()]
        return {**dict(written), **self.table(service.environment)}

    def table(self, written: dict[str, str] | list[str] | str) -> dict[str, str]:
        """A name with no value asks for the host's, which a repository may not do."""
        return {name: self.filled(value) for name, value in _pairs(written).items() if value}

    def filled(self, text: str) -> str:
        """Values come from a committed `.env` or from the default, and never from the host."""
        known = _env_file(self.tree, self.path(".env")) if "$" in text else {}

        def value(match: re.Match[str]) -> str:
            found = known.get(match[2] or match[3], "")
            if match[4] == "+":
                return found and match[5]
            return match[1] or found or (match[5] if match[4] == "-" else "")

        return _REFERENCE.sub(value, text)

    def servers(self, published: bool) -> Iterator[Service]:
        for name, service in self.services.items():
            ports = [self.filled(_mapping(port)) for port in service.ports] if published else []
            words = [service.command] if isinstance(service.command, str) else service.command
            image, command = self.filled(service.image), self.filled(" ".join(words))
            found = server(name, image, self.variables(service), ports, command)
            if found and (ports or not published):
                yield found


def published_services(tree: Tree, directory: str) -> tuple[Service, ...]:
    """The databases that `docker compose up` would offer to tests that run on the host."""
    project = _read(tree, _default_files(tree, directory))
    return tuple(project.servers(published=True)) if project else ()


def is_compose(command: Command) -> bool:
    return _subcommand(command.argv)[1][:1] in (["run"], ["exec"])


def without_compose(tree: Tree, command: Command) -> Command:
    """What `docker compose run` would start, with the service's image, variables and databases."""
    general, rest = _subcommand(command.argv)
    options, (name, *argv) = _options([*rest[1:], ""])
    named = [value for option, value in general if option in ("-f", "--file")]
    files = [posixpath.normpath(posixpath.join(command.directory, file)) for file in named]
    project = _read(tree, files or _default_files(tree, command.directory))
    if not (project and (service := project.services.get(name))):
        raise UsageError(
            f"`{command}` names no service of a Compose file that fixit can read.",
            "Check the names with `docker compose config`, or give the test command itself.",
        )
    given = _pairs([value for option, value in options if option in ("-e", "--env")])
    inner = _inner(argv[:-1] or service.command, command)
    workdir = next((v for o, v in options if o in ("-w", "--workdir")), service.working_dir)
    image = _image(project, service)
    folder, mounted_at = _source(project, service, image)
    inside = re.compile(rf"(?<![\w./-]){re.escape(mounted_at or workdir or '/app')}(?![\w.-])")
    directory = posixpath.normpath(inside.sub(folder, workdir) if workdir else folder)
    back = posixpath.relpath(folder, directory) if directory[0] != "/" else "."
    env = plain(project.variables(service) | given)
    return Command(
        tuple(inside.sub(back, word) for word in inner.argv),
        folder if directory[0] == "/" else directory,
        {variable: inside.sub(back, value) for variable, value in env.items()},
        services=tuple(project.servers(published=False)),
        image=image,
    )


def _inner(written: str | list[str], outer: Command) -> Command:
    if not written:
        raise UsageError(f"`{outer}` does not say what to run.", "Add the test command to it.")
    return Command.from_line(written, ".") if isinstance(written, str) else Command(tuple(written))


def _source(project: _Project, service: _Service, image: Image) -> tuple[str, str]:
    """The folder of the tree that the service works on, and where a volume may show it."""
    built_from = image.context if isinstance(image, Dockerfile) else project.folder
    for volume in service.volumes:
        text = (
            volume if isinstance(volume, str) else f"{volume.get('source')}:{volume.get('target')}"
        )
        source, target, *_ = (*text.split(":"), "")
        if source.startswith(".") and project.path(source) in (".", project.folder, built_from):
            return project.path(source), target.rstrip("/")
    return built_from, ""


def _image(project: _Project, service: _Service) -> Image:
    if not (service.build or service.image):
        cause = "The Compose service has no image and no build of its own."
        raise UsageError(cause, "Pass `--image` and the test command. `extends` is not followed.")
    if not service.build:
        return Prebuilt(project.filled(service.image))
    build = _Build(service.build) if isinstance(service.build, str) else service.build
    context, path = project.path(build.context), project.path(build.context, build.dockerfile)
    if path not in project.tree.entries or f"{context}/".startswith(("/", "../")):
        cause = f"The Compose service is built from {path}, which is not in the repository."
        raise UsageError(cause, "Build it yourself, and pass `--image` and the test command.")
    return Dockerfile(context, path, project.table(build.args), build.target)


def _subcommand(argv: Sequence[str]) -> tuple[list[tuple[str, str]], list[str]]:
    if argv[0] == "docker-compose":
        return _options(argv[1:])
    return _options(argv[2:]) if tuple(argv[:2]) == ("docker", "compose") else ([], [])


def _options(words: Sequence[str]) -> tuple[list[tuple[str, str]], list[str]]:
    """The leading options with their values, and the words after them."""
    options, rest = [], list(words)
    while len(rest) > 1 and rest[0].startswith("-"):
        option, _, value = rest.pop(0).partition("=")
        needs_value = option in _TAKE_A_VALUE and not value and len(rest) > 1
        options.append((option, rest.pop(0) if needs_value else value))
    return options, rest


def _default_files(tree: Tree, directory: str) -> list[str]:
    """Compose takes the nearest file, here or above, and the override file beside it."""
    for folder in (PurePosixPath(directory), *PurePosixPath(directory).parents):
        for path in (folder / name for name in _NAMES):
            if str(path) in tree.entries:
                files = (path, path.with_suffix(f".override{path.suffix}"))
                return [str(file) for file in files if str(file) in tree.entries]
    return []


def _read(tree: Tree, files: Sequence[str]) -> _Project | None:
    merged: dict[str, _Service] = {}
    for path in files:
        if not (path in tree.entries and (file := read_yaml(tree, path, _File))):
            return None
        merged |= {name: _overridden(merged.get(name), new) for name, new in file.services.items()}
    return _Project(tree, posixpath.dirname(files[0]) or ".", merged) if files else None


def _overridden(old: _Service | None, new: _Service) -> _Service:
    if old is None:
        return new
    values = {name: getattr(new, name) or getattr(old, name) for name in new.__struct_fields__}
    values["environment"] = _pairs(old.environment) | _pairs(new.environment)
    return _Service(**values)


def _mapping(port: str | Mapping[str, str]) -> str:
    return port if isinstance(port, str) else f"{port.get('published')}:{port.get('target')}"


def _pairs(written: dict[str, str] | Sequence[str]) -> dict[str, str]:
    """Compose takes a table, or a list of `NAME=value`."""
    if isinstance(written, dict):
        return written
    return dict(line.partition("=")[::2] for line in written if "=" in line[1:])


def _env_file(tree: Tree, path: str) -> dict[str, str]:
    text = tree.read(path).decode("utf-8-sig", "replace") if path in tree.entries else ""
    found = re.findall(r"(?m)^(?:export )?([\w.]+) *= *(?:\"(.*)\"|'(.*)'|(.*))", text)
    return {name: a or b or bare.partition(" #")[0].strip() for name, a, b, bare in found}
