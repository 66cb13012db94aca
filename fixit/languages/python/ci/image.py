"""The recipe for `sandbox-images/python`, and running a command in any image."""

import re
import shlex
from pathlib import PurePosixPath

from msgspec.structs import replace

from fixit.core.command import Command, Generated
from fixit.core.trees import Tree
from fixit.languages.project import Project
from fixit.languages.python.ci import installing
from fixit.languages.python.ci.commands import unwrapped
from fixit.languages.python.ci.manifest import Manifest
from fixit.languages.python.conventions import PROJECT_FILES, files_below, nearest_with
from fixit.languages.toolchain import Recipe

_MANIFEST = re.compile(
    r"(^|/)(pyproject\.toml|(uv|poetry|Pipfile)\.lock|Pipfile|uv\.toml)$"
    r"|(requirements|constraints)[^/]*(/[^/]*)?\.(txt|in)$"
)
_NOT_THE_PRODUCT = re.compile(r"(^|/)(tests?|testing|examples?|docs?|fixtures|benchmarks?)/")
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
    projects = {path.parent for path in manifests if path.name in PROJECT_FILES}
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
    files, manifest = files_below(tree, folder), Manifest(tree, folder)
    version = manifest.python_version(in_ci=image.versions.get("python", ""))
    early, late = installing.dependencies(files, manifest), installing.project(files, manifest)
    if early.startswith("uv pip") and tree.grep(_LOCAL_REQUIREMENT, ["*requirements*"], limit=1):
        early, late = "true", f"{early} && {late}"  # a line such as `-e .` needs the whole tree
    arguments = {
        "BASE": image.base or f"python:{version}",
        "FOLDER": folder,
        "DEPENDENCIES": early,
        "PROJECT": late,
        "TOOLS": shlex.join(dict.fromkeys(installing.tools(image.setup))),
    }
    return Recipe("python", arguments, [path for path in tree.entries if _MANIFEST.search(path)])


def _project_folder(tree: Tree, directory: str) -> str:
    """A workspace's lock file lies above the member's own manifest."""
    manifests = (*PROJECT_FILES, "requirements.txt", "Pipfile")
    workspace = nearest_with(tree, directory, ["uv.lock"])
    return workspace or nearest_with(tree, directory, manifests) or "."
