"""Runs fixit on five small projects, each just broken by a real upgrade of a package.

With no --base-url, a scripted server pins the old version, which must not be kept, and then gives
the right patch. That measures the pipeline, never a fix rate. With --base-url, a real model
answers, named after the case unless --model is set. Building the projects needs uv and PyPI.
"""

import argparse
import json
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from tests.support.files import commit, git
from tests.support.model_server import ScriptedServer, block
from tests.support.project import FIXIT

HERE = Path(__file__).parent
TESTS = [".venv/bin/python", "-m", "pytest", "-q", "-p", "no:cacheprovider"]


class Case(NamedTuple):
    name: str
    old: str
    new: str
    manifest: str = "requirements.txt"
    shallow: bool = False  # one commit deep, as in CI, so that the bump cannot be seen


CASES = [
    Case("pydantic", "1.10.22", "2.11.7"),
    Case("numpy", "1.26.4", "2.3.2", "pyproject.toml"),
    Case("marshmallow", "3.26.1", "4.0.1"),
    Case("sqlalchemy", "1.4.54", "2.0.43"),
    Case("httpx", "0.27.2", "0.28.1", shallow=True),
]


def passes_as_declared(case, root):
    subprocess.run(
        ["uv", "pip", "install", "-qr", case.manifest, "-p", ".venv"], cwd=root, check=True
    )
    return subprocess.run(TESTS, cwd=root, capture_output=True).returncode == 0


def build(case, root):
    shutil.copytree(HERE / case.name, root)
    commit(root, {".gitignore": ".venv/\n__pycache__/\n"})
    subprocess.run(["uv", "venv", "-qp", sys.executable, ".venv"], cwd=root, check=True)
    if not passes_as_declared(case, root):
        sys.exit(f"{root} fails before the upgrade.")
    bumped = (root / case.manifest).read_text().replace(case.old, case.new)
    commit(root, {case.manifest: bumped}, f"Bump {case.name} from {case.old} to {case.new}")
    if passes_as_declared(case, root):
        sys.exit(f"{root} still passes after the upgrade.")
    if case.shallow:
        (root / ".git/shallow").write_text(git(root, "rev-parse", "HEAD") + "\n")


def script(case, root):
    [line] = [row for row in (root / case.manifest).read_text().splitlines() if case.new in row]
    pin = block(case.manifest, line, line.replace(case.new, case.old))
    diff = (HERE / f"{case.name}.diff").read_text()
    return [f"Go back to the old version.\n{pin}", f"Use the new API.\n\n```diff\n{diff}```\n"]


def work(case, root, arguments):
    if not root.exists():
        build(case, root)
    with ExitStack() as stack:
        url = arguments.base_url or stack.enter_context(ScriptedServer(script(case, root))).url
        options = ["--model", arguments.model or f"openai:{case.name}", "--base-url", url]
        options += ["--json", "--sandbox", arguments.sandbox, "--", *TESTS]
        done = subprocess.run([FIXIT, "run", *options], cwd=root, capture_output=True, text=True)
    result = json.loads(done.stdout or "{}")
    if "run" not in result:
        sys.exit(f"{case.name}: {done.stderr}")
    patch = Path(result["patch"]).read_text() if result["patch"] else ""
    return result | {"pinned": f"b/{case.manifest}" in patch}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the built projects are kept")
    parser.add_argument("names", nargs="*", help="all cases by default")
    parser.add_argument("--sandbox", default="auto")
    parser.add_argument("--base-url")
    parser.add_argument("--model")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - {case.name for case in CASES}:
        parser.error(f"there is no case {min(unknown)}")
    cases = [case for case in CASES if case.name in arguments.names or not arguments.names]
    good = 0
    for case in cases:
        result = work(case, arguments.folder.resolve() / case.name, arguments)
        good += result["outcome"] == "fixed" and not result["pinned"]
        usage = result["usage"]
        print(
            f"{case.name:12} {result['outcome']:9} pinned={result['pinned']!s:5}"
            f" calls={usage['calls']} in={usage['input_tokens']} out={usage['output_tokens']}",
            flush=True,
        )
    print(f"{good} of {len(cases)} fixed with the upgrade in place")
    return good != len(cases)


if __name__ == "__main__":
    sys.exit(main())
