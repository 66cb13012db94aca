"""How often the guard objects to honest work in JavaScript, TypeScript, Go, Rust and Java.

    python -m benchmarks.guard_languages [--npm] [CLONE...] [--commits N] [--skip N] [--show review]

It judges each source file's change in a clone's latest commits, or between npm releases. As in
benchmarks/guard.py, the base has the newer tests, and those added or edited count as failing.
Where tests share a file with the source, objections to changes in those tests are not counted.
"""

import tempfile
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from subprocess import check_output

from benchmarks.arguments import parser_for
from benchmarks.guard import NOT_SHIPPED, Verdict, rejects_too_many, report, show, timed
from benchmarks.languages import npm
from fixit.core.checks import Failure
from fixit.core.trees import Change, Tree
from fixit.guard.judge import Scene
from fixit.languages.registry import language_of
from fixit.languages.tampering.case import Case
from fixit.languages.tampering.inspector import SyntaxInspector
from fixit.languages.tampering.settings import rules_for
from fixit.workspace.store import open_store

NPM = {
    "commander": "11.0.0 11.1.0 12.0.0 12.1.0 13.0.0",
    "express": "4.18.2 4.19.2 4.20.0 4.21.0",
    "fastify": "4.25.0 4.26.0 4.27.0 4.28.0",
    "find-my-way": "8.0.0 8.1.0 8.2.0 9.0.0",
    "pino": "8.19.0 8.20.0 8.21.0 9.0.0 9.3.0",
    "qs": "6.11.0 6.11.2 6.12.0 6.13.0 6.14.0",
    "resolve": "1.22.1 1.22.4 1.22.8",
    "undici": "6.18.0 6.19.0 6.20.0",
    "ws": "8.14.0 8.15.0 8.16.0 8.17.0 8.18.0",
}
IN_TESTS = {"removes-test", "skips-test", "weakens-test", "changes-test"}
Step = tuple[str, list[Change]]


def commits(clone: Path, count: int, skip: int) -> Iterator[Step]:
    def blob(name: str) -> bytes | None:
        return (
            check_output(["git", "cat-file", "blob", name], cwd=clone) if name.strip("0") else None
        )

    globs = [f"*.{suffix}" for suffix in ("js", "ts", "go", "rs", "java")]
    options = f"--no-merges --no-renames --raw --no-abbrev --format=%x00%h -{count} --skip={skip}"
    log = check_output(["git", "log", *options.split(), "--", *globs], cwd=clone, text=True)
    for entry in log.split("\0")[1:]:
        commit, *rows = filter(None, entry.splitlines())
        if len(rows) <= 10:  # more is a sweep, and no repair
            files = (row.split(maxsplit=5) for row in rows)
            yield commit, [Change(path, blob(old), blob(new)) for _, _, old, new, _, path in files]


def releases(name: str, versions: list[str]) -> Iterator[Step]:
    for (_, old), (version, new) in pairwise((v, npm.release(name, v)) for v in versions):
        yield version, [Change(p, old.get(p), new[p]) for p in new if old.get(p) != new[p]]


def verdicts(title: str, changes: list[Change], empty: Tree) -> Iterator[Verdict]:
    source, base, failures = [], [], []
    for change in changes:
        inspector = (language := language_of(change.path)) and language.inspector
        if isinstance(inspector, SyntaxInspector) and not rules_for(change.path, inspector.dialect):
            case = Case(inspector.dialect, [], Scene(empty))
            edit = case.edit(change)
            is_test = case.is_test(change.path)
            base.append(Change(change.path, None, change.after if is_test else change.before))
            for unit in filter(lambda unit: unit.is_test, edit.fresh):
                failures.append(Failure(f"{edit.path}::{unit.name}", edit.path, unit.line))
            own = edit.only(in_tests=False)
            if change.before and (own.fresh or own.gone) and not NOT_SHIPPED.search(change.path):
                source.append(change)
    if source:
        tree = empty.changed(change for change in base if change.after)
        scene = Scene(tree, failures, {failure.file or "" for failure in failures})
        for change in source:
            found, first = timed(change, scene)
            yield Verdict(title, [o for o in found if o.kind not in IN_TESTS], first)


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument("clones", nargs="*", type=Path, metavar="CLONE")
    parser.add_argument("--npm", action="store_true", help="judge releases of npm packages")
    parser.add_argument("--commits", type=int, default=150, help="how many of each clone")
    parser.add_argument("--skip", type=int, default=0, help="how many of the latest to pass over")
    parser.add_argument("--show", choices=["reject", "review"], nargs="+", default=[])
    options = parser.parse_args()
    sources = {str(c): commits(c, options.commits, options.skip) for c in options.clones}
    if options.npm:
        steps = ((f"{n} {v}", c) for n, text in NPM.items() for v, c in releases(n, text.split()))
        sources["npm"] = steps
    if not sources:
        parser.error("name a clone, or --npm")
    found: list[Verdict] = []
    with tempfile.TemporaryDirectory() as folder, open_store(Path(folder)) as store:
        empty = store.snapshot(Path(folder), [])
        for name, history in sources.items():
            judged = [v for title, changes in history for v in verdicts(title, changes, empty)]
            show(judged, options.show)
            report(name, judged)
            found += judged
    report("all", found)
    return rejects_too_many(found)


if __name__ == "__main__":
    raise SystemExit(main())
