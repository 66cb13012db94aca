"""Finds what the user's build cache already holds for this project, the standard library included.

The rest of that cache is other projects' code and test output, and stays out of the sandbox.
"""

import re
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from fixit.core.command import Command

_HASH = re.compile(rb"(?m)^HASH(?:\[[^\n]*?\]:| subkey [^\n]* =) ([0-9a-f]{64})$")
_CHANGES_THE_BUILD = re.compile(r"-race|-trimpath|-tags=[\w,.]+")
_SECONDS = 30


def built_entries(
    go: Path, cache: Path, root: Path, command: Command, env: Mapping[str, str]
) -> list[Path]:
    """`go test -n` compiles and runs nothing, but works out the key of each step."""
    flags = [word for word in command.words if _CHANGES_THE_BUILD.fullmatch(word)]
    with suppress(OSError, subprocess.SubprocessError):
        keys = subprocess.run(
            [go, "test", "-n", "-count=1", *flags, "./..."],
            cwd=root / command.directory,
            env={**env, "GODEBUG": "gocachehash=1", "GOFLAGS": "-buildvcs=false"},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            timeout=_SECONDS,
            check=False,
        ).stderr
        found = (path for key in set(_HASH.findall(keys)) for path in _entry(cache, key.decode()))
        return sorted(set(found))
    return []


def _entry(cache: Path, key: str) -> Iterator[Path]:
    """An index file, which reads `v1 KEY CONTENT SIZE TIME`, and the content that it names."""
    index = cache / key[:2] / f"{key}-a"
    with suppress(OSError):
        named = re.match(r"v1 \w+ (\w+) ", index.read_text(errors="replace"))
        if named and (content := cache / named[1][:2] / f"{named[1]}-d").is_file():
            yield from (index, content)
