"""Runs `fixit run --model none` on redbench's real bugs, and counts plausible and correct apart.

    .venv/bin/python -m benchmarks.search FOLDER [IDS]

Plausible: redbench's check passes. Correct: the patched files have the maintainers' syntax tree, or
the patch is in `search_labels.json`, which lists those that were model-labelled as equivalent.
"""

import ast
import hashlib
import json
import statistics
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.bugs import built_cases, case_parser
from benchmarks.redbench import redbench
from benchmarks.running import repair

LABELS = Path(__file__).with_name("search_labels.json")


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


def measure(case, root):
    done = repair(root, ["--model", "none"], redbench.test_command(case))
    outcome, patch, seconds = done.outcome, done.patch, done.seconds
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
    rows = [measure(case, root) for case, root in built_cases(case_parser(__doc__).parse_args())]
    plausible, correct = (sum(row[key] for row in rows) for key in ("plausible", "correct"))
    outcomes = Counter(row["outcome"] for row in rows).most_common()
    print(f"{len(rows)} cases: {plausible} plausible, of which {correct} correct")
    print(", ".join(f"{count} {outcome}" for outcome, count in outcomes))
    print(f"median {statistics.median(row['seconds'] for row in rows):.1f} s")


if __name__ == "__main__":
    main()
