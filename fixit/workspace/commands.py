"""Runs git without letting a repository run anything of its own."""

import os
import tempfile
import threading
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from subprocess import PIPE
from typing import Any

import git

from fixit.core.errors import FixitError

SUBMODULE = "160000"  # its mode in a listing
_INERT = ["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"]


class GitError(FixitError):
    """A git command failed."""


class Git:
    def __init__(self, directory: Path, **env: str) -> None:
        self._directory = directory
        self._git = git.Git(directory)
        # Without optional locks, a command that reads never refreshes the user's index.
        self._git.update_environment(GIT_OPTIONAL_LOCKS="0", GIT_TERMINAL_PROMPT="0", **env)
        self._reading = threading.Lock()
        self._reader: Any = None

    def attempt(
        self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None
    ) -> tuple[int, bytes, str]:
        """The exit status, output and complaints of a command that is allowed to fail."""
        with tempfile.TemporaryFile() as source:
            source.write(stdin)
            source.seek(0)
            return self._git.execute(
                ["git", *_INERT, *args],
                istream=source,
                env=env,
                with_exceptions=False,
                with_extended_output=True,
                stdout_as_string=False,
                strip_newline_in_stdout=False,
            )

    def __call__(
        self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None
    ) -> bytes:
        status, output, complaint = self.attempt(*args, stdin=stdin, env=env)
        if status:
            said = " ".join(complaint.split())
            raise GitError(f"git failed: {said}", "Mend that and try again.")
        return output

    def text(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> str:
        return os.fsdecode(self(*args, stdin=stdin, env=env)).strip()

    def path(self, name: str) -> Path:
        """Where something of the git directory is, also in a linked worktree."""
        return self._directory / self.text("rev-parse", "--git-path", name)

    def object_format(self) -> str:
        return self.text("rev-parse", "--show-object-format")

    def parents(self, commit: str) -> list[str]:
        """Read from the commit itself, since a shallow clone hides them."""
        header = self.text("cat-file", "commit", commit).partition("\n\n")[0]
        return [row.split()[1] for row in header.splitlines() if row.startswith("parent ")]

    def blob(self, name: str) -> bytes:
        """Any object's content. GitPython's own reader refuses SHA-256 names."""
        with self._reading:  # one long-lived `cat-file` serves every thread
            if self._reader is None:
                command = ["git", *_INERT, "cat-file", "--batch"]
                self._reader = self._git.execute(command, istream=PIPE, as_process=True)
            self._reader.stdin.write(f"{name}\n".encode())
            self._reader.stdin.flush()
            size = self._reader.stdout.readline().rpartition(b" ")[2].strip()
            if not size.isdigit():
                raise GitError(f"git cannot read the object {name}.", "Check it with `git fsck`.")
            return bytes(self._reader.stdout.read(int(size) + 1)[:-1])

    def close(self) -> None:
        self._reader = None  # GitPython ends a process that nothing refers to


def split(output: bytes) -> list[str]:
    """The items of `-z` output."""
    return os.fsdecode(output).split("\0")[:-1]


def rows(listing: bytes) -> Iterator[tuple[str, list[str]]]:
    """Each path of a `-z` listing such as `ls-tree`'s, with the fields that come before it."""
    for row in split(listing):
        fields, _, path = row.partition("\t")
        yield path, fields.split()


def join(items: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{item}\0" for item in items))
