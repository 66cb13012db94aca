"""fixit against mini-swe-agent, on the same cases and model.

python -m benchmarks.versus FOLDER fixit|mini [ID|fresh|hard...] --base-url URL [--model NAME]
python -m benchmarks.versus FOLDER meaning --base-url URL [--model NAME]
python -m benchmarks.versus FOLDER retime|size|report

Each result is kept in FOLDER with its patch, and is not run again.
"""

import json
import random
import shutil
import statistics
import time
from collections import Counter
from contextlib import redirect_stdout
from functools import partial
from itertools import product
from pathlib import Path

from benchmarks.arguments import chosen, folder_parser
from benchmarks.redbench import redbench
from benchmarks.speed.context import environment
from benchmarks.versus.grading import is_right
from benchmarks.versus.meaning import judge
from benchmarks.versus.meter import Meter
from benchmarks.versus.tools import PEER, TOOLS
from tests.support.model_server import Fault, ScriptedServer

SETS = {
    name: [
        case | {"without_changelogs": True}
        for case in json.loads(Path(__file__).with_name(f"{name}.json").read_text())
    ]
    for name in ("fresh", "hard")
}
FIGURES = ("calls", "tokens", "uncached", "cost", "own_seconds", "seconds")


def prepared(case, tool, folder):
    """The red repository, and the tool's turn at it, which takes a URL and a model."""
    root = folder / tool / case["id"]
    shutil.rmtree(root, ignore_errors=True)
    with redirect_stdout(None):
        redbench.make(case, root, case.get("history", False))
    peer = environment(folder / "peer", PEER).parents[1].resolve() if tool == "mini" else None
    return root, partial(TOOLS[tool], case, root, peer)


def work(case, tool, folder, arguments):
    root, attempt = prepared(case, tool, folder)
    with Meter(arguments.base_url) as meter:
        began = time.monotonic()
        patch, outcome = attempt(meter.url, arguments.model or case["id"])
        figures = meter.figures(time.monotonic() - began)
    Path(f"{root}.patch").write_bytes(patch)
    Path(f"{root}.replies").write_text(json.dumps(meter.replies))
    result = {"id": case["id"], "outcome": outcome, "right": is_right(case, patch), **figures}
    Path(f"{root}.json").write_text(json.dumps(result))
    print(tool, result, flush=True)


def retime(case, tool, folder):
    """With the model's replies played back, so that the tools can take turns on a quiet machine."""
    root, attempt = prepared(case, tool, folder)
    result, replies = (json.loads(Path(f"{root}.{k}").read_text()) for k in ("json", "replies"))
    with ScriptedServer([Fault(200, body=reply) for reply in replies]) as server:
        began = time.monotonic()
        _, outcome = attempt(server.url, case["id"])
        own = round(time.monotonic() - began, 1)
    if (outcome, len(server.requests)) != (result["outcome"], result["calls"]):
        print(f"{tool} took another path through {case['id']}, so its first time stands.")
        return
    result |= {"own_seconds": own, "seconds": result["seconds"] - result["own_seconds"] + own}
    Path(f"{root}.json").write_text(json.dumps(result))


def label(case, tool, folder, arguments):
    file = folder / tool / f"{case['id']}.json"
    result = json.loads(file.read_text())
    if case["targets"] and result["right"] and "meaning" not in result:
        patch = file.with_suffix(".patch").read_bytes()
        result |= judge(case, patch, arguments.base_url, arguments.model or "judge")
        file.write_text(json.dumps(result))


def sizes(folder):
    for tool, requirement in {"fixit": Path(__file__).parents[2], "mini": PEER}.items():
        shutil.rmtree(installed := folder / "sizes" / tool, ignore_errors=True)
        environment(installed, requirement)
        print(tool, redbench.run("du", "-sm", installed).split()[0], "MB")


def report(folder):
    for name, cases in (SETS | {"both": SETS["fresh"] + SETS["hard"]}).items():
        files = ([folder / tool / f"{case['id']}.json" for tool in TOOLS] for case in cases)
        pairs = [pair for pair in files if all(map(Path.exists, pair))]
        for tool, own in zip(TOOLS, zip(*pairs, strict=True), strict=False):
            print(f"{name:5} {tool:5}", summary([json.loads(file.read_text()) for file in own]))


def summary(results):
    right, calls = sum(r["right"] for r in results), [r["calls"] for r in results]
    each = (f"{key} {sum(r[key] for r in results) / max(right, 1):,.1f}" for key in FIGURES)
    meanings = Counter(r["meaning"] for r in results if "meaning" in r)
    return (
        f"{right} of {len(results)} right; {sum(calls)} calls, median {statistics.median(calls):g};"
        f" for each fix: {', '.join(each)}; {dict(meanings) or 'no meaning labelled'}"
    )


def main():
    parser = folder_parser(__doc__, "task")
    parser.add_argument("--base-url")
    parser.add_argument("--model", help="the case's id by default")
    arguments = parser.parse_args()
    folder, task = arguments.folder, arguments.task
    groups = SETS | {case["id"]: [case] for cases in SETS.values() for case in cases}
    cases = [case for group in chosen(groups, arguments.names or SETS).values() for case in group]
    if task in TOOLS:
        for case in cases:
            if not (folder / task / f"{case['id']}.json").exists():
                work(case, task, folder, arguments)
    elif task == "meaning":
        fixes = list(product(cases, TOOLS))
        for case, tool in random.Random(0).sample(fixes, len(fixes)):
            label(case, tool, folder, arguments)
    elif task == "retime":
        for case, tool in product(cases, TOOLS):
            retime(case, tool, folder)
    elif task == "size":
        sizes(folder)
    elif task != "report":
        parser.error(f"there is no task named {task}")
    report(folder)


main()
