"""What a sandbox borrows from the host to run a Python project's tests."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from fixit.core.command import Command
from fixit.languages.python.running.environment import (
    Environment,
    find_program,
    interpreter_of_script,
    local_environments,
)
from fixit.languages.runner import Loan, Project

_COMPILED = re.compile(r"\.(so(\.[\d.]+)?|dylib)$")
_GENERATED = re.compile(
    r"(^|/)_*(\w*_)?version_*\.py$|_pb2(_grpc)?\.pyi?$|\.(mo|egg-info|dist-info)$"
)
_SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")


def build_products(project: Project) -> Loan:
    """Ignored files that tests need. Any other ignored file may be private, and stays outside."""
    return Loan(
        borrowed=tuple(project.root / p for p in project.ignored if _COMPILED.search(p)),
        copied=tuple(project.root / p for p in project.ignored if _GENERATED.search(p)),
    )


def host_loan(project: Project, command: Command, environment: Environment) -> Loan:
    """The interpreter, the environments in the checkout, and the program that the command names."""
    tool = _tool(project, command, environment)
    pythons = [prefix / "bin/python" for prefix in local_environments(project)]
    pythons += interpreter_of_script(tool) if tool else []
    environments = [environment, *(Environment(python) for python in pythons if python.exists())]
    folders = [folder for each in environments for folder in each.folders()]
    products = build_products(project)
    borrowed = [*folders, *user_site(environment), *filter(None, [tool]), *products.borrowed]
    path = [str(environment.python.parent), *([str(tool.parent)] if tool else []), *_SYSTEM_PATH]
    env = {"PATH": os.pathsep.join(dict.fromkeys(path))}
    if environment.is_virtual:
        env["VIRTUAL_ENV"] = str(environment.prefix)
    if str(environment.base / "lib") in project.environ.get("LD_LIBRARY_PATH", "").split(":"):
        env["LD_LIBRARY_PATH"] = str(environment.base / "lib")  # an interpreter that was moved
    return Loan(tuple(dict.fromkeys(borrowed)), products.copied, env=env)


def user_site(environment: Environment) -> Iterator[Path]:
    """Where `pip install --user` puts packages."""
    folder = Path.home() / ".local/lib" / environment.library_name / "site-packages"
    if not environment.is_virtual and folder.is_dir():
        yield folder


def _tool(project: Project, command: Command, environment: Environment) -> Path | None:
    program = command.argv[0]
    if "/" in program or (environment.python.parent / program).exists():
        return None
    return find_program(program, project, project.root / command.directory)
