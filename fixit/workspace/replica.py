"""A `.git` for tests that call git: the checkout's history, without its hooks or credentials.

Only the small files are made anew. The objects are lent read-only, so their size costs nothing.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from fixit.workspace.commands import SUBMODULE, Git, rows, split

# Any other setting may hold a token or name a program.
_HARMLESS = (
    r"^(core\.(autocrlf|eol|filemode|ignorecase|symlinks)|remote\..*\.(url|fetch)"
    r"|branch\..*\.merge|submodule\..*\.(url|active))$"
)
_IDENTITY = r"^(user\.(name|email)|init\.defaultbranch)$"
_LOGIN = re.compile(r"(?<=://).*@|\?.*", re.DOTALL)


@dataclass
class Replica:
    objects: list[Path] = field(default_factory=list)
    files: dict[Path, bytes] = field(default_factory=dict)


def replicate(root: Path, home: Path) -> Replica:
    """Of the checkout and its submodules. Tests that commit find who they are in `home`."""
    replica = Replica(files={home / ".gitconfig": _settings(Git(root), _IDENTITY)})
    _add(replica, root)
    return replica


def _add(replica: Replica, root: Path) -> None:
    git = Git(root)
    own = (root / git.text("rev-parse", "--git-dir")).resolve()
    common = (root / git.text("rev-parse", "--git-common-dir")).resolve()
    files = _copies(own, "index", "sharedindex.*") | _copies(common, "shallow", "info/[ae]*")
    files |= _references(git) | {"config": _format(git) + _settings(git, _HARMLESS)}
    if common != root / ".git":  # a linked worktree or a submodule
        files["objects/info/alternates"] = os.fsencode(f"{common}/objects\n")
    replica.files |= {root / ".git" / name: content for name, content in files.items()}
    replica.objects += [common / "objects", *_alternates(git)]
    for submodule in _submodules(git, root):
        _add(replica, submodule)


def _copies(folder: Path, *globs: str) -> dict[str, bytes]:
    found = (path for glob in globs for path in folder.glob(glob) if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in found}


def _references(git: Git) -> dict[str, bytes]:
    """Not the stash, which can hold untracked files."""
    kinds = ("refs/heads", "refs/tags", "refs/remotes")
    detached, branch, _ = git.attempt("symbolic-ref", "--quiet", "HEAD")
    return {
        "HEAD": git("rev-parse", "HEAD") if detached else b"ref: " + branch,
        "packed-refs": git("for-each-ref", "--format=%(objectname) %(refname)", *kinds),
        "refs/.keep": b"",
    }


def _format(git: Git) -> bytes:
    name = git.object_format()
    if name == "sha1":
        return _setting("core.repositoryformatversion", "0")
    return _setting("core.repositoryformatversion", "1") + _setting("extensions.objectformat", name)


def _settings(git: Git, pattern: str) -> bytes:
    """Without the logins in addresses. A key that has no value is true."""
    _, found, _ = git.attempt("config", "-z", "--get-regexp", pattern)
    pairs = (row.split("\n", 1) if "\n" in row else (row, "true") for row in split(found))
    return b"".join(_setting(key, _LOGIN.sub("", value)) for key, value in pairs)


def _setting(key: str, value: str) -> bytes:
    section, *subsection, name = key.split(".")
    heading = f"{section} {_quoted('.'.join(subsection))}" if subsection else section
    return os.fsencode(f"[{heading}]\n\t{name} = {_quoted(value)}\n")


def _quoted(text: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", text).replace("\n", r"\n") + '"'


def _alternates(git: Git) -> list[Path]:
    """Other repositories' objects, as after `git clone --reference`."""
    counts = git.text("-c", "core.quotePath=false", "count-objects", "-v")
    return [Path(path) for path in re.findall(r"(?m)^alternate: (.*)", counts)]


def _submodules(git: Git, root: Path) -> Iterator[Path]:
    listing = git("ls-files", "-zs") if (root / ".gitmodules").exists() else b""
    folders = (root / path for path, (mode, *_) in rows(listing) if mode == SUBMODULE)
    return (f for f in folders if (f / ".git").exists() and f.resolve() == f)
