"""Accuracy of the log parser on labelled logs, and its time and memory on large ones.

    python -m benchmarks.logs FOLDER [--megabytes 100]

FOLDER holds the logs and an `index.json`: a list of `file`, `category`, `failure_count` (null if
not counted) and `failures` (`name`, `file`, `line`, `error_type`; null if the log does not say).
"""

import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.arguments import parser_for
from fixit.core.checks import Failure
from fixit.intake.log import read_log

STAMP = "2026-01-01T00:00:00.0000000Z "
STEP = "##[group]Run pytest\npytest\nshell: /usr/bin/bash -e {0}\n##[endgroup]\n"
END = "##[error]Process completed with exit code 1.\n"
# The peak that the kernel reports for a child starts from its parent's, so the child reads its own.
MEASURE = """
import re, sys, time
from fixit.intake.log import read_log
start, cpu = time.perf_counter(), time.process_time()
log = read_log(sys.stdin.buffer)
wall, cpu = time.perf_counter() - start, time.process_time() - cpu
peak = int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) >> 10
print(f"{wall:5.1f} s {cpu:5.1f} s CPU {peak:4} MB  {log.category}, {len(log.failures)} failures")
"""


def agrees(label: dict[str, Any], failure: Failure) -> bool:
    return (
        (label["name"] or "") in failure.name
        and (failure.file or "").endswith(label["file"] or "")
        and label["line"] in (None, failure.line)
        and label["error_type"] in (None, failure.error_type)
    )


def misses(folder: Path, entry: dict[str, Any]) -> Iterator[str]:
    with (folder / entry["file"]).open("rb") as source:
        log = read_log(source)
    if log.category != entry["category"]:
        yield f"category {log.category}, labelled {entry['category']}"
    if entry["failure_count"] is None:
        return
    if len(log.failures) != entry["failure_count"]:
        yield f"{len(log.failures)} failures, labelled {entry['failure_count']}"
    for label in entry["failures"]:
        if not any(agrees(label, failure) for failure in log.failures):
            yield f"nothing matches {label}"


def print_accuracy(folder: Path) -> None:
    entries = json.loads((folder / "index.json").read_text())
    wrong = {entry["file"]: found for entry in entries if (found := list(misses(folder, entry)))}
    for file, found in wrong.items():
        print(f"{file}: {'; '.join(found[:2])}")
    print(f"{len(entries) - len(wrong)} of {len(entries)} logs agree with every label")


def stamped(text: str) -> bytes:
    return "".join(STAMP + line for line in text.splitlines(keepends=True)).encode()


def failing(count: int, padding: str = "") -> bytes:
    tracebacks = "".join(
        f"____ test_{n} ____\n\n    def test_{n}():\n>       assert total() == 2\n"
        f"E       assert 1 == 2\n\ntests/test_a.py:{n + 1}: AssertionError\n"
        f"---- Captured stdout call ----\n{padding}"
        for n in range(count)
    )
    listed = "".join(f"FAILED tests/test_a.py::test_{n} - assert 1 == 2\n" for n in range(count))
    return stamped(f"== FAILURES ==\n{tracebacks}== short test summary info ==\n{listed}{END}")


def large_logs(size: int) -> Iterator[tuple[str, bytes]]:
    def filled(unit: bytes, share: float = 1) -> bytes:
        return unit * int(size * share / len(unit))

    passed = stamped("tests/test_a.py::test_total[1-2] \x1b[32mPASSED\x1b[0m ✓ [ 50%]\n")
    logged = 'Traceback (most recent call last):\n  File "a.py", line 1, in f\nOSError: 🔌 down\n'
    chatter = "DEBUG    shop.cart:cart.py:12 adding an item to the cart\n"
    yield "coloured passes, then a failure", stamped(STEP) + filled(passed) + failing(1)
    yield "a failure amid logged errors", failing(1).join([filled(stamped(logged), 0.5)] * 2)
    yield "5,000 failures", stamped(STEP) + failing(5000, chatter * (size // 5000 // 90))
    yield "two-byte lines", filled(b"y\n") + failing(1)
    yield "one endless line", filled(b"x")
    yield "binary junk", filled(random.Random(0).randbytes(1 << 20))
    case = b'<testcase classname="a" name="b"><system-out>' + b"chatter\n" * 50 + b"</system-out>"
    yield "JUnit report", b"<testsuite>" + filled(case + b"</testcase>") + b"</testsuite>"


def print_speed(megabytes: int) -> None:
    for name, log in large_logs(megabytes * 10**6):
        with tempfile.TemporaryFile() as file:
            file.write(log)
            file.seek(0)
            print(f"{name:32}{len(log) // 10**6:5} MB ", end="", flush=True)
            subprocess.run([sys.executable, "-c", MEASURE], stdin=file, check=True)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--megabytes", type=int, default=100, help="0 skips the large logs")
    arguments = parser.parse_args()
    print_accuracy(arguments.folder)
    if arguments.megabytes:
        print_speed(arguments.megabytes)


if __name__ == "__main__":
    main()
