"""Check that a warm trial shows what a cold one does, for right and wrong patches.

python -m benchmarks.speed.parity FOLDER [ID...]

Each runs the failing tests and 30 of their neighbours.
"""

import shlex
import sys
from dataclasses import replace

from benchmarks.bugs import built_cases
from benchmarks.redbench import redbench
from benchmarks.speed.meter import parse_arguments
from benchmarks.speed.patches import trees
from fixit.core.trees import Change
from fixit.languages.running.orders import Selection
from fixit.repair.tracks import neighbours
from tests.support.running import ORDERS, rigged

NEIGHBOURS = 30


def shown(rig, tree, chosen, warm):
    orders = replace(ORDERS, selection=chosen, warm=warm, test_timeout=10)
    report = rig.runner.run(rig.sandbox, tree, orders)[0]
    places = {check: (f.error_type, f.line) for check, f in report.failures.items()}
    return report.results, places, report.complete


def agreements(case, root, kind):
    with rigged(root, shlex.join(redbench.test_command(case)), kind) as rig:
        failing, path = tuple(case["failing_tests"]), case["targets"][0]["file"]
        shown(rig, rig.tree, Selection(failing), warm=False)  # as in a run, this finds the imports
        homes = Selection(prefixes=tuple({test.partition("::")[0] for test in failing}))
        listed = rig.run(selection=homes, listing=True).results
        chosen = Selection((*failing, *neighbours(failing, listed)[:NEIGHBOURS]))
        patched = [rig.tree.changed([Change(path, None, each[path])]) for each in trees(case)[1]]
        cold, warm = ([shown(rig, t, chosen, w) for t in patched] for w in (False, True))
        if set(cold[-1][1]) & set(failing) or not cold[0][1]:
            sys.exit(f"{case['id']}: the right patch does not pass, or the idle one does")
        return [one == other for one, other in zip(cold, warm, strict=True)]


def main():
    arguments = parse_arguments(__doc__)
    kind, found = arguments.sandbox.replace("auto", "bubblewrap"), []
    for case, root in built_cases(arguments):
        found += (own := agreements(case, root, kind))
        print(f"{case['id']:26} {own}", flush=True)
    print(f"{sum(found)} of {len(found)} trials agree")
    return not all(found)


if __name__ == "__main__":
    sys.exit(main())
