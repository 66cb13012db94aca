"""Whether the project's own environment can run a workflow's command, with nothing installed."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from msgspec.structs import replace

from fixit.core.command import Command
from fixit.core.errors import FixitError
from fixit.languages.project import Project
from fixit.languages.python.ci.commands import is_direct, tool_of, unwrapped
from fixit.languages.python.conventions import conftests
from fixit.languages.python.running.environment import Environment, find_environment


def offline(project: Project, command: Command) -> Command | None:
    """A launcher such as tox or make may install things first, so none is taken on trust."""
    if not is_direct(command):
        return None
    argv = unwrapped(command.argv)
    direct = replace(command, argv=("python", *argv) if argv[0].endswith(".py") else argv)
    if command.image:
        return direct
    try:
        environment = find_environment(project, direct)
    except FixitError:
        return None
    if argv[0] == "pytest" and not _has_a_local_project(environment):
        # CI has the project installed. Here, only `-m` would put its folder on the path.
        direct = replace(direct, argv=("python", "-m", *argv))
    if not _has_programs(environment, direct.argv):
        return None
    tool, arguments = tool_of(argv)
    options = [*arguments, *command.env.get("PYTEST_ADDOPTS", "").split()]
    is_pytest = tool in ("pytest", "py.test")
    return None if is_pytest and not _knows(project, environment, options) else direct


def _has_a_local_project(environment: Environment) -> bool:
    signs = ("*.dist-info/direct_url.json", "*.egg-link")
    return any(any(site.glob(sign)) for site in environment.site_packages for sign in signs)


def _has_programs(environment: Environment, argv: Sequence[str]) -> bool:
    """The program, and each module that it is told to run."""
    if not (environment.python.parent / argv[0]).exists():
        return False
    own = argv[: len(argv) - len(tool_of(argv)[1])]
    modules = (module for option, module in pairwise(own) if option == "-m")
    return all(module == "unittest" or environment.has(module) for module in modules)


def _knows(project: Project, environment: Environment, arguments: Sequence[str]) -> bool:
    """pytest refuses to start on an option such as `--cov` whose plugin is not installed."""
    found = (re.match(r"--[\w-]+|-\w", argument) for argument in arguments)
    unknown = {option[0].encode() for option in found if option}
    for source in _option_sources(project, environment) if unknown else ():
        unknown -= set(re.findall(rb"""["'](--?[\w-]+)["']""", source))
        if not unknown:
            break
    return not unknown


def _option_sources(project: Project, environment: Environment) -> Iterator[bytes]:
    yield from conftests(project.tree)
    for site in environment.site_packages:
        for name in ("_pytest", *_plugins(site)):
            files = [*(site / name).rglob("*.py"), *site.glob(f"{name}.py")]
            yield from (file.read_bytes() for file in files)


def _plugins(site: Path) -> Iterator[str]:
    for entry_points in site.glob("*.dist-info/entry_points.txt"):
        section = entry_points.read_text(errors="replace").partition("[pytest11]")[2]
        yield from re.findall(r"=\s*(\w+)", section.partition("\n[")[0])
