"""Chooses the test command: the user's, the log's, the workflow's, or else a detected one."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import PurePosixPath

import msgspec
from msgspec.structs import replace

from fixit.app.ci import JobTests, tests_in_ci
from fixit.app.detection import detect
from fixit.app.images import choose_image
from fixit.app.languages import toolchain_for
from fixit.core.command import Command, Generated, Image, Prebuilt
from fixit.core.errors import UsageError
from fixit.core.redaction import PLACEHOLDER, Redactor
from fixit.core.settings import Settings
from fixit.intake.compose import is_compose, published_services, without_compose
from fixit.intake.log import ParsedLog
from fixit.intake.scripts import is_literal
from fixit.languages.project import Project

_INSTALLS = re.compile(r"\b(install|sync|apt(-get)?|curl|wget|docker)\b|\$\{?GITHUB_")


def choose_command(
    project: Project,
    directory: str,
    words: Sequence[str],
    settings: Settings,
    log: ParsedLog | None,
) -> Command:
    given = _from_user(words, directory, settings)
    if given and is_compose(given):
        given = without_compose(project.tree, given)
    elif not given and log:
        directory = _logged_directory(project, log) or directory
        given = _from_log(project, log, directory, settings)
    in_ci = tests_in_ci(project, directory, given)
    composed = None if given or not in_ci else _composed(project, in_ci[0].step.command)
    own = next((each.image for each in (given, composed) if each), None)
    image = choose_image(settings, in_ci[0].image if in_ci else Generated(), own)
    if composed and not image:
        composed = _on_the_host(project, composed)
    command = given or composed or _discover(project, directory, in_ci, image)
    return _surrounded(project, replace(command, image=image), in_ci)


def with_secrets(stored: Command, project: Project, redact: Redactor) -> Command:
    """The journal keeps a command redacted. Its secrets came from CI's files or from variables."""
    text = msgspec.json.encode(stored).decode()
    if not PLACEHOLDER.search(text):
        return stored
    paths = (path for path in project.tree.entries if path.endswith((".yml", ".yaml", ".env")))
    sources = [project.tree.read(path).decode(errors="replace") for path in paths]
    for placeholder, secret in redact.secrets_in(
        "\n".join([*sources, *project.environ.values()])
    ).items():
        text = text.replace(placeholder, msgspec.json.encode(secret).decode()[1:-1])
    if PLACEHOLDER.search(text):
        raise UsageError(
            "The run's command held a secret, which was not stored.",
            "Start a new run, and give the secret with --pass-env.",
        )
    return msgspec.json.decode(text, type=Command)


def _from_user(words: Sequence[str], directory: str, settings: Settings) -> Command | None:
    if not words and isinstance(settings.command, str):
        return Command.from_line(settings.command, directory)
    words = words or settings.command or ()
    return Command.from_words(words, directory) if words else None


def _logged_directory(project: Project, log: ParsedLog) -> str | None:
    exists = any(path.startswith(f"{log.directory}/") for path in project.tree.entries)
    return log.directory if exists else None


def _from_log(
    project: Project, log: ParsedLog, directory: str, settings: Settings
) -> Command | None:
    """A log is untrusted, and a step that also installs things cannot work with no network."""
    if not log.command or settings.sandbox == "none":
        return None
    command = Command.from_line(log.command, directory)
    return _composed(project, command) if _INSTALLS.search(log.command) else command


def _composed(project: Project, command: Command) -> Command | None:
    """What a Compose command of CI's stands for. One that fixit cannot follow is passed over."""
    with suppress(UsageError):
        if is_compose(command) and is_literal(command):
            return without_compose(project.tree, command)
    return None


def _on_the_host(project: Project, composed: Command) -> Command:
    """With no engine, the service's variables and databases go to a command that can start."""
    bare = replace(composed, image=None)
    found = toolchain_for(project, bare).offline(project, bare)
    found = found or detect(project, bare.directory) or bare
    return replace(bare, argv=found.argv, directory=found.directory)


def _discover(
    project: Project, directory: str, in_ci: Sequence[JobTests], image: Image | None
) -> Command:
    """The workflow's command wins only if it is sure to start, and leaves out no job's tests."""
    detected = detect(project, directory, [each.toolchain for each in in_ci])
    runnable = [each.runnable(each.step, image) for each in in_ci]
    best = runnable[0] if runnable and not isinstance(image, Prebuilt) else None
    agree = len({(each.argv, each.directory) for each in runnable if each}) == 1
    if best and (not detected or (agree and _is_within(best, detected))):
        return best
    if detected:
        return detected
    if in_ci and in_ci[0].step.exact:
        return in_ci[0].step.command
    raise UsageError(
        f"No test command was given, and no tests were found in {project.root}.",
        "Give the command after `--`, as in `fixit run -- make test`.",
    )


def _is_within(command: Command, other: Command) -> bool:
    return PurePosixPath(command.directory).is_relative_to(other.directory)


def _surrounded(project: Project, command: Command, in_ci: Sequence[JobTests]) -> Command:
    if in_ci:
        command = in_ci[0].surrounding(command)
    if not command.services:
        command = replace(command, services=published_services(project.tree, command.directory))
    return toolchain_for(project, command).in_image(project, command) if command.image else command
