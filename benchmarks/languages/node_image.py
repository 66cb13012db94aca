"""Builds sandbox-images/node on a real engine, and repairs a workspace that the host cannot run.

    .venv/bin/python -m benchmarks.languages.node_image FOLDER BASE [MANAGER...]

BASE is an image with Node and npm, such as node:22. Nothing is installed in the checkout. The test
imports a sibling package through a folder that has to be built, a scripted model sends a wrong
patch and then the right one, and the run must reject the first and end `fixed` on the second.
"""

import argparse
import json
import sys
import time
from pathlib import Path

from tests.support.model_server import block
from tests.support.project import Project

MANAGERS = {"npm": "npm@10.9.2", "pnpm": "pnpm@9.15.9", "yarn": "yarn@1.22.22"}
WRONG = "exports.total = (price, count) => price + count;"
REPLIES = [block("prices/src/index.js", WRONG, WRONG.replace("+", sign)) for sign in "-*"]
TEST = """\
const assert = require("node:assert");
const { total } = require("@shop/prices");

it("multiplies", () => assert.equal(total(3, 4), 12));
"""


def workspace(manager):
    sibling = {"@shop/prices": "workspace:*" if manager == "pnpm" else "*"}
    manifests = {
        "": {
            "private": True,
            "packageManager": MANAGERS[manager],
            "workspaces": ["till", "prices"],
            "scripts": {"test": "mocha till/test"},
            "devDependencies": {"mocha": "10.8.2"},
        },
        "till/": {"name": "till", "version": "1.0.0", "dependencies": sibling},
        "prices/": {
            "name": "@shop/prices",
            "version": "1.0.0",
            "main": "dist/index.js",
            "scripts": {"build": "cp -r src dist"},
        },
    }
    return {f"{folder}package.json": json.dumps(each) for folder, each in manifests.items()} | {
        "pnpm-workspace.yaml": "packages: [till, prices]\n",
        "prices/src/index.js": f"{WRONG}\n",
        "till/test/total.js": TEST,
    }


def attempt(manager, folder, base):
    """The build alone gets the network. The run finds its layers in the engine's cache."""
    project = Project(folder / manager, workspace(manager), packages=())
    env = {"FIXIT_SANDBOX": "docker", "FIXIT_IMAGE": "auto", "FIXIT_BASE_IMAGE": base}
    doctor = project.fixit("doctor", env=env | {"FIXIT_NETWORK": "true"})
    if "in an image" not in doctor.stdout:
        sys.exit(doctor.stdout + doctor.stderr)
    began = time.monotonic()
    result = project.repair(REPLIES, "--proposers", "model", "--", manager, "test", env=env)
    verdicts = [str(verdict) for verdict in result.verdicts]
    print(f"{manager:6}{result.json['outcome']:9}{time.monotonic() - began:5.1f} s", verdicts)
    passed = result.ending == ("fixed", 0) and len(verdicts) == 2
    if not passed:
        print(result.stderr)
    return passed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("base")
    parser.add_argument("managers", nargs="*", metavar="MANAGER", help=", ".join(MANAGERS))
    options = parser.parse_args()
    folder = options.folder.resolve()
    passed = [attempt(name, folder, options.base) for name in options.managers or MANAGERS]
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
