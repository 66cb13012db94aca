"""Finds what the user's build cache already holds for this project, the standard library included.

The rest of that cache is other projects' code and test output, and stays out of the sandbox.
"""

import os
import re
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from fixit.core.command import Command
from fixit.languages.go.modules import modules_near
from fixit.languages.project import Project

_HASH = re.compile(rb"(?m)^HASH(?:\[[^\n]*?\]:| subkey [^\n]* =) ([0-9a-f]{64})$")
_CHANGES_THE_BUILD = re.compile(r"-race|-trimpath|-tags=[\w,.]+")
# Go writes go.work.sum as it reads a workspace, and starts git to stamp a program.
_READING_ONLY = {"GOWORK": "off", "GOFLAGS": "-buildvcs=false"}
_MOST_MODULES = 4
_SECONDS = 30


def built_entries(
    project: Project, command: Command, cache: Path, env: Mapping[str, str]
) -> list[Path]:
    flags = [word for word in command.words if _CHANGES_THE_BUILD.fullmatch(word)]
    keys: set[bytes] = set()
    for folder in modules_near(project.tree, command.directory)[:_MOST_MODULES]:
        with suppress(OSError, subprocess.SubprocessError):
            keys.update(_keys(project.root, folder, flags, {**env, **_READING_ONLY}))
    return sorted({path for key in keys for path in _entry(cache, key.decode())})


def _keys(root: Path, module: str, flags: list[str], env: dict[str, str]) -> list[bytes]:
    """`go test -n` compiles and runs nothing, but works out the key of each step."""
    go = Path(env["GOROOT"], "bin/go")

    def ask(*words: str, **more: str) -> subprocess.CompletedProcess[bytes]:
        argv, here = [str(go), *words, *flags, "./..."], root / module
        return subprocess.run(argv, cwd=here, env=env | more, capture_output=True, timeout=_SECONDS)

    listed = ask("list", "-e", "-deps", "-test", "-f={{.Dir}}")
    lent = [path.resolve() for path in (root, go.parents[1] / "src", Path(env["GOMODCACHE"]))]
    sources = (Path(os.fsdecode(line)) for line in listed.stdout.splitlines() if line)
    # A `replace` can name any of the user's other projects.
    if listed.returncode or not all(any(map(s.resolve().is_relative_to, lent)) for s in sources):
        return []
    return _HASH.findall(ask("test", "-n", "-count=1", GODEBUG="gocachehash=1").stderr)


def _entry(cache: Path, key: str) -> Iterator[Path]:
    """An index file, which reads `v1 KEY CONTENT SIZE TIME`, and the content that it names."""
    index = cache / key[:2] / f"{key}-a"
    with suppress(OSError):
        named = re.match(r"v1 \w+ (\w+) ", index.read_text(errors="replace"))
        if named and (content := cache / named[1][:2] / f"{named[1]}-d").is_file():
            yield from (index, content)
