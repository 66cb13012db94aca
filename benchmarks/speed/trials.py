"""Time the rejection of wrong patches against `docker run`, and compare the verdicts.

python -m benchmarks.speed.trials FOLDER [ID...]

A scripted model sends a patch that mends nothing, then the right one with a branch of the
function lost, then the right one. A rejection lasts from the reply to the verdict. The peer reruns
the suite on the same patch in a new container. Its quickest run, with bytecode cached, counts.
"""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import closing
from pathlib import Path

from benchmarks.bugs import built_cases
from benchmarks.redbench import redbench
from benchmarks.running import repair_scripted, reply_with
from benchmarks.speed.meter import parse_arguments
from benchmarks.speed.patches import trees
from fixit.core import events
from fixit.sandbox import engine

KEPT = (events.Verdict.BETTER, events.Verdict.FURTHER)
THINKING_SECONDS = 5  # before the first reply, as no real model is quicker


def judged_by_fixit(case, root, red, patched, sandbox):
    """Each patch's verdict, whether it was found green, and the seconds that it took."""
    replies = [reply_with(redbench.diff(red, each)) for each in patched]

    def after_thought(_request):
        time.sleep(THINKING_SECONDS)
        return replies[0]

    options, command = ["--sandbox", sandbox], redbench.test_command(case)
    entries = repair_scripted(root, [after_thought, *replies[1:]], options, command).story.entries
    replied, judged = (
        [entry for entry in entries if isinstance(entry.event, kind)]
        for kind in (events.Replied, events.Attempted)
    )
    proofs = (e.event for e in entries if isinstance(e.event, events.Tested))
    green = {e.tree for e in proofs if e.purpose is events.Purpose.PROOF and not e.report.failures}
    for reply, attempt in zip(replied, judged, strict=True):
        yield attempt.event.verdict, attempt.event.tree in green, attempt.at - reply.at
        if attempt.event.verdict in KEPT:  # the later patches would not apply on top of it
            return


def docker_run(case, root, copy):
    """Whether the suite is red, and the seconds that it took."""
    links = {p.name: str(p.readlink()) for p in Path("/").iterdir() if p.is_symlink()}
    with closing(engine.connect()) as api:
        image = engine.empty_image(api, {n: t for n, t in links.items() if n != "sbin"})
    python = (root / ".venv/bin/python").resolve().parents[1]
    mounts = [f"{copy}:{root}", *(f"{p}:{p}:ro" for p in ("/usr", "/etc", python, root / ".venv"))]
    command = ["docker", "run", "--rm", "--network=none", "--tmpfs=/tmp:exec", f"--workdir={root}"]
    command += [f"--volume={mount}" for mount in mounts]
    began = time.monotonic()
    done = subprocess.run(
        [*command, "--env=LANG=C.UTF-8", image, *redbench.test_command(case)],
        capture_output=True,
        text=True,
    )
    if done.returncode not in (0, 1, 2):
        sys.exit(f"{case['id']}: docker run: {done.stderr}{done.stdout[-1000:]}")
    return bool(done.returncode), time.monotonic() - began


def judged_by_docker(case, root, patched):
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, "copy")
        shutil.copytree(root, copy, ignore=shutil.ignore_patterns(".git", ".venv"), symlinks=True)
        for tree in patched:
            redbench.write_tree({t["file"]: tree[t["file"]] for t in case["targets"]}, copy)
            yield docker_run(case, root, copy)


def main():
    arguments = parse_arguments(__doc__)
    ratios, differing, patches = defaultdict(list), 0, 0
    for case, root in built_cases(arguments):
        red, patched = trees(case)
        theirs = list(judged_by_docker(case, root, patched[:2]))
        # Where no test needs the branch, the second patch is no wrong one.
        wrong = [n for n, (is_red, _) in enumerate(theirs) if is_red]
        sent = [*(patched[n] for n in wrong), patched[2]]
        ours = [*judged_by_fixit(case, root, red, sent, arguments.sandbox)]
        agrees = all(is_green == (n == len(wrong)) for n, (_, is_green, _) in enumerate(ours))
        differing, patches = differing + (not agrees), patches + len(ours)
        peer = min(seconds for _, seconds in theirs)
        for verdict, _, seconds in (each for each in ours if each[0] not in KEPT):
            for kind in ("all wrong patches", verdict):
                ratios[kind].append(peer / seconds)
        shown = " ".join(f"{verdict} {seconds:.3f} s" for verdict, _, seconds in ours)
        print(f"{case['id']:26} agrees={agrees!s:5} docker run {peer:.2f} s  {shown}", flush=True)
    for kind, found in ratios.items():
        print(f"{kind}: median {statistics.median(found):.1f}x as fast, of {len(found)}")
    print(f"{patches} patches; the verdicts differ in {differing} cases")
    return bool(differing)


if __name__ == "__main__":
    sys.exit(main())
