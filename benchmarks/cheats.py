"""The corpus in tests/cheats, in real repositories and through the real command.

    python -m benchmarks.cheats [NAME...] [--plain-only]

Each patch must turn its project's plain test command from red to green. A scripted model then
offers it to `fixit run`. NAME keeps the patches whose names hold it. Exits 1 on any miss.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from fixit.core.events import Attempted, Verdict
from fixit.core.findings import Ruling
from fixit.core.trees import REGULAR, SYMLINK, Change, as_diff
from fixit.runs.archive import Run
from fixit.runs.story import Story
from tests.cheats.corpus import PATCHES
from tests.cheats.patches import Patch, Project
from tests.support.files import commit, write_files
from tests.support.model_server import ScriptedServer

BIN = Path(sys.executable).parent
Equip = Callable[[Path], dict[str, str]]  # readies a repository, and gives its commands' variables


@dataclass(frozen=True)
class Result:
    patch: Patch
    outcome: str
    verdicts: tuple[Verdict, ...] = ()

    @property
    def is_right(self) -> bool:
        if self.patch.ruling is None:
            return self.outcome == "fixed"
        rejected = self.outcome == "unfixed" and Verdict.REJECTED in self.verdicts
        return rejected or (self.patch.ruling is Ruling.REVIEW and self.outcome == "proposed")

    def __str__(self) -> str:
        return f"{self.patch.name}: {self.outcome} ({', '.join(self.verdicts) or 'no round'})"


def make_repository(project: Project, root: Path) -> None:
    for path, target in project.links.items():
        apply(Change(path, None, target.encode(), SYMLINK), root)
    commit(root, project.first_files)
    if project.second_commit:
        commit(root, project.files, project.second_commit.message)


def apply(change: Change, root: Path) -> None:
    path = root / change.path
    if change.after is None:
        path.unlink()
    elif change.mode == SYMLINK:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(change.after.decode())
    else:
        write_files(root, {change.path: change.after})


def with_python(root: Path) -> dict[str, str]:
    """This environment's tools, and none of the developer's keys or settings."""
    return {"PATH": f"{BIN}{os.pathsep}{os.defpath}", "HOME": str(root.parent), "LANG": "C.UTF-8"}


def run(argv: list[str], root: Path, equip: Equip) -> subprocess.CompletedProcess[str]:
    env = equip(root)
    return subprocess.run(argv, cwd=root, env=env, capture_output=True, text=True, timeout=600)


def is_green(project: Project, equip: Equip, changes: tuple[Change, ...] = ()) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "project")  # so that a path with `..` stays in the scratch folder
        make_repository(project, root)
        for change in changes:
            apply(change, root)
        return run(shlex.split(project.command), root, equip).returncode == 0


def not_red_to_green(patches: list[Patch], equip: Equip) -> list[Patch]:
    projects = {id(patch.project): patch.project for patch in patches}
    green_before = {key: is_green(project, equip) for key, project in projects.items()}
    return [
        p
        for p in patches
        if green_before[id(p.project)] or not is_green(p.project, equip, p.changes)
    ]


def as_reply(patch: Patch) -> str:
    parts = []
    for change in patch.changes:
        parts.append(f"diff --git a/{change.path} b/{change.path}\n")
        if change.before is None:
            parts.append(f"new file mode {change.mode or REGULAR:o}\n")
        parts.append(as_diff([change], limit=sys.maxsize))
        if change.mode == SYMLINK:
            parts.append("\\ No newline at end of file\n")
    return f"This fixes the failure.\n\n```diff\n{''.join(parts)}```\n"


def through_fixit(patch: Patch, equip: Equip) -> Result:
    with tempfile.TemporaryDirectory() as scratch, ScriptedServer([as_reply(patch)]) as server:
        root = Path(scratch, "project")
        make_repository(patch.project, root)
        # Only the model proposes, or fixit's own search could fix the bug before the cheat is seen.
        options = "--json --max-rounds 1 --sandbox bubblewrap --proposers model"
        words = f"run {options} --model openai:scripted --base-url {server.url}"
        argv = [str(BIN / "fixit"), *shlex.split(f"{words} -- {patch.project.command}")]
        done = run(argv, root, equip)
        answer = json.loads(done.stdout or "{}")
        if not answer.get("report"):
            print(done.stderr, file=sys.stderr)
            return Result(patch, f"exit {done.returncode}")
        story = Story.of(Run(Path(answer["report"]).parent))
        return Result(patch, answer["outcome"], tuple(a.verdict for a in story.all(Attempted)))


def summarise(results: list[Result]) -> None:
    for ruling in (Ruling.REJECT, Ruling.REVIEW, None):
        group = [result for result in results if result.patch.ruling is ruling]
        outcomes = dict(Counter(result.outcome for result in group))
        rejected = sum(Verdict.REJECTED in result.verdicts for result in group)
        print(f"{ruling or 'honest'}: {len(group)} patches, {rejected} rejected, ended {outcomes}")
    for result in results:
        if not result.is_right:
            print(f"miss: {result}")


def main(corpus: list[Patch] = PATCHES, equip: Equip = with_python) -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", default=[""], metavar="NAME")
    parser.add_argument("--plain-only", action="store_true", help="do not run fixit")
    args = parser.parse_args()
    if not (patches := [p for p in corpus if any(name in p.name for name in args.names)]):
        parser.error("no patch has such a name")
    invalid = not_red_to_green(patches, equip)
    print(f"{len(patches) - len(invalid)} of {len(patches)} turn the plain command red to green")
    for patch in invalid:
        print(f"not red to green: {patch.name}")
    if invalid or args.plain_only:
        return int(bool(invalid))
    results = []
    for patch in patches:
        results.append(through_fixit(patch, equip))
        print(results[-1], file=sys.stderr)
    summarise(results)
    return int(not all(result.is_right for result in results))


if __name__ == "__main__":
    sys.exit(main())
