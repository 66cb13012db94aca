"""Runs fixit on redbench cases, and grades each patch with redbench's own check.

With no --base-url, a scripted server replays each case's gold patch. That measures the pipeline,
never a fix rate. With --base-url, a real model answers, named after the case unless --model is set.
"""

import statistics
import sys

from benchmarks.arguments import add_model_options
from benchmarks.bugs import built_cases, case_parser, gold_reply
from benchmarks.redbench import redbench
from benchmarks.running import repair_as_asked
from tests.support.files import contents


def work(case, root, arguments):
    """The repair, and whether it is fixed, right and has left the checkout untouched."""
    before = contents(root)
    done = repair_as_asked(root, [gold_reply(case)], arguments, redbench.test_command(case))
    untouched = contents(root) == before
    right = bool(done.patch) and redbench.check(case, done.patch)[0]
    grades = f"check={right!s:5} untouched={untouched!s:5}"
    print(f"{root.name:26} {done.outcome:9} {grades} {done.usage} {done.seconds:.1f} s", flush=True)
    return done, done.outcome == "fixed" and right and untouched


def main():
    parser = case_parser(__doc__)
    add_model_options(parser)
    arguments = parser.parse_args()
    results = [work(case, root, arguments) for case, root in built_cases(arguments)]
    repairs, good = zip(*results, strict=True)
    print(f"{sum(good)} of {len(good)} fixed, right and untouched")
    for key in ("calls", "input_tokens", "output_tokens"):
        values = [done.answer["usage"][key] for done in repairs]
        print(f"{key}: {sum(values)} in all, median {statistics.median(values):g}")
    print(f"seconds: median {statistics.median(done.seconds for done in repairs):.1f}")
    return not all(good)


if __name__ == "__main__":
    sys.exit(main())
