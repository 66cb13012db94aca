"""The recipe for `sandbox-images/python`, and running a command in any image."""

import re
import shlex
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import PurePosixPath
from typing import Any

from msgspec.structs import replace

from fixit.core.command import Command, Generated
from fixit.core.trees import Tree
from fixit.languages.project import Project
from fixit.languages.python.ci.commands import unwrapped
from fixit.languages.toolchain import Recipe

_USUAL_MINORS = (12, 13, 11, 14, 10, 9, 8)  # the first that the project allows is taken
_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_MANIFEST = re.compile(
    r"(^|/)(pyproject\.toml|(uv|poetry|Pipfile)\.lock|Pipfile|uv\.toml)$"
    r"|(requirements|constraints)[^/]*(/[^/]*)?\.(txt|in)$"
)
_NOT_THE_PRODUCT = re.compile(r"(^|/)(tests?|testing|examples?|docs?|fixtures|benchmarks?)/")
_FOR_TESTS = ("test", "tests", "testing", "dev")
_REQUIREMENTS = re.compile(
    r"((dev|tests?)[-_])?requirements([-_./](base|dev|tests?|testing|local))?\.txt"
)
_PACKAGE = re.compile(r"([A-Za-z][\w.-]*)(\[[\w,-]+\])?([<>=~!]=?[\w.*,<>=!]+)?")
_FLAGS = ("-U", "--upgrade", "-q", "--quiet", "--user", "--system", "--no-cache-dir")
# Their own dependencies would displace the locked ones.
_INSTALLERS = ("pip", "uv", "poetry", "pdm", "pipenv", "hatch", "tox", "nox")
_LOCAL_REQUIREMENT = r"^(-e *|--editable[ =])?(\.|file:)"


def in_image(project: Project, command: Command) -> Command:
    """An image may hold its own copy of the project, and only PYTHONPATH comes before that."""
    roots = [str(project.root / folder) for folder in _import_roots(project.tree)]
    path = ":".join(filter(None, [command.env.get("PYTHONPATH"), *roots]))
    argv, program = command.argv, command.argv[0]
    if isinstance(command.image, Generated) or ("env/bin/" in program and program[0] != "/"):
        program, *rest = unwrapped(argv)
        argv = ("python3" if program == "python" else program, *rest)
    return replace(command, argv=argv, env=command.env | {"PYTHONPATH": path})


def _import_roots(tree: Tree) -> list[str]:
    manifests = (PurePosixPath(p) for p in tree.entries if not _NOT_THE_PRODUCT.search(p))
    projects = {path.parent for path in manifests if path.name in _PROJECT_FILES}
    folders = {str(f) for p in tree.entries if p.endswith(".py") for f in PurePosixPath(p).parents}
    roots = []
    for project in sorted(projects):
        inner = (project / name for name in ("src", "lib", "python"))
        found = (f for f in inner if str(f) in folders and f"{f}/__init__.py" not in tree.entries)
        roots.append(str(next(found, project)))
    return roots


def recipe(project: Project, directory: str, image: Generated) -> Recipe:
    tree = project.tree
    folder = _project_folder(tree, directory)
    prefix = "" if folder == "." else f"{folder}/"
    files = [path.removeprefix(prefix) for path in tree.entries if path.startswith(prefix)]
    settings = _toml(tree, f"{prefix}pyproject.toml")
    version = _version(tree, prefix, settings, image.versions.get("python", ""))
    early, late = _dependencies(files, settings), _project(files, settings)
    if early.startswith("uv pip") and tree.grep(_LOCAL_REQUIREMENT, ["*requirements*"], limit=1):
        early, late = "true", f"{early} && {late}"  # a line such as `-e .` needs the whole tree
    arguments = {
        "BASE": image.base or f"python:{version}",
        "FOLDER": folder,
        "DEPENDENCIES": early,
        "PROJECT": late,
        "TOOLS": shlex.join(dict.fromkeys(_tools(image.setup))),
    }
    return Recipe("python", arguments, [path for path in tree.entries if _MANIFEST.search(path)])


def _project_folder(tree: Tree, directory: str) -> str:
    """A workspace's lock file lies above the member's own manifest."""
    folders = [PurePosixPath(directory), *PurePosixPath(directory).parents]
    for names in (("uv.lock",), (*_PROJECT_FILES, "requirements.txt", "Pipfile")):
        for folder in folders:
            if any(str(folder / name) in tree.entries for name in names):
                return str(folder)
    return "."


def _toml(tree: Tree, path: str) -> dict[str, Any]:
    with suppress(KeyError, ValueError):
        return tomllib.loads(tree.read(path).decode("utf-8-sig"))
    return {}


def _at(table: Any, *keys: str) -> Any:
    for key in keys:
        table = table.get(key, {}) if isinstance(table, dict) else {}
    return table


def _version(tree: Tree, prefix: str, settings: dict[str, Any], in_ci: str) -> str:
    paths = (f"{p}{name}" for p in (prefix, "") for name in (".python-version", ".tool-versions"))
    pins = (
        tree.read(path).decode("utf-8-sig", "replace") for path in paths if path in tree.entries
    )
    for text in (in_ci, *pins):
        if found := re.search(r"(?m)^(?:c?python[ -])?(3\.\d+)", text):
            return found[1]
    allowed = _at(settings, "project", "requires-python")
    allowed = str(allowed or _at(settings, "tool", "poetry", "dependencies", "python"))
    return f"3.{next((m for m in _USUAL_MINORS if _allows(allowed, m)), _USUAL_MINORS[0])}"


def _allows(specifiers: str, minor: int) -> bool:
    """Whether the newest release of this minor version does."""
    for sign, written, micro in re.findall(r"([<>=~^!]+)\s*3\.(\d+)(\.[\d*]+)?", specifiers):
        bound = int(written)
        exact = sign in ("==", "~") or (sign == "~=" and micro)
        verdicts = {"<": minor < bound, "<=": minor <= bound, "!=": minor != bound or micro != ".*"}
        if not (minor == bound if exact else verdicts.get(sign, minor >= bound)):
            return False
    return True


def _dependencies(files: Sequence[str], settings: dict[str, Any]) -> str:
    """Shell code that installs them from the manifests alone, so that it is seldom run again."""
    extras = [
        f"--extra={name}" for name in _for_tests(settings, "project", "optional-dependencies")
    ]
    groups = [f"--group={name}" for name in _for_tests(settings, "dependency-groups")]
    if "uv.lock" in files:
        options = "--frozen --inexact --all-packages --no-install-workspace"
        return " ".join(["uv sync", options, *extras, *groups])
    if "poetry.lock" in files:
        return "uvx poetry install --no-root --no-directory --all-extras --all-groups"
    if "Pipfile.lock" in files:
        return "uvx pipenv requirements --dev | uv pip install -r -"
    if listed := [f"--requirement={file}" for file in files if _REQUIREMENTS.fullmatch(file)]:
        return f"uv pip install {shlex.join(listed)}"
    if "dependencies" in _at(settings, "project") or extras or groups:
        return " ".join(["uv pip install --requirement=pyproject.toml", *extras, *groups])
    return "true"


def _project(files: Sequence[str], settings: dict[str, Any]) -> str:
    """Shell code that installs the project itself, for its metadata and its entry points."""
    if "uv.lock" in files:
        return _dependencies(files, settings).replace(" --no-install-workspace", "")
    is_package = "build-system" in settings and _at(settings, "tool", "poetry", "package-mode") != 0
    if not (is_package or "setup.py" in files):
        return "true"
    extras = f"[{','.join(_FOR_TESTS[:3])}]"  # one that does not exist is passed over
    return f"uv pip install --editable '.{extras}'"


def _for_tests(settings: dict[str, Any], *keys: str) -> list[str]:
    table = _at(settings, *keys)
    return [name for name in _FOR_TESTS if isinstance(table, dict) and name in table]


def _tools(setup: Sequence[Sequence[str]]) -> Iterator[str]:
    """What the job installs by name, as in `pip install pytest-cov`. Detection needs pytest."""
    yield "pytest"
    for argv in (argv for argv in setup if {"pip", "pip3"} & {*argv[:3]}):
        for before, word in pairwise(argv[argv.index("install") :]):
            is_value = before.startswith("-") and before not in _FLAGS
            if not is_value and (name := _PACKAGE.fullmatch(word)) and name[1] not in _INSTALLERS:
                yield word
