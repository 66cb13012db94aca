"""Finds a program as the user's shell would, and sees through version managers' shims."""

import os
import shutil
import subprocess
from pathlib import Path

from fixit.languages.runner import Project


def find_tool(project: Project, name: str, directory: str) -> Path | None:
    """Never one in the checkout. It may be a link."""
    folders = map(Path, project.environ.get("PATH", os.defpath).split(os.pathsep))
    for folder in (f for f in folders if f.is_absolute() and not f.is_relative_to(project.root)):
        if not shutil.which(name, path=folder):
            continue
        if folder.name != "shims":
            return folder / name
        if real := _behind_shim(project, folder.parent, name, directory):
            return real
    return None


def _behind_shim(project: Project, home: Path, name: str, directory: str) -> Path | None:
    """asdf, mise, rbenv, jenv and their kin all have a `which`, and it starts nothing."""
    search = os.pathsep.join([str(home / "bin"), project.environ.get("PATH", os.defpath)])
    if not (manager := shutil.which(home.name.lstrip("."), path=search)):
        return None
    query, here = [manager, "which", name], project.root / directory
    answer = subprocess.run(query, cwd=here, env=project.environ, capture_output=True, input=b"")
    real = Path(os.path.normpath(os.fsdecode(answer.stdout).strip()))
    # The repository chooses the version, and must not be able to name any folder as one.
    return real if real.is_relative_to(home) and real.is_file() else None
