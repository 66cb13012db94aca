"""The shell code that installs a project in an image."""

import re
import shlex
from collections.abc import Container, Iterator, Sequence
from itertools import pairwise

from fixit.languages.python.ci.manifest import Manifest

_FOR_TESTS = ("test", "tests", "testing", "dev")
_REQUIREMENTS = re.compile(
    r"((dev|tests?)[-_])?requirements([-_./](base|dev|tests?|testing|local))?\.txt"
)
_PACKAGE = re.compile(r"([A-Za-z][\w.-]*)(\[[\w,-]+\])?([<>=~!]=?[\w.*,<>=!]+)?")
_FLAGS = ("-U", "--upgrade", "-q", "--quiet", "--user", "--system", "--no-cache-dir")
# Their own dependencies would displace the locked ones.
_INSTALLERS = ("pip", "uv", "poetry", "pdm", "pipenv", "hatch", "tox", "nox")


def dependencies(files: Sequence[str], manifest: Manifest) -> str:
    """From the manifests alone, so that it is seldom run again."""
    extras = _options("--extra", manifest.table("project", "optional-dependencies"))
    groups = _options("--group", manifest.table("dependency-groups"))
    if "uv.lock" in files:
        options = "--frozen --inexact --all-packages --no-install-workspace"
        return " ".join(["uv sync", options, *extras, *groups])
    if "poetry.lock" in files:
        return "uvx poetry install --no-root --no-directory --all-extras --all-groups"
    if "Pipfile.lock" in files:
        return "uvx pipenv requirements --dev | uv pip install -r -"
    if listed := [f"--requirement={file}" for file in files if _REQUIREMENTS.fullmatch(file)]:
        return f"uv pip install {shlex.join(listed)}"
    if "dependencies" in manifest.table("project") or extras or groups:
        return " ".join(["uv pip install --requirement=pyproject.toml", *extras, *groups])
    return "true"


def project(files: Sequence[str], manifest: Manifest) -> str:
    """The project itself, for its metadata and its entry points."""
    if "uv.lock" in files:
        return dependencies(files, manifest).replace(" --no-install-workspace", "")
    is_application = manifest.table("tool", "poetry").get("package-mode") is False
    is_package = "build-system" in manifest.table() and not is_application
    if not (is_package or "setup.py" in files):
        return "true"
    extras = f"[{','.join(_FOR_TESTS[:3])}]"  # one that does not exist is passed over
    return f"uv pip install --editable '.{extras}'"


def _options(option: str, declared: Container[str]) -> list[str]:
    return [f"{option}={name}" for name in _FOR_TESTS if name in declared]


def tools(setup: Sequence[Sequence[str]]) -> Iterator[str]:
    """What the job installs by name, as in `pip install pytest-cov`. Detection needs pytest."""
    yield "pytest"
    for argv in (argv for argv in setup if {"pip", "pip3"} & {*argv[:3]}):
        for before, word in pairwise(argv[argv.index("install") :]):
            is_value = before.startswith("-") and before not in _FLAGS
            if not is_value and (name := _PACKAGE.fullmatch(word)) and name[1] not in _INSTALLERS:
                yield word
