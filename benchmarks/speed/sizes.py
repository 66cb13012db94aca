"""Time the start of the quick commands, and whole runs at ten times the files, tests or failures.

python -m benchmarks.speed.sizes
"""

import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.speed.meter import measure
from tests.support.model_server import ScriptedServer
from tests.support.project import CALC, FIX, FIXIT, Project, model_options

USUAL = {"files": 1000, "tests": 1000, "failures": 50}
STARTS = 21


def files_of(files, tests, failures):
    cases = {"double(n) == 2 * n": tests, "add(n, 1) == n + 1": failures}
    module = "import calc, pytest\n" + "".join(
        f"@pytest.mark.parametrize('n', range({count}))\n"
        f"def test_{claim.partition('(')[0]}(n):\n    assert calc.{claim}\n"
        for claim, count in cases.items()
    )
    others = {
        f"src/parts/p{n // 50}/m{n}.py": f"def f{n}():\n    return {n}\n" for n in range(files)
    }
    return others | {"src/calc.py": CALC, "tests/test_calc.py": module}


def whole_run(root, sizes):
    Project(root, files_of(**sizes))
    with ScriptedServer([FIX]) as server:
        command = [FIXIT, "run", *model_options(server), "--sandbox", "bubblewrap"]
        return measure(command, root, '"outcome": "fixed"')


def starts(root):
    commands = {
        "import typer": ([sys.executable, "-c", "import typer; print('done')"], "done"),
        "fixit --help": ([FIXIT, "--help"], "Usage"),
        "fixit runs": ([FIXIT, "runs"], "fixed"),
    }
    rounds = [
        [measure(c, root, seen).seconds for c, seen in commands.values()] for _ in range(STARTS)
    ]
    medians = [statistics.median(each) * 1000 for each in zip(*rounds, strict=True)]
    for name, median in zip(commands, medians, strict=True):
        print(f"{name:14} {median:4.0f} ms  {median - medians[0]:+4.0f} ms")


def main():
    with tempfile.TemporaryDirectory() as scratch:
        usual = whole_run(Path(scratch, "usual"), USUAL)
        starts(Path(scratch, "usual"))
        print(f"{USUAL}: {usual}")
        for name, size in USUAL.items():
            large = whole_run(Path(scratch, name), USUAL | {name: 10 * size})
            time, memory = large.seconds / usual.seconds, large.megabytes / usual.megabytes
            print(f"10x the {name:9} {large}  {time:.1f}x the time, {memory:.1f}x the memory")


if __name__ == "__main__":
    sys.exit(main())
