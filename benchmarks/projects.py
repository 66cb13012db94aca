"""Does bare `fixit diagnose` see what a plain run with no network sees, on real projects?

    .venv/bin/python -m benchmarks.projects FOLDER [PACKAGE...]

The projects are source distributions outside redbench, each installed in editable mode.
"""

import os
import sys
import time

from benchmarks.arguments import chosen, folder_parser
from benchmarks.redbench import redbench
from fixit.app import running
from fixit.core.errors import FixitError
from fixit.core.events import Purpose, Tested
from fixit.core.redaction import Redactor
from fixit.languages.running.orders import FIRST_SEED
from fixit.workspace.location import locate
from tests.support.files import commit, git

# Each package's version, the Python to run it on, and what its tests need beside pytest.
PROJECTS = {
    "blinker": ("1.9.0", "3.13", "pytest-asyncio==0.24.0"),
    "colorama": ("0.4.6", "3.9"),
    "decorator": ("5.2.1", "3.12"),
    "distro": ("1.9.0", "3.11"),
    "h11": ("0.16.0", "3.12"),
    "inflection": ("0.5.1", "3.8"),
    "isodate": ("0.7.2", "3.12"),
    "itsdangerous": ("2.2.0", "3.12", "freezegun"),
    "markupsafe": ("3.0.2", "3.13"),
    "platformdirs": ("4.3.8", "3.12", "pytest-mock", "appdirs"),
    "pluggy": ("1.6.0", "3.12"),
    "ptyprocess": ("0.7.0", "3.10"),
    "pyjwt": ("2.10.1", "3.11"),
    "schema": ("0.7.7", "3.10", "mock"),
    "shortuuid": ("1.0.13", "3.12"),
    "simplejson": ("3.20.1", "3.11"),
    "six": ("1.17.0", "3.9"),
    "tenacity": ("9.1.2", "3.12", "tornado", "typeguard"),
    "termcolor": ("3.1.0", "3.13"),
    "wrapt": ("1.17.2", "3.12", "pytest<8"),
}
PATHS = {"decorator": ["tests/test.py"]}  # pytest alone finds nothing there
# With fixit's hash seed, since some ids depend on it.
NO_NETWORK = f"env PYTHONHASHSEED={FIRST_SEED} unshare -n sh -c 'ip link set lo up && \"$@\"' sh"


def build(package, root):
    version, python, *requirements = PROJECTS[package]
    files = redbench.read_archive(redbench.sdist(package, version, None))
    ignored = "\n".join(["", *redbench.IGNORED, "*.so", "build/", ""]).encode()
    commit(root, files | {".gitignore": files.get(".gitignore", b"") + ignored})
    git(root, "tag", version)
    redbench.install({"python": python, "requirements": ["pytest", *requirements]}, root)


def seen_by_fixit(root, sandbox):
    entries = []
    running.diagnose(running.Job(locate(root), {"sandbox": sandbox}, entries.append, Redactor()))
    runs = [e for e in entries if isinstance(e, Tested) and e.purpose is Purpose.BASELINE]
    return runs[-1].report.results


def differences(plain, seen):
    return [
        f"{test}: {plain.get(test)} in the plain run, {seen.get(test)} in fixit's"
        for test in sorted(plain.keys() | seen.keys())
        if plain.get(test) != seen.get(test)
    ]


def compare(package, root, sandbox):
    if not root.exists():
        build(package, root)
    began = time.monotonic()
    try:
        seen = seen_by_fixit(root, sandbox)
    except FixitError as error:
        seen = {"fixit": str(error)}
    seconds = time.monotonic() - began
    options = ["--continue-on-collection-errors", *PATHS.get(package, [])]  # as fixit does
    plain = redbench.run_tests({"pytest_args": options}, root, timeout=600)[1]
    found = differences(plain, seen)
    counts = ", ".join(f"{len(redbench.having(o, plain))} {o}" for o in ("passed", "failed"))
    print(f"{package:14} {'differs' if found else 'same':8} {counts:24} {seconds:.1f} s")
    print("".join(f"    {line}\n" for line in found[:5]), end="", flush=True)
    return bool(plain) and not found


def main():
    parser = folder_parser(__doc__)
    parser.add_argument("--sandbox", default="auto")
    arguments = parser.parse_args()
    os.environ["REDBENCH_WRAP"] = NO_NETWORK
    names = chosen(PROJECTS, arguments.names)
    same = sum(compare(name, arguments.folder / name, arguments.sandbox) for name in names)
    print(f"{same} of {len(names)} are the same")
    return len(names) - same > 1


if __name__ == "__main__":
    sys.exit(main())
