"""Python's side of the `Ecosystem` protocol."""

import os
import re
from pathlib import Path, PurePosixPath

from fixit.core.command import Command
from fixit.languages.folders import folder_of, path_in
from fixit.languages.project import Project
from fixit.languages.python.conventions import files_below, is_collected
from fixit.languages.python.running import environment
from fixit.languages.python.running.harness import PythonHarness
from fixit.languages.python.running.setup import Setup

_TOOL = re.compile(
    r"(python|pypy)[\d.]*|py\.?test|.*\.py|[tn]ox|uv|poetry|pdm|pipenv|rye|hatch|coverage|django-admin"
    r"|ruff|black|isort|flake8|pylint|mypy|pre-commit"
)
_PYTEST_FILES = ("*.py", "*.toml", "*.ini", "*.cfg", "*requirements*")


class PythonEcosystem:
    litter = (
        *("__pycache__/", "*.py[co]", "*.egg-info/", ".eggs/", ".tox/", ".nox/", ".coverage"),
        *(".pytest_cache/", ".mypy_cache/", ".ruff_cache/", ".hypothesis/", "*.so"),
    )

    def is_environment(self, folder: Path) -> bool:
        return environment.is_environment(folder)

    def owns(self, program: str) -> bool:
        return bool(_TOOL.fullmatch(program))

    def is_present(self, project: Project) -> bool:
        return any(path.endswith(".py") for path in project.tree.entries)

    def detect_command(self, project: Project, directory: str) -> Command | None:
        files = files_below(project.tree, directory)
        if not (tests := list(filter(is_collected, files))):
            return None
        # As for tox, an environment that was made for the project beats the Python on PATH.
        found = environment.find_environment(project, Command(("tox",), directory))
        python = found.python.name
        if found.python.is_relative_to(project.root):
            python = os.path.relpath(found.python, project.root / directory)
        if "manage.py" in files and not found.has("pytest_django"):
            return Command((python, "manage.py", "test"), directory)
        if found.has("pytest") or not _uses_only_unittest(project, directory):
            return Command((python, "-m", "pytest", *_overlooked(project, tests)), directory)
        return Command(
            (python, "-m", "unittest", "discover", *_start_folder(tests, files)), directory
        )

    def installed(self, project: Project, command: Command) -> dict[str, str]:
        return environment.find_environment(project, command).versions

    def harness(self, project: Project, command: Command, borrow: bool) -> PythonHarness:
        found = environment.find_environment(project, command) if borrow else None
        return PythonHarness(Setup(project, command, found))


def _uses_only_unittest(project: Project, directory: str) -> bool:
    mentions = project.tree.files_with
    uses_pytest = mentions(["pytest"], [path_in(directory, glob) for glob in _PYTEST_FILES])
    return bool(mentions(["unittest"], [path_in(directory, "*.py")])) and not uses_pytest


def _overlooked(project: Project, tests: list[str]) -> list[str]:
    """pytest passes over `test.py` and `tests.py`. Where all tests are so named, name them."""
    is_configured = project.tree.files_with(["python_files"], _PYTEST_FILES)
    stems = {path: PurePosixPath(path).stem for path in tests}
    if is_configured or any(s.startswith("test_") or s.endswith("_test") for s in stems.values()):
        return []
    return [path for path, stem in stems.items() if stem in ("test", "tests")]


def _start_folder(tests: list[str], files: list[str]) -> list[str]:
    """unittest looks only into packages, so a plain folder of tests has to be named."""
    folder = folder_of(min(tests, key=lambda path: path.count("/")))
    top = folder.partition("/")[0]
    return [] if folder == "." or f"{top}/__init__.py" in files else ["-s", folder]
