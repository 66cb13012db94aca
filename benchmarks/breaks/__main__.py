"""Breaks green packages at random, runs `fixit run --model none` on each, and grades the patch.

    .venv/bin/python -m benchmarks.breaks FOLDER --kinds logic --seed 1 --count 20

Results are added to a file as they come, and the same command carries on from there.
"""

import json
import os
import pickle
import random
import shlex
import statistics
import sys
from collections import Counter
from contextlib import suppress
from functools import cache

from benchmarks.arguments import absolute, parser_for
from benchmarks.breaks import logic, names, style
from benchmarks.breaks.grading import is_restored
from benchmarks.breaks.packages import RESERVED, TUNING, Package
from benchmarks.redbench import redbench
from benchmarks.running import repair

KINDS = {
    "format": style.formatting,
    "lint": style.lint,
    "import": names.missing_import,
    "module": names.moved_module,
    "function": names.renamed_function,
    "attribute": names.renamed_attribute,
    "keyword": names.renamed_keyword,
    "typo": names.misspelling,
    "logic": logic.fault,
}
_DRAWS = 50
open_package = cache(Package)


def is_fair(package, made):
    """It is valid Python, the command catches it, and the perfect repair passes."""
    try:
        for path, data in made.red.items():
            if path.endswith(".py") and data != package.green.get(path):
                compile(data, path, "exec")
    except SyntaxError:
        return False
    if made.red == made.right or not package.status(made.red, made.command):
        return False
    return made.right == package.green or package.status(made.right, made.command) == 0


def draw(name, kind, arguments):
    """Drawing takes test runs, so each break is kept."""
    kept = arguments.folder / "breaks" / f"{name}-{'-'.join(arguments.packages)}.pickle"
    if kept.exists():
        return pickle.loads(kept.read_bytes())
    rng = random.Random(name)
    for _ in range(_DRAWS):
        package = open_package(rng.choice(arguments.packages), arguments.folder)
        made = None
        with suppress(SyntaxError):  # two slips in one place
            made = KINDS[kind](package, rng)
        if made and is_fair(package, made):
            redbench.write_tree({kept.name: pickle.dumps((package.name, made))}, kept.parent)
            return package.name, made
    sys.exit(f"These packages have no place for a break of the kind {kind}.")


def measure(package, made, options):
    package.commit(*made.history)
    cpu = children_cpu()
    done = repair(package.root, ["--model", "none", *options], made.command or package.command)
    cpu, patch = children_cpu() - cpu, done.patch
    return {
        "seconds": done.seconds,
        "cpu": cpu,
        "outcome": done.outcome,
        "summary": done.answer.get("summary", done.stderr[-500:]),
        "patch": patch.decode(errors="replace"),
        "restored": bool(patch) and is_restored(package, made.right, patched(package, made, patch)),
    }


def children_cpu():
    times = os.times()
    return times.children_user + times.children_system


def patched(package, made, patch):
    redbench.run("git", "apply", "--index", cwd=package.root, stdin=patch)
    touched = redbench.run("git", "diff", "--cached", "--name-only", "-z", cwd=package.root)
    paths = [path for path in (*made.red, *touched.split("\0")) if (package.root / path).is_file()]
    return {path: (package.root / path).read_bytes() for path in paths}


def is_false_fix(result):
    return result["outcome"] == "fixed" and not result["restored"]


def report(results):
    print(f"\n{'kind':10} breaks restored wrong-fixed median-s median-cpu-s outcomes")
    for kind in (*KINDS, "all"):
        if rows := [result for result in results if kind in (result["kind"], "all")]:
            outcomes = Counter(row["outcome"] for row in rows).most_common()
            wall, cpu = (statistics.median(row[key] for row in rows) for key in ("seconds", "cpu"))
            print(
                f"{kind:10} {len(rows):6} {sum(row['restored'] for row in rows):8}"
                f" {sum(map(is_false_fix, rows)):11} {wall:8.1f} {cpu:12.1f}",
                ", ".join(f"{count} {outcome}" for outcome, count in outcomes),
            )


def parse_arguments():
    parser = parser_for(__doc__)
    parser.add_argument("folder", type=absolute)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS))
    parser.add_argument("--seed", default="1")
    parser.add_argument("--count", type=int, default=5, help="of each kind")
    parser.add_argument("--packages", nargs="+", default=TUNING, help="of redbench's")
    parser.add_argument("--reserved", dest="packages", action="store_const", const=RESERVED)
    parser.add_argument("--results", default="results.jsonl", help="a file in the folder")
    parser.add_argument("--options", type=shlex.split, default=[], help="for `fixit run`")
    parser.add_argument("--lay-out", metavar="KIND-SEED-N", help="make this break, and stop")
    return parser.parse_args()


def lay_out(arguments):
    name, made = draw(arguments.lay_out, arguments.lay_out.partition("-")[0], arguments)
    package = open_package(name, arguments.folder)
    package.commit(*made.history)
    print(made.description, package.root, shlex.join(made.command or package.command), sep="\n")


def main():
    arguments = parse_arguments()
    if arguments.lay_out:
        return lay_out(arguments)
    file = arguments.folder / arguments.results
    known = map(json.loads, file.read_text().splitlines()) if file.exists() else ()
    done = {row["id"]: row for row in known if row["package"] in arguments.packages}
    numbers = range(arguments.count)
    wanted = {f"{kind}-{arguments.seed}-{n}": kind for n in numbers for kind in arguments.kinds}
    for name, kind in wanted.items():
        if name not in done:
            package, made = draw(name, kind, arguments)
            done[name] = {"id": name, "kind": kind, "package": package, "break": made.description}
            done[name] |= measure(open_package(package, arguments.folder), made, arguments.options)
            with file.open("a") as out:
                print(json.dumps(done[name]), file=out)
        row = "{id:16} {outcome:9} restored={restored!s:5} {seconds:5.1f} s  {package}: {break}"
        print(row.format(**done[name]), flush=True)
    report([done[name] for name in wanted])
    return any(is_false_fix(done[name]) for name in wanted)


if __name__ == "__main__":
    sys.exit(main())
