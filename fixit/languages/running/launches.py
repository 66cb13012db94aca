"""For a build tool that compiles the tests into programs, and starts those.

The tool is told to start each through a launcher script, which records the run in the exchange.
"""

import math
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from fixit.core.checks import Failure, Frame
from fixit.core.trees import Tree
from fixit.languages.running.orders import Orders
from fixit.sandbox.base import MIB, Completed, Sandbox

_MOST_READ = 64 * MIB  # of one file
_MOST_DEFINITIONS = 300


@dataclass(frozen=True)
class Attempt:
    """One process of a test program."""

    output: str = ""
    status: str = ""  # empty if it was still running when the sandbox ended the command
    hung: str = ""  # the seconds after which the launcher ended it
    test: str = ""  # if it was started for one test alone
    coverage: str = ""


@dataclass(frozen=True)
class Launch:
    """One call of a launcher or a shim."""

    notes: Mapping[str, str]
    attempts: tuple[Attempt, ...]

    def __getitem__(self, note: str) -> str:
        return self.notes.get(note, "").removesuffix("\n")


def install(
    sandbox: Sandbox, orders: Orders, package: str, scripts: Mapping[str, str]
) -> dict[str, str]:
    """Put a package's scripts on PATH, by their new names. Returns the variables that they read."""
    sandbox.put({"launching.sh": (files(__package__) / "launching.sh").read_bytes()})
    sandbox.put({f"bin/{name}": (files(package) / f).read_bytes() for name, f in scripts.items()})
    return {
        "FIXIT_ROOT": str(sandbox.root),
        "FIXIT_TEST_TIMEOUT": str(math.ceil(orders.test_timeout)),
        "FIXIT_SELECTING": "1" if orders.selection else "",
    }


def run_probe(
    sandbox: Sandbox, folder: str, path: str, code: str, argv: Sequence[str], timeout: float
) -> Completed:
    """A program can use the project's code only from inside it. No code tries the tool alone."""
    sandbox.put({"probe": code.encode(errors="replace")})
    script = 'mkdir -p "${1%/*}" && cp "$0" "$1" && shift && exec "$@"'
    command = ["sh", "-c", script, str(sandbox.exchange / "probe"), path, *argv]
    return sandbox.run(command if code else [argv[0], "version"], timeout=timeout, cwd=folder)


def as_lines(items: Iterable[str]) -> bytes:
    return "".join(f"{item}\n" for item in items).encode(errors="surrogateescape")


def read_launches(sandbox: Sandbox, folder: str) -> list[Launch]:
    """In the order that they began. Files are named LAUNCH.NOTE, or LAUNCH.ATTEMPT.NOTE."""
    found: defaultdict[str, defaultdict[str, dict[str, str]]]
    found = defaultdict(lambda: defaultdict(dict))
    for file in sandbox.collect(folder):
        if name := re.fullmatch(r"([^.]+)\.(\d*)\.?(\w+)", Path(file.name).name):
            found[name[1]][name[2]][name[3]] = file.read(_MOST_READ).decode(errors="replace")
    return [
        Launch(parts.pop("", {}), tuple(map(_attempt, parts.values()))) for parts in found.values()
    ]


def failed_builds(builds: Iterable[Launch]) -> list[str]:
    return [each["output"] + each["errors"] for each in builds if each["status"] != "0"]


def _attempt(notes: Mapping[str, str]) -> Attempt:
    status, hung, test = (notes.get(name, "").strip() for name in ("status", "hung", "test"))
    return Attempt(notes.get("output", ""), status, hung, test, notes.get("coverage", ""))


def crash(name: str, attempt: Attempt, said: str) -> Failure:
    """For a process that ended during this test."""
    if attempt.hung:
        return Failure(name, error_type="Timeout", message=f"It hung for {attempt.hung} seconds.")
    ending = f"The process ended during this test, with status {attempt.status}."
    return Failure(name, error_type="Crash", message=f"{ending}\n{said.strip()[-2000:]}".strip())


def rooted(root: Path, folder: str, path: str) -> str:
    """A path that was printed in this folder, as a report names it."""
    return posixpath.normpath(posixpath.join(folder, path)).removeprefix(f"{root}/")


def definitions(tree: Tree, keyword: str, names: Iterable[str], glob: str) -> list[Frame]:
    """Where functions of these names begin, for failures that name no place of their own."""
    if not (sought := "|".join(map(re.escape, sorted(set(names))[:_MOST_DEFINITIONS]))):
        return []
    pattern = rf"\b{keyword} +({sought})\("
    matches = ((m, re.search(pattern, m.text)) for m in tree.grep(pattern, [glob], limit=5000))
    return [Frame(match.path, match.line, named[1]) for match, named in matches if named]
