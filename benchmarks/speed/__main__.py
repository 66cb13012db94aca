"""Every speed figure, each beside its peer's.

python -m benchmarks.speed FOLDER [ID...] [--sandbox KIND]
"""

import subprocess
import sys

from benchmarks.replay import case_parser

case_parser(__doc__).parse_args()
parts = dict.fromkeys(["parity", "trials", "whole"], sys.argv[1:]) | {"context": [], "sizes": []}
commands = ([sys.executable, "-m", f"{__package__}.{part}", *rest] for part, rest in parts.items())
sys.exit(max(subprocess.call(command) for command in commands))
