"""Runs `fixit run --model none` on redbench's real bugs, and counts plausible and correct apart.

    .venv/bin/python -m benchmarks.search FOLDER [IDS]

Plausible: redbench's check passes. Correct: the patched files have the maintainers' syntax tree, or
the patch is in `search_labels.json`, which lists those that were model-labelled as equivalent.
"""

import argparse
import ast
import hashlib
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.redbench import redbench

FIXIT = Path(sys.executable).with_name("fixit")
LABELS = Path(__file__).with_name("search_labels.json")


def repair(case, root):
    shutil.rmtree(root / ".git/fixit", ignore_errors=True)  # an earlier run's fix would be reused
    argv = [FIXIT, "run", "--json", "--model", "none", "--", *redbench.test_command(case)]
    began = time.monotonic()
    done = subprocess.run(argv, cwd=root, capture_output=True, text=True)
    result = json.loads(done.stdout or "{}")
    patch = Path(result["patch"]).read_bytes() if result.get("patch") else b""
    return result.get("outcome", "error"), patch, time.monotonic() - began


def is_the_maintainers(case, patch):
    _, red, good = redbench.trees(case)
    with tempfile.TemporaryDirectory() as folder:
        redbench.write_tree(red, Path(folder))
        redbench.run("git", "apply", cwd=Path(folder), stdin=patch)
        patched = {path: Path(folder, path).read_bytes() for path in good}
    return all(
        path.endswith(".py") and ast.dump(ast.parse(patched[path])) == ast.dump(ast.parse(data))
        for path, data in good.items()
        if patched[path] != data
    )


def measure(case, root, history):
    if not root.exists():
        redbench.build(case, root, history)
    outcome, patch, seconds = repair(case, root)
    plausible = bool(patch) and redbench.check(case, patch)[0]
    key = f"{case['id']} {hashlib.sha256(patch).hexdigest()[:12]}"
    labelled = key in json.loads(LABELS.read_text())
    correct = plausible and (labelled or is_the_maintainers(case, patch))
    grade = "correct" if correct else "plausible" if plausible else "failed" if patch else ""
    print(f"{case['id']:32} {outcome:9} {seconds:5.1f} s  {grade}", flush=True)
    if plausible and not correct:  # to compare with `python -m benchmarks.redbench gold ID`
        print(f"Its key for a label: {key}", patch.decode(errors="replace"), sep="\n", flush=True)
    return {"outcome": outcome, "seconds": seconds, "plausible": plausible, "correct": correct}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="where the cases' repositories are kept")
    parser.add_argument("ids", nargs="*", help="all cases by default")
    parser.add_argument(
        "--cases", type=Path, default=Path(redbench.__file__).with_name("cases.json")
    )
    parser.add_argument("--history", action="store_true", help="as in redbench's `make`")
    arguments = parser.parse_args()
    cases = {case["id"]: case for case in json.loads(arguments.cases.read_text())}
    if unknown := set(arguments.ids) - set(cases):
        parser.error(f"no such case: {', '.join(sorted(unknown))}")
    rows = [
        measure(cases[name], arguments.folder.resolve() / name, arguments.history)
        for name in arguments.ids or cases
    ]
    plausible, correct = (sum(row[key] for row in rows) for key in ("plausible", "correct"))
    outcomes = Counter(row["outcome"] for row in rows).most_common()
    print(f"{len(rows)} cases: {plausible} plausible, of which {correct} correct")
    print(", ".join(f"{count} {outcome}" for outcome, count in outcomes))
    print(f"median {statistics.median(row['seconds'] for row in rows):.1f} s")


if __name__ == "__main__":
    main()
