"""fixit against mini-swe-agent, on the same cases and model.

python -m benchmarks.versus FOLDER [fixit|mini] [ID|fresh|hard...] --base-url URL [--model NAME]

Each result is kept in FOLDER with its patch, and is not run again. With no tool, it only reports.
"""

import argparse
import json
import shutil
import statistics
import time
from contextlib import redirect_stdout
from pathlib import Path

from benchmarks.redbench import redbench
from benchmarks.speed.context import environment
from benchmarks.versus.grading import is_right
from benchmarks.versus.meter import Meter
from benchmarks.versus.tools import PEER, TOOLS

SETS = {
    name: [
        case | {"without_changelogs": True}
        for case in json.loads(Path(__file__).with_name(f"{name}.json").read_text())
    ]
    for name in ("fresh", "hard")
}
FIGURES = ("calls", "tokens", "uncached", "cost", "own_seconds", "seconds")


def work(case, tool, folder, arguments):
    root = folder / tool / case["id"]
    shutil.rmtree(root, ignore_errors=True)
    with redirect_stdout(None):
        redbench.make(case, root, case.get("history", False))
    peer = environment(folder / "peer", PEER).parents[1].resolve() if tool == "mini" else None
    with Meter(arguments.base_url) as meter:
        began = time.monotonic()
        patch, outcome = TOOLS[tool](case, root, meter.url, arguments.model or case["id"], peer)
        figures = meter.figures(time.monotonic() - began)
    Path(f"{root}.patch").write_bytes(patch)
    result = {"id": case["id"], "outcome": outcome, "right": is_right(case, patch), **figures}
    Path(f"{root}.json").write_text(json.dumps(result))
    print(tool, result, flush=True)


def report(folder):
    for name, cases in (SETS | {"both": SETS["fresh"] + SETS["hard"]}).items():
        files = ([folder / tool / f"{case['id']}.json" for tool in TOOLS] for case in cases)
        done = [
            [json.loads(f.read_text()) for f in pair]
            for pair in files
            if all(map(Path.exists, pair))
        ]
        for tool, results in zip(TOOLS, zip(*done, strict=True), strict=False):
            right, calls = sum(r["right"] for r in results), [r["calls"] for r in results]
            each = (f"{key} {sum(r[key] for r in results) / max(right, 1):,.1f}" for key in FIGURES)
            print(
                f"{name:5} {tool:5} {right} of {len(results)} right; {sum(calls)} calls,", end=" "
            )
            print(f"median {statistics.median(calls):g}; for each fix: {', '.join(each)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("tool", nargs="?", choices=TOOLS)
    parser.add_argument("ids", nargs="*", help="all cases by default")
    parser.add_argument("--base-url")
    parser.add_argument("--model", help="the case's id by default")
    arguments = parser.parse_args()
    folder, tool = arguments.folder.resolve(), arguments.tool
    for name, cases in SETS.items() if tool else ():
        for case in cases:
            is_wanted = not arguments.ids or {name, case["id"]} & {*arguments.ids}
            if is_wanted and not (folder / tool / f"{case['id']}.json").exists():
                work(case, tool, folder, arguments)
    report(folder)


main()
