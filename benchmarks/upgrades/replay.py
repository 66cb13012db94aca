"""Runs fixit on five small projects, each just broken by a real upgrade of a package.

With no --base-url, a scripted server pins the old version, which must not be kept, and then gives
the right patch. That measures the pipeline, never a fix rate. With --base-url, a real model
answers, named after the case unless --model is set. Building the projects needs uv and PyPI.
"""

import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from benchmarks.arguments import add_model_options, chosen, folder_parser
from benchmarks.running import repair_as_asked
from tests.support.files import commit, git
from tests.support.model_server import block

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
    subprocess.check_call(["uv", "pip", "install", "-qr", case.manifest, "-p", ".venv"], cwd=root)
    return subprocess.run(TESTS, cwd=root, capture_output=True).returncode == 0


def build(case, root):
    shutil.copytree(HERE / case.name, root)
    commit(root, {".gitignore": ".venv/\n__pycache__/\n"})
    subprocess.check_call(["uv", "venv", "-qp", sys.executable, ".venv"], cwd=root)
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
    done = repair_as_asked(root, script(case, root), arguments, TESTS)
    pinned = f"b/{case.manifest}".encode() in done.patch
    print(f"{case.name:12} {done.outcome:9} pinned={pinned!s:5} {done.usage}", flush=True)
    return done.outcome == "fixed" and not pinned


def main():
    parser = folder_parser(__doc__)
    add_model_options(parser)
    arguments = parser.parse_args()
    cases = chosen({case.name: case for case in CASES}, arguments.names)
    good = [work(case, arguments.folder / name, arguments) for name, case in cases.items()]
    print(f"{sum(good)} of {len(good)} fixed with the upgrade in place")
    return not all(good)


if __name__ == "__main__":
    sys.exit(main())
