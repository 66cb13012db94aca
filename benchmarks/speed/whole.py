"""Time a whole run with an instant, right model against a plain run of the suite.

python -m benchmarks.speed.whole FOLDER [ID...]

The plain run is CI's: in a checkout that has no bytecode of its own. Memory is the peak of the
largest process, be it fixit or the tests.
"""

import shutil
import statistics
import sys

from benchmarks.bugs import built_cases, gold_reply
from benchmarks.redbench import redbench
from benchmarks.running import forget_runs, model_options, run_command
from benchmarks.speed.meter import measure, parse_arguments
from tests.support.model_server import ScriptedServer

RED_IS_FINE = ["sh", "-c", '"$@" || [ $? = 1 ]', "sh"]


def plain(case, root):
    for folder in [p for p in root.rglob("__pycache__") if ".venv" not in p.parts]:
        shutil.rmtree(folder)
    tests = [*redbench.test_command(case), "-p", "no:cacheprovider"]
    return measure([*RED_IS_FINE, "env", "PYTHONDONTWRITEBYTECODE=1", *tests], root, " failed")


def repaired(case, root, sandbox):
    forget_runs(root)
    with ScriptedServer([gold_reply(case)]) as server:
        options = [*model_options(server.url), "--sandbox", sandbox]
        command = run_command(options, redbench.test_command(case))
        return measure(command, root, '"outcome": "fixed"')


def main():
    arguments = parse_arguments(__doc__)
    shares, peaks = [], []
    for case, root in built_cases(arguments):
        suite, whole = plain(case, root), repaired(case, root, arguments.sandbox)
        shares.append(whole.seconds / (2.5 * suite.seconds + 3))
        peaks.append(whole.megabytes)
        print(
            f"{case['id']:26} suite {suite.seconds:5.2f} s  {whole}  {shares[-1]:.2f}", flush=True
        )
    within = sum(share <= 1 for share in shares)
    print(f"{within} of {len(shares)} within 2.5 suites and 3 s; at most {max(peaks):.0f} MB")
    print(f"share of that budget: median {statistics.median(shares):.2f}, most {max(shares):.2f}")


if __name__ == "__main__":
    sys.exit(main())
