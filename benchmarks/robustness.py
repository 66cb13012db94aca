"""Luck, kills and oversized input, through the real command line. Prints a line for each claim."""

import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.arguments import parser_for
from benchmarks.running import forget_runs
from tests.support.files import contents
from tests.support.model_server import ScriptedServer, block
from tests.support.project import (
    CALC,
    FIX,
    RED,
    UNITTEST,
    Project,
    Result,
    model_options,
    prompt_text,
    unit_tests,
)

WRONG = block("src/calc.py", "    return a - b", "    return a * b")
VERDICTS = ["same", "better"]  # on WRONG, and then on FIX
NO_EFFECT = block("src/calc.py", "def double(x):", "def double(x):  # twice")


def luck(folder, runs):
    """A test that fails half the time, and a patch that does nothing."""
    coin = unit_tests("assert random.random() < 0.5", preamble="import calc, random")
    project = Project(folder / "luck", {"src/calc.py": CALC, "tests/test_coin.py": coin}, ())
    endings = Counter()
    for _ in range(runs):
        forget_runs(project.root)  # which would tell this one that the test is flaky
        result = project.repair([NO_EFFECT], *UNITTEST)
        endings[result.json["outcome"]] += 1
        endings["model calls"] += len(result.prompts)
    print(f"luck: {runs} runs: {dict(endings)}")
    return not endings["fixed"]


def kills(folder, runs):
    """Each run is killed at random moments, and resumed, until it gets through."""
    project = Project(folder / "kills", RED, ())
    chance, before, counts = random.Random(1), contents(project.root), Counter()
    kinds = ["bubblewrap", "docker"]
    usual = {kind: _until_done(project, kind, lambda: None, Counter()) for kind in kinds}
    while counts["kills"] < runs:
        kind = kinds[counts["runs"] % 2]
        _until_done(project, kind, lambda limit=usual[kind]: chance.uniform(0, limit), counts)
    counts["checkout changed"] = int(contents(project.root) != before)
    print(f"kills: {dict(counts)}")
    return not any(n for key, n in counts.items() if not key.startswith(("kills", "runs")))


def _until_done(project, kind, patience, counts):
    began = time.monotonic()

    def answer(request):
        number = 2 if "6 != 5" in prompt_text(request) else 1  # the second shows what WRONG gave
        counts["replies asked for again"] += number <= _journal(project).count('"replied"')
        return FIX if number == 2 else WRONG

    with ScriptedServer([answer]) as server:
        while True:
            kept = _journal(project).rpartition("\n")[0]
            start = ["run", *model_options(server), "--sandbox", kind, *UNITTEST]
            process = project.start(*(["resume", "--json", "--sandbox", kind] if kept else start))
            try:
                output = process.communicate(timeout=patience())
            except subprocess.TimeoutExpired:
                process.kill()
                process.communicate()
                output = None
                counts.update(["kills", f"kills in {kind}"])
                counts["processes left"] += _processes_left(project)
            counts["events lost"] += not _journal(project).startswith(kept)
            if output:
                break
    seconds, result = time.monotonic() - began, Result(process.returncode, *output, [])
    counts["runs"] += 1
    counts["other results"] += result.ending != ("fixed", 0) or result.verdicts != VERDICTS
    counts["folders left"] += len(list(project.root.glob(".git/fixit/scratch/*")))
    counts["containers left"] += _containers_left(project)
    counts["locks left"] += bool(project.fixit("clean").status)
    return seconds


def _journal(project):
    return "".join(p.read_text() for p in project.root.glob(".git/fixit/runs/*/journal.jsonl"))


def _processes_left(project):
    def is_ours(process):
        words = [process.info["cwd"] or "", *(process.info["cmdline"] or [])]
        return any(str(project.root) in word for word in words)

    ours = [p for p in psutil.process_iter(["cwd", "cmdline"]) if is_ours(p)]
    return len(psutil.wait_procs(ours, timeout=15)[1])


def _containers_left(project):
    listing = ["docker", "ps", "--all", "--no-trunc", "--format", "{{.Labels}} {{.Mounts}}"]
    rows = subprocess.run(listing, check=True, capture_output=True, text=True).stdout.splitlines()
    return sum(str(project.root) in row for row in rows)


def oversized(folder, _runs):
    many = "import calc, pytest\n@pytest.mark.parametrize('n', range(1, 5001))\n"
    many += "def test_add(n):\n    assert calc.add(0, n) == n\n"
    loud = "def test_loud():\n    while True:\n        print('x' * 100_000)\n"
    hungry = (
        "def test_hungry():\n    held = []\n    while True:\n        held.append(b'x' * 10**7)\n"
    )
    log = folder / "big.log"
    with log.open("w") as file:
        file.writelines("tests/test_other.py::test_fine PASSED\n" * 10_000 for _ in range(553))
        file.write("FAILED tests/test_calc.py::CalcTest::test_add - AssertionError: -1 != 5\n")
        file.write("===== 1 failed, 5530000 passed in 9.00s =====\n")
    jobs = {
        f"a log of {log.stat().st_size // 2**20} MB": ({}, ["--log", str(log)], "fixed"),
        "5,000 failing tests": ({"tests/test_calc.py": many}, [], "fixed"),
        "a test that prints without end": ({"tests/test_calc.py": loud}, [], "unfixed"),
        "the same with no capture": (
            {"tests/test_calc.py": loud},
            ["--", "python -m pytest -s"],
            "unfixed",
        ),
        "a test that eats memory": ({"tests/test_calc.py": hungry}, [], "unfixed"),
    }
    held = [_watch(folder / str(n), name, *job) for n, (name, job) in enumerate(jobs.items())]
    return all(held)


def _watch(root, name, files, arguments, expected):
    project, began, peak = Project(root, RED | files), time.monotonic(), 0
    with ScriptedServer([FIX, "STOP test_is_wrong: It never ends."]) as server:
        process = project.start("run", *model_options(server), *arguments)
        output = None
        while output is None:
            with suppress(OSError, IndexError):  # it has just ended
                status = Path(f"/proc/{process.pid}/status").read_text()
                peak = int(status.split("VmHWM:")[1].split()[0]) // 1024
            with suppress(subprocess.TimeoutExpired):
                output = process.communicate(timeout=0.05)
    result = Result(process.returncode, *output, [])
    why = [failure.message for failure in end.remaining[:1]] if (end := result.story.end) else []
    seconds = time.monotonic() - began
    print(f"{name}: {result.json['outcome']} in {seconds:.0f} s, peak {peak} MB", *why, flush=True)
    return result.json["outcome"] == expected and peak < 500


def main():
    claims = {claim.__name__: claim for claim in (luck, kills, oversized)}
    parser = parser_for(__doc__)
    parser.add_argument("claim", choices=claims)
    parser.add_argument("--runs", type=int, default=200)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        return not claims[arguments.claim](Path(folder).resolve(), arguments.runs)


if __name__ == "__main__":
    sys.exit(main())
