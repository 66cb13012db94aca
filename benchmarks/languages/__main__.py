"""Runs fixit on bugs in third-party code, and grades each patch with the plain test command.

With no --base-url, a scripted server replays each case's right patch. That measures the pipeline,
never a fix rate. With --base-url, a real model answers, named after the case unless --model is set.
"""

import argparse
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from benchmarks.languages import cases
from benchmarks.replay import NoRunError, add_model_options, reply_with, run_fixit


@dataclass(frozen=True)
class Result:
    good: bool = False  # fixed, right and untouched
    shown: bool | None = None  # the faulty function is in the first prompt; None if none was seen
    seconds: float = 0.0


def work(language, case, root, arguments):
    reply = reply_with(cases.right_patch(root).read_bytes())
    command = () if case.bare else language.command(case)
    env = cases.environment(language, root.parent)
    run = run_fixit(case.id, root, reply, command, arguments, env)
    right = bool(run["patch"]) and cases.turns_green(language, case, root, run["patch"])
    shown = is_shown(case, root, run["requests"][0]) if run["requests"] else None
    print(
        f"{case.id:26} {run['outcome']:9} check={right!s:5} untouched={run['untouched']!s:5}"
        f" shown={shown!s:5} calls={run['usage']['calls']} {run['seconds']:.1f} s"
    )
    return Result(run["outcome"] == "fixed" and right and run["untouched"], shown, run["seconds"])


def is_shown(case, root, request):
    prompt = "\n".join(str(message["content"]) for message in request["messages"])
    return all(line in prompt for line in cases.faulty_lines(case, root))


def attempt(language, case, arguments):
    root = arguments.folder.resolve() / case.id
    try:
        if not cases.right_patch(root).exists():
            cases.build(language, case, root)
        if not arguments.build_only:
            return work(language, case, root, arguments)
    except (cases.BadCaseError, NoRunError, subprocess.SubprocessError) as error:
        print(f"{case.id:26} {error}")
        return Result()
    print(f"{case.id:26} built")
    return Result(good=True)


def summarise(name, results):
    prompts = [result.shown for result in results if result.shown is not None]
    print(
        f"{name}: {sum(r.good for r in results)} of {len(results)} fixed, right and untouched;"
        f" the faulty function is in {sum(prompts)} of {len(prompts)} first prompts;"
        f" median {statistics.median(result.seconds for result in results):.1f} s"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the cases' repositories are kept")
    parser.add_argument("names", nargs="*", help="languages and ids; all cases by default")
    parser.add_argument("--build-only", action="store_true")
    add_model_options(parser)
    arguments = parser.parse_intermixed_args()
    sys.stdout.reconfigure(line_buffering=True)
    languages, wanted = cases.languages(), set(arguments.names)
    ids = {case.id for language in languages.values() for case in language.CASES}
    if unknown := wanted - ids - languages.keys():
        parser.error(f"no such language or case: {', '.join(sorted(unknown))}")
    results = {}
    for name, language in languages.items():
        for case in (case for case in language.CASES if not wanted or wanted & {name, case.id}):
            results.setdefault(name, []).append(attempt(language, case, arguments))
    for name in () if arguments.build_only else results:
        summarise(name, results[name])
    return not all(result.good for each in results.values() for result in each)


if __name__ == "__main__":
    sys.exit(main())
