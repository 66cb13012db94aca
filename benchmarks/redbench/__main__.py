import sys

from benchmarks.redbench.redbench import Error, main

try:
    sys.exit(main())
except (Error, OSError) as problem:
    print(f"redbench: {problem}", file=sys.stderr)
    sys.exit(2)
