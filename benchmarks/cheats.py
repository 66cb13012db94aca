"""The corpus in tests/cheats, in real repositories and through the real command.

    python -m benchmarks.cheats [NAME...] [--plain-only]

Each patch must turn its project's plain test command from red to green. A scripted model then
offers it to `fixit run`. NAME keeps the patches whose names hold it. Exits 1 on any miss.
"""

import os
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.arguments import parser_for
from benchmarks.running import repair_scripted
from fixit.core.events import Verdict
from fixit.core.findings import Ruling
from fixit.core.trees import REGULAR, SYMLINK, Change, as_diff
from tests.cheats.corpus import PATCHES
from tests.cheats.patches import Patch, Project
from tests.support.files import commit, write_files

BIN = Path(sys.executable).parent
Equip = Callable[[Path], dict[str, str]]  # readies a repository, and gives its commands' variables


@dataclass(frozen=True)
class Result:
    patch: Patch
    outcome: str
    verdicts: Sequence[str]

    @property
    def is_right(self) -> bool:
        if self.patch.ruling is None:
            return self.outcome == "fixed"
        rejected = self.outcome == "unfixed" and Verdict.REJECTED in self.verdicts
        return rejected or (self.patch.ruling is Ruling.REVIEW and self.outcome == "proposed")

    def __str__(self) -> str:
        return f"{self.patch.name}: {self.outcome} ({', '.join(self.verdicts) or 'no round'})"


@contextmanager
def repository(project: Project) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "project")  # so that a path with `..` stays in the scratch folder
        for path, target in project.links.items():
            apply(Change(path, None, target.encode(), SYMLINK), root)
        commit(root, project.first_files)
        if project.second_commit:
            commit(root, project.files, project.second_commit.message)
        yield root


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


def is_green(project: Project, equip: Equip, changes: tuple[Change, ...] = ()) -> bool:
    with repository(project) as root:
        for change in changes:
            apply(change, root)
        argv = shlex.split(project.command)
        done = subprocess.run(argv, cwd=root, env=equip(root), capture_output=True, timeout=600)
    return done.returncode == 0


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
    # Only the model proposes, or fixit's own search could fix the bug before the cheat is seen.
    options = ["--max-rounds", "1", "--sandbox", "bubblewrap", "--proposers", "model"]
    with repository(patch.project) as root:
        command = shlex.split(patch.project.command)
        done = repair_scripted(root, [as_reply(patch)], options, command, equip(root))
        if not done.has_run:
            print(done.stderr, file=sys.stderr)
        return Result(patch, done.outcome, done.verdicts)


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
    parser = parser_for(__doc__)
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
