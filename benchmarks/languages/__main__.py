"""Runs fixit on bugs in third-party code, and grades each patch with the plain test command.

With no --base-url, a scripted server replays each case's right patch. That measures the pipeline,
never a fix rate. With --base-url, a real model answers, named after the case unless --model is set.
A NAME is a language or a case.
"""

import statistics
import subprocess
import sys
from dataclasses import dataclass

from benchmarks.arguments import add_model_options, folder_parser
from benchmarks.languages import cases, go, java, javascript, rust, typescript
from benchmarks.running import NoRunError, repair_as_asked, reply_with
from tests.support.files import contents
from tests.support.project import prompt_text

LANGUAGES = {
    "go": go,
    "java": java,
    "javascript": javascript,
    "rust": rust,
    "typescript": typescript,
}


@dataclass(frozen=True)
class Result:
    good: bool = False  # fixed, right and untouched
    shown: bool | None = None  # the faulty function is in the first prompt; None if none was seen
    seconds: float = 0.0


def work(language, case, root, arguments):
    reply, before = reply_with(cases.right_patch(root).read_bytes()), contents(root)
    done = repair_as_asked(root, [reply], arguments, (), cases.environment(language))
    untouched = contents(root) == before
    right = bool(done.patch) and cases.turns_green(language, root, done.answer["patch"])
    shown = is_shown(case, root, prompt_text(done.requests[0])) if done.requests else None
    print(
        f"{case.id:26} {done.outcome:9} check={right!s:5} untouched={untouched!s:5}"
        f" shown={shown!s:5} {done.usage} {done.seconds:.1f} s"
    )
    return Result(done.outcome == "fixed" and right and untouched, shown, done.seconds)


def is_shown(case, root, prompt):
    return all(line in prompt for line in cases.faulty_lines(case, root))


def attempt(language, case, arguments):
    root = arguments.folder / case.id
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
    parser = folder_parser(__doc__)
    parser.add_argument("--build-only", action="store_true")
    add_model_options(parser)
    arguments = parser.parse_intermixed_args()
    sys.stdout.reconfigure(line_buffering=True)
    wanted = set(arguments.names)
    ids = {case.id for language in LANGUAGES.values() for case in language.CASES}
    if unknown := wanted - ids - LANGUAGES.keys():
        parser.error(f"no such language or case: {', '.join(sorted(unknown))}")
    results = {}
    for name, language in LANGUAGES.items():
        for case in (case for case in language.CASES if not wanted or wanted & {name, case.id}):
            results.setdefault(name, []).append(attempt(language, case, arguments))
    for name in () if arguments.build_only else results:
        summarise(name, results[name])
    return not all(result.good for each in results.values() for result in each)


if __name__ == "__main__":
    sys.exit(main())
