"""Kills `fixit publish` at each step, runs it again, and counts what is then on GitHub.

Run from the repository's root: `.venv/bin/python -m benchmarks.publishing`. A step is a request to
the stand-in, killed before and after it is carried out, or the push, killed before and after the
branch moves.
"""

import os
import signal
import sys
import tempfile
from pathlib import Path

from tests.support.files import write_files
from tests.support.github_server import GitHub, Reply
from tests.support.project import UNITTEST
from tests.support.published import FIX, FIXED, World, copy_of, red_project

COMMAND = ("publish", "--base", "feature", "--json")


def requests_of(original, folder):
    with GitHub(folder / "origin.git") as github:
        world = World(copy_of(original, folder), github)
        world.as_pull_request()
        world.project.fixit(*COMMAND, env=github.env)
        return github.requests


def survives(original, folder, plant_kill):
    with GitHub(folder / "origin.git") as github:
        world, pid_file = World(copy_of(original, folder), github), folder / "pid"
        world.as_pull_request()
        plant_kill(github, pid_file)
        process = world.project.start(*COMMAND, env=github.env)
        pid_file.write_text(str(process.pid))
        process.communicate()
        again = world.project.fixit(*COMMAND, env=github.env)
        counts = len(github.pulls) - 1, len(world.fix_branches), len(github.comments)
        return (process.returncode, again.status, counts) == (-signal.SIGKILL, 0, (1, 1, 1)) and (
            world.remote("show", f"{world.fix_branches[0]}:calc.py") == FIXED.strip()
        )


def at_request(request, earlier, carried_out):
    def plant(github, pid_file):
        def kill(work):
            if carried_out:
                work()
            os.kill(int(pid_file.read_text()), signal.SIGKILL)
            return Reply(500)

        github.faults[request] = [*[None] * earlier, kill]

    return plant


def at_hook(name):
    def plant(github, pid_file):
        script = f'#!/bin/sh\nrm "$0"; kill -9 "$(cat {pid_file})"; exit 1\n'
        write_files(github.bare, {f"hooks/{name}": script})
        (github.bare / "hooks" / name).chmod(0o755)

    return plant


def main():
    with tempfile.TemporaryDirectory() as scratch:
        original = red_project(Path(scratch, "original"))
        assert original.repair([FIX], *UNITTEST).ending == ("fixed", 0)
        requests = requests_of(original, Path(scratch, "whole"))
        kills = {f"in {hook}": at_hook(hook) for hook in ("pre-receive", "post-receive")}
        for number, request in enumerate(requests):
            for done in (False,) if request.startswith("GET") else (False, True):
                name = f"{'after' if done else 'at'} request {number + 1}, {request}"
                kills[name] = at_request(request, requests[:number].count(request), done)
        results = []
        for number, (name, plant) in enumerate(kills.items()):
            results.append(survives(original, Path(scratch, str(number)), plant))
            print(f"{'ok    ' if results[-1] else 'FAILED'} killed {name}", flush=True)
    print(f"{sum(results)} of {len(results)} ended with one branch, pull request and comment")
    return not all(results)


if __name__ == "__main__":
    sys.exit(main())
