"""Finds the repository. GitPython stays out of it, so that commands which only read start fast."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from fixit.core.errors import FixitError, UsageError


@dataclass(frozen=True)
class Location:
    root: Path
    git_dir: Path
    directory: str  # where the user is, relative to the root

    @property
    def state(self) -> Path:
        return self.git_dir / "fixit"


def leave_enclosing_git() -> None:
    """Run from a hook, fixit inherits variables that would point its own git at the user's data."""
    for name in ("DIR", "WORK_TREE", "INDEX_FILE", "OBJECT_DIRECTORY", "COMMON_DIR", "PREFIX"):
        os.environ.pop(f"GIT_{name}", None)
    os.environ.pop("GIT_ALTERNATE_OBJECT_DIRECTORIES", None)


def locate(start: Path) -> Location:
    if not start.is_dir():
        raise UsageError(f"{start} is not a directory.", "Give --repo the folder of a checkout.")
    if not shutil.which("git"):
        raise FixitError("git is not on PATH.", "Install git and try again.")
    query = ["git", "rev-parse", "--show-toplevel", "--absolute-git-dir", "--show-prefix"]
    answer = subprocess.run(query, cwd=start, capture_output=True, env=os.environ | {"LC_ALL": "C"})
    if b"not a git repository" in answer.stderr:
        raise UsageError(
            f"{start.resolve()} is not in a git repository.",
            "Run fixit in a checkout, pass --repo DIR, or run `git init` and commit first.",
        )
    if answer.returncode:
        said = " ".join(os.fsdecode(answer.stderr).split())
        raise UsageError(f"git cannot open {start.resolve()}: {said}", "Mend that and try again.")
    root, git_dir, prefix = os.fsdecode(answer.stdout).split("\n")[:3]
    return Location(Path(root), Path(git_dir), prefix.rstrip("/") or ".")
