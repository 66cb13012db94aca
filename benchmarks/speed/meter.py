"""What the parts share: their arguments, and the cost of a whole process from its start."""

import sys
from argparse import Namespace
from pathlib import Path
from typing import NamedTuple

from benchmarks.bugs import case_parser
from benchmarks.redbench.redbench import run

# A child's peak memory starts at its parent's, so a small process stands between.
METER = """
import os, subprocess, sys, time
start = time.perf_counter()
_, status, used = os.wait4(subprocess.Popen(sys.argv[1:]).pid, 0)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
sys.exit(bool(status))
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:6.2f} s {self.cpu_seconds:6.2f} s of CPU {self.megabytes:5.0f} MB"


def parse_arguments(description: str) -> Namespace:
    parser = case_parser(description)
    parser.add_argument("--sandbox", default="auto")
    return parser.parse_args()


def measure(command: list, root: Path, expected: str) -> Cost:
    *output, figures = run(sys.executable, "-S", "-c", METER, *command, cwd=root).splitlines()
    if not any(expected in line for line in output):
        sys.exit(f"{command[0]} did not print {expected!r}")
    return Cost(*map(float, figures.split()))
