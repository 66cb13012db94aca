"""Runs fixit on redbench cases, and grades each patch with redbench's own check.

With no --base-url, a scripted server replays each case's gold patch. That measures the pipeline,
never a fix rate. With --base-url, a real model answers, named after the case unless --model is set.
"""

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.redbench import redbench
from tests.support.files import contents
from tests.support.model_server import ScriptedServer

FIXIT = Path(sys.executable).with_name("fixit")
CASES = Path(redbench.__file__).with_name("cases.json")


class NoRunError(Exception):
    """fixit stopped before it began a run."""


def reply_with(diff):
    return f"The maintainers' change.\n\n````diff\n{diff.decode()}````\n"


def gold_reply(case):
    return reply_with(redbench.diff(*redbench.trees(case)[1:]))


def add_model_options(parser):
    parser.add_argument("--sandbox", default="auto")
    parser.add_argument("--base-url")
    parser.add_argument("--model")


def run_fixit(name, root, reply, command, arguments, env=None):
    """fixit's own result, with the time, the model's requests and whether it changed a file."""
    shutil.rmtree(root / ".git/fixit", ignore_errors=True)  # or its fix would be used again
    before = contents(root)
    with ScriptedServer([reply]) as server:
        options = ["--model", arguments.model or f"openai:{name}", "--json"]
        options += ["--base-url", arguments.base_url or server.url, "--sandbox", arguments.sandbox]
        argv = [FIXIT, "run", *options, "--", *command]
        began = time.monotonic()
        done = subprocess.run(argv, cwd=root, env=env, capture_output=True, text=True)
        seconds = time.monotonic() - began
    result = json.loads(done.stdout or "{}")
    if "run" not in result:
        raise NoRunError(f"{name}: {done.stderr}")
    untouched = contents(root) == before
    return result | {"seconds": seconds, "untouched": untouched, "requests": server.requests}


def work(case, root, arguments):
    result = run_fixit(case["id"], root, gold_reply(case), redbench.test_command(case), arguments)
    patch = Path(result["patch"]).read_bytes() if result["patch"] else None
    return result | {"right": bool(patch) and redbench.check(case, patch)[0]}


def case_parser(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", type=Path, help="where the cases' repositories are kept")
    parser.add_argument("ids", nargs="*", help="all cases by default")
    parser.add_argument("--cases", type=Path, default=CASES)
    parser.add_argument("--history", action="store_true")
    add_model_options(parser)
    return parser


def built_cases(arguments):
    for case in json.loads(arguments.cases.read_text()):
        if case["id"] in arguments.ids or not arguments.ids:
            if not (root := arguments.folder.resolve() / case["id"]).exists():
                redbench.build(case, root, arguments.history)
            yield case, root


def main():
    arguments = case_parser(__doc__).parse_args()
    results = []
    for case, root in built_cases(arguments):
        result = work(case, root, arguments)
        results.append(result)
        usage = result["usage"]
        print(
            f"{case['id']:26} {result['outcome']:9} check={result['right']!s:5}"
            f" untouched={result['untouched']!s:5} calls={usage['calls']}"
            f" in={usage['input_tokens']} out={usage['output_tokens']} {result['seconds']:.1f} s",
            flush=True,
        )
    good = sum(r["outcome"] == "fixed" and r["right"] and r["untouched"] for r in results)
    print(f"{good} of {len(results)} fixed, right and untouched")
    for key in ("calls", "input_tokens", "output_tokens"):
        values = [result["usage"][key] for result in results]
        print(f"{key}: {sum(values)} in all, median {statistics.median(values):g}")
    print(f"seconds: median {statistics.median(result['seconds'] for result in results):.1f}")
    return good != len(results)


if __name__ == "__main__":
    sys.exit(main())
