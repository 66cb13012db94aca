"""What the benchmarks of services and images share: a wrong patch, and then the right one."""

import os
import sys
from contextlib import nullcontext
from typing import NamedTuple

from benchmarks.arguments import chosen, folder_parser
from benchmarks.running import repair_scripted
from tests.support.engines import remote_engine
from tests.support.project import Project


class Prepared(NamedTuple):
    project: Project
    replies: list
    env: dict
    command: tuple = ()


def build_image(project, env):
    """The build alone gets the network. The run finds its layers in the engine's cache."""
    doctor = project.fixit("doctor", env=env | {"FIXIT_NETWORK": "true"})
    if "in an image" not in doctor.stdout:
        sys.exit(doctor.stdout + doctor.stderr)


def attempt(name, prepared):
    project, replies, env, command = prepared
    options = ["--proposers", "model"]
    done = repair_scripted(project.root, replies, options, command, os.environ | env)
    sandbox = done.answer.get("sandbox")
    print(f"{name:24}{done.outcome:9}{sandbox!s:12}{done.seconds:5.1f} s", done.verdicts)
    if not (passed := done.outcome == "fixed" and len(done.verdicts) == 2):
        print(done.stderr)
    return passed


def main(description, cases):
    """Each case is a function from a folder and a base image to what it has prepared there.

    One whose name ends in `-remote` has the engine behind a TCP port that refuses bind mounts.
    """
    arguments = folder_parser(f"{description}\nNAME: {', '.join(cases)}", "base").parse_args()
    passed = []
    for name, prepare in chosen(cases, arguments.names).items():
        with remote_engine() if name.endswith("-remote") else nullcontext():
            passed.append(attempt(name, prepare(arguments.folder / name, arguments.base)))
    return not all(passed)
