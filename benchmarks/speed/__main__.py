"""Every speed figure, each beside its peer's.

python -m benchmarks.speed FOLDER [ID...] [--sandbox KIND]
"""

import subprocess
import sys

from benchmarks.speed.meter import parse_arguments

ON_CASES, ON_THEIR_OWN = ("parity", "trials", "whole"), ("context", "sizes")


def run_part(name, *arguments):
    return subprocess.call([sys.executable, "-m", f"{__package__}.{name}", *arguments])


def main():
    parse_arguments(__doc__)  # a mistake is reported once, and not by each part
    statuses = [run_part(name, *sys.argv[1:]) for name in ON_CASES]
    return max(*statuses, *map(run_part, ON_THEIR_OWN))


if __name__ == "__main__":
    sys.exit(main())
