"""Builds sandbox-images/node on a real engine, and repairs a workspace that the host cannot run.

    .venv/bin/python -m benchmarks.languages.node_image FOLDER BASE [MANAGER...]

BASE is an image with Node and npm, such as node:22. Nothing is installed in the checkout. The test
imports a sibling package through a folder that has to be built, a scripted model sends a wrong
patch and then the right one, and the run must reject the first and end `fixed` on the second.
"""

import json
import sys
from functools import partial

from benchmarks.images import Prepared, build_image, main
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


def prepare(manager, root, base):
    project = Project(root, workspace(manager), packages=())
    env = {"FIXIT_SANDBOX": "docker", "FIXIT_IMAGE": "auto", "FIXIT_BASE_IMAGE": base}
    build_image(project, env)
    return Prepared(project, REPLIES, env, (manager, "test"))


if __name__ == "__main__":
    sys.exit(main(__doc__, {manager: partial(prepare, manager) for manager in MANAGERS}))
