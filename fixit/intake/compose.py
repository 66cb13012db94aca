"""What `docker compose run SERVICE ...` stands for, and the databases that Compose would offer."""

import posixpath
import re
from collections.abc import Sequence

from msgspec.structs import replace

from fixit.core.command import Command, Service
from fixit.core.errors import UsageError
from fixit.core.trees import Tree
from fixit.intake.compose_file import default_files, pairs, read_project
from fixit.intake.scripts import plain

Options = list[tuple[str, str]]

_TAKE_A_VALUE = frozenset(
    {"-f", "--file", "-p", "--project-name", "--profile", "--env-file", "--progress", "--name"}
    | {"-e", "--env", "-w", "--workdir", "-u", "--user", "-v", "--volume", "--entrypoint"}
    | {"--publish", "-l", "--label", "--pull", "--index", "--ansi", "--project-directory"}
)


def published_services(tree: Tree, directory: str) -> tuple[Service, ...]:
    """The databases that `docker compose up` would offer to tests that run on the host."""
    project = read_project(tree, default_files(tree, directory))
    return tuple(project.servers(published=True)) if project else ()


def is_compose(command: Command) -> bool:
    return _subcommand(command.argv)[1][:1] in (["run"], ["exec"])


def without_compose(tree: Tree, command: Command) -> Command:
    """What `docker compose run` would start, with the service's image, variables and databases."""
    general, rest = _subcommand(command.argv)
    options, words = _options(rest[1:])
    named = (posixpath.join(command.directory, f) for f in _values(general, "-f", "--file"))
    files = [posixpath.normpath(file) for file in named] or default_files(tree, command.directory)
    project = read_project(tree, files)
    if not (project and words and (service := project.services.get(words[0]))):
        raise UsageError(
            f"`{command}` names no service of a Compose file that fixit can read.",
            "Check the names with `docker compose config`, or give the test command itself.",
        )
    inner = Command(
        _inner(words[1:] or service.command, command).argv,
        next(iter(_values(options, "-w", "--workdir")), service.working_dir),
        plain(project.variables(service) | pairs(_values(options, "-e", "--env"))),
        services=tuple(project.servers(published=False)),
        image=(image := project.image(service)),
    )
    return _in_the_tree(inner, *project.source(service, image))


def _in_the_tree(command: Command, folder: str, mounted_at: str) -> Command:
    """With the container's paths to a folder of the tree made relative, as a sandbox needs them."""
    place = mounted_at or command.directory or "/app"
    mention = re.compile(rf"(?<![\w./-]){re.escape(place)}(?![\w.-])")
    directory = posixpath.normpath(mention.sub(folder, command.directory) or folder)
    if posixpath.isabs(directory):
        directory = folder
    back = posixpath.relpath(folder, directory)
    return replace(
        command,
        argv=tuple(mention.sub(back, word) for word in command.argv),
        directory=directory,
        env={name: mention.sub(back, value) for name, value in command.env.items()},
    )


def _inner(written: str | list[str], outer: Command) -> Command:
    if not written:
        raise UsageError(f"`{outer}` does not say what to run.", "Add the test command to it.")
    return Command.from_line(written, ".") if isinstance(written, str) else Command(tuple(written))


def _subcommand(argv: Sequence[str]) -> tuple[Options, list[str]]:
    if argv[0] == "docker-compose":
        return _options(argv[1:])
    return _options(argv[2:]) if tuple(argv[:2]) == ("docker", "compose") else ([], [])


def _options(words: Sequence[str]) -> tuple[Options, list[str]]:
    """The leading options with their values, and the words after them."""
    options, rest = [], list(words)
    while rest and rest[0].startswith("-"):
        option, _, value = rest.pop(0).partition("=")
        needs_value = option in _TAKE_A_VALUE and not value and rest
        options.append((option, rest.pop(0) if needs_value else value))
    return options, rest


def _values(options: Options, *names: str) -> list[str]:
    return [value for option, value in options if option in names]
