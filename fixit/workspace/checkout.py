"""The user's checkout. Everything here only reads it."""

import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from posixpath import dirname

from fixit.core.errors import UsageError
from fixit.core.trees import Change, Entry, Tree, content_of
from fixit.workspace.commands import Git, split
from fixit.workspace.store import list_tree

# Untracked files with these names stay out of the snapshot, and so out of sandboxes and prompts.
CREDENTIALS = (
    *(".env", ".env.*", "*.env", ".envrc", ".flaskenv", ".netrc", ".npmrc", ".pypirc", ".pgpass"),
    *(".git-credentials", ".aws/", ".ssh/", ".kube/", ".docker/config.json", ".secrets*"),
    *("id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", "*.pem", "*.key", "*.p12", "*.pfx"),
    *("credentials", "credentials.json", "secrets.json", "secrets.toml", "secrets.y*ml"),
    *("service*account*.json", "client_secret*.json", "*.tfvars", "*.tfstate", "gha-creds-*.json"),
)


@dataclass(frozen=True)
class Commit:
    id: str
    message: str


class Checkout:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.git = Git(root)

    def head(self) -> str:
        status, commit, _ = self.git.attempt("rev-parse", "--verify", "--quiet", "HEAD^{commit}")
        if status:
            raise UsageError(
                f"The repository at {self.root} has no commits.",
                "Commit the project once (`git add -A && git commit`), then run fixit again.",
            )
        return commit.decode().strip()

    def branch(self) -> str | None:
        return self.git.text("branch", "--show-current") or None

    def object_format(self) -> str:
        return self.git.object_format()

    def files(self, litter: Sequence[str] = ()) -> list[str]:
        """Tracked and untracked files, submodules included. `litter` adds ignore patterns."""

        @cache
        def is_plain_folder(folder: str) -> bool:
            """git still lists the files of a folder that a link has replaced."""
            if not folder:
                return True
            return is_plain_folder(dirname(folder)) and stat.S_ISDIR(self._mode(folder))

        found = []
        listed = {path.rstrip("/") for path in self._listed("-co", (*CREDENTIALS, *litter))}
        for path in sorted(listed):
            mode = self._mode(path) if is_plain_folder(dirname(path)) else 0
            if stat.S_ISREG(mode) or stat.S_ISLNK(mode):
                found.append(path)
            elif stat.S_ISDIR(mode) and (self.root / path / ".git").exists():
                found += [f"{path}/{name}" for name in Checkout(self.root / path).files(litter)]
        return found

    def ignored(self, litter: Sequence[str] = ()) -> list[str]:
        """Ignored files, and ignored folders without their content."""
        return [path.rstrip("/") for path in self._listed("-oi --directory", litter)]

    def untracked_folders(self) -> list[str]:
        return [path.rstrip("/") for path in self._listed("-o --directory") if path.endswith("/")]

    def history(self, head: str, limit: int) -> list[Commit]:
        """`head` and its first parents, newest first, as far as a shallow clone has them."""
        options = ["-z", "--first-parent", "--no-show-signature", "--format=%H %B", f"-{limit}"]
        rows = (row.partition(" ") for row in split(self.git("log", *options, head, "--")))
        return [Commit(commit, message.strip()) for commit, _, message in rows]

    def changes_back_to(self, commit: str, tree: Tree, head: str) -> tuple[Change, ...]:
        """What turns `tree`, a snapshot taken at `head`, into `commit`. Untracked files stay."""
        then = list_tree(self.git, commit)
        tracked = then.keys() | list_tree(self.git, head).keys()
        differing = (p for p in sorted(tracked) if then.get(p) != tree.entries.get(p))
        changes = (self._change(path, tree, then.get(path)) for path in differing)
        return tuple(change for change in changes if not _differs_by_filter_only(change))

    def _listed(self, options: str, ignoring: Sequence[str] = ()) -> list[str]:
        excluded = [f"--exclude={pattern}" for pattern in ignoring]
        return split(self.git("ls-files", "-z", *options.split(), "--exclude-standard", *excluded))

    def _mode(self, path: str) -> int:
        try:
            return os.lstat(f"{self.root}/{path}").st_mode
        except (FileNotFoundError, NotADirectoryError):
            return 0

    def _change(self, path: str, tree: Tree, target: Entry | None) -> Change:
        before = content_of(tree, path)
        if target is None:
            return Change(path, before, None)
        return Change(path, before, self.git.blob(target.blob), None if before else target.mode)


def _differs_by_filter_only(change: Change) -> bool:
    """Line-ending conversion and Git LFS make a working file differ from its blob."""
    if change.before is None or change.after is None:
        return False
    return change.after.startswith(b"version https://git-lfs") or (
        change.before.replace(b"\r\n", b"\n") == change.after.replace(b"\r\n", b"\n")
    )


@contextmanager
def open_checkout(root: Path) -> Iterator[Checkout]:
    checkout = Checkout(root)
    with closing(checkout.git):
        yield checkout
