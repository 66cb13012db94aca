"""The remote `origin`. As with `git push`, no file, index or branch of the checkout changes."""

import os
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace

from fixit.core.errors import FixitError, UsageError
from fixit.core.trees import Change, Tree
from fixit.workspace.commands import Git, split
from fixit.workspace.location import Location
from fixit.workspace.store import Store

_DEPTH = 20  # commits; enough to see how a project writes its messages
_UNTIL_STALLED = {"GIT_HTTP_LOW_SPEED_LIMIT": "1", "GIT_HTTP_LOW_SPEED_TIME": "300"}  # seconds
_BOT = {
    "NAME": "github-actions[bot]",
    "EMAIL": "41898282+github-actions[bot]@users.noreply.github.com",
}


class BranchMoved(FixitError):
    """Someone else pushed first."""


class Origin:
    def __init__(self, location: Location, settings: Sequence[tuple[str, str]]) -> None:
        self._git = Git(location.root, LC_ALL="C", **_UNTIL_STALLED, **_as_variables(settings))
        self.store = Store(location.git_dir)  # the repository's own objects, as trees

    def branches(self) -> dict[str, str]:
        """The commit at the tip of each."""
        listed = self._git.text("ls-remote", "origin", "refs/heads/*").splitlines()
        pairs = (line.split("\t") for line in listed)
        return {ref.removeprefix("refs/heads/"): commit for commit, ref in pairs}

    def fetch(self, commit: str) -> None:
        is_shallow = self._git.text("rev-parse", "--is-shallow-repository") == "true"
        if self.has(commit) and not (is_shallow and self._is_short(commit)):
            return
        options = ["--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc"]
        if is_shallow and self._is_short("HEAD"):  # a depth would also cut a longer history short
            options.append(f"--depth={_DEPTH}")
        self._git("fetch", *options, "origin", commit)

    def has(self, commit: str) -> bool:
        status, _, _ = self._git.attempt("cat-file", "-e", "--end-of-options", f"{commit}^0")
        return status == 0

    def tree(self, commit: str) -> Tree:
        return self.store.tree(self._git.text("rev-parse", "--verify", f"{commit}^{{tree}}"))

    def parents(self, commit: str) -> list[str]:
        return self._git.parents(commit)

    def messages(self, commit: str, *options: str) -> list[str]:
        """This commit's, and those of the last few before it."""
        listing = ["-z", "--no-show-signature", "--format=%B", f"-{_DEPTH}", *options]
        return split(self._git("log", *listing, commit, "--"))

    def as_committed(self, change: Change) -> Change:
        """With the line endings that `git add` would give a working file."""
        if change.after is None:
            return change
        hashing = ["hash-object", "-w", "--stdin", f"--path={change.path}"]
        blob = self._git.text(*hashing, stdin=change.after)
        return replace(change, after=self.store.git.blob(blob))

    def author(self) -> str:
        """As `Name <address>`."""
        return self._git.text("var", "GIT_AUTHOR_IDENT", env=self._identity()).rsplit(" ", 2)[0]

    def commit(self, tree: str, parent: str, message: str) -> str:
        # Unlike `git commit`, `commit-tree` does not read this setting itself.
        signs = self._git.text("config", "--type=bool", "--default=false", "commit.gpgsign")
        command = ["commit-tree", *(["-S"] if signs == "true" else []), "-p", parent, tree]
        return self._git.text(*command, stdin=message.encode(), env=self._identity())

    def push(self, commit: str, branch: str, replacing: str | None) -> None:
        """Move the branch, only if it is still at `replacing`. None stands for no branch."""
        ref = f"refs/heads/{branch}"
        options = [f"--force-with-lease={ref}:{replacing or ''}", "--recurse-submodules=no"]
        command = ["push", *options, "--no-follow-tags", "origin", f"{commit}:{ref}"]
        status, _, complaint = self._git.attempt(*command)
        if status and self.branches().get(branch) != replacing:
            raise BranchMoved(f"{branch} moved during the push.", "Run `fixit publish` again.")
        if status:
            cause = f"The push to {branch} failed: {' '.join(complaint.split())}"
            raise FixitError(cause, "Give the token `contents: write`, then run `fixit publish`.")

    def _is_short(self, commit: str) -> bool:
        return len(self.messages(commit)) < _DEPTH

    def _identity(self) -> dict[str, str]:
        """The bot's, where the user has none: actions/checkout sets no name or address."""
        return {
            f"GIT_{role}_{key}": value
            for role in ("AUTHOR", "COMMITTER")
            if self._git.attempt("-c", "user.useConfigOnly=true", "var", f"GIT_{role}_IDENT")[0]
            for key, value in _BOT.items()
        }


def _as_variables(settings: Sequence[tuple[str, str]]) -> dict[str, str]:
    """A token on the command line could be read by every user of the machine."""
    first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    variables = {"GIT_CONFIG_COUNT": str(first + len(settings))}
    for number, (key, value) in enumerate(settings, first):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return variables


def origin_url(location: Location, required: bool = True) -> str:
    status, url, _ = Git(location.root).attempt("remote", "get-url", "origin")
    if status and required:
        raise UsageError("There is no remote named `origin`.", "Add it with `git remote add`.")
    return os.fsdecode(url).strip()


@contextmanager
def open_origin(location: Location, settings: Sequence[tuple[str, str]] = ()) -> Iterator[Origin]:
    origin = Origin(location, settings)
    with closing(origin.store.git):
        yield origin
