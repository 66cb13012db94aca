"""Finds new cases: functions that fail a release's tests when put back as in the release before.

python -m benchmarks.redbench.mine PACKAGE[+REQUIREMENT...]... > cases.jsonl
"""

import ast
import hashlib
import json
import re
import sys
import tempfile
import time
from itertools import islice, pairwise
from pathlib import Path

from benchmarks.redbench import redbench

PYTEST = [
    "iniconfig==2.3.1",
    "packaging==26.4",
    "pluggy==1.7.0",
    "pygments==2.21.1",
    "pytest==8.4.2",
]
RELEASES, TRIED_A_RELEASE, KEPT_A_PACKAGE, MOST_FAILURES, SECONDS = 5, 6, 4, 20, 60


def releases(package):
    listed = redbench.run(sys.executable, "-m", "pip", "index", "versions", package)
    return re.search(r"Available versions: (.*)", listed)[1].split(", ")[:RELEASES]


def green_case(package, requirements, good, old):
    case = {"package": package, "good_version": good, "old_version": old}
    for key, version in (("good_sha256", good), ("old_sha256", old)):
        case[key] = hashlib.sha256(redbench.sdist(package, version, None).read_bytes()).hexdigest()
    needs = {"python": "3.12", "requirements": PYTEST + requirements}
    return case | needs | {"pytest_args": ["-o", "addopts="], "targets": []}


def changed_functions(old, good):
    """Those of the source whose code differs, in an order that depends on nothing but names."""

    def code(source):
        found = redbench.functions(ast.parse(source)).items()
        return {name: [*map(ast.dump, f.body[bool(ast.get_docstring(f)) :])] for name, f in found}

    changed = []
    for path in good.keys() & old.keys():
        is_aside = redbench.TEST_FILE.search(path) or re.match("docs?/|setup|example|bench", path)
        if path.endswith(".py") and old[path] != good[path] and not is_aside:
            was, now = code(old[path]), code(good[path])
            changed += [(path, name) for name in was.keys() & now.keys() if was[name] != now[name]]
    return sorted(changed, key=lambda each: hashlib.sha256(repr(each).encode()).digest())


def cases_in(case, root):
    old, _, good = redbench.trees(case)
    if not (any(map(redbench.TEST_FILE.search, good)) and (found := changed_functions(old, good))):
        return
    redbench.build(case, root)
    began, outcomes = time.monotonic(), redbench.run_tests(case, root, SECONDS)[1]
    failed, passed = (sorted(redbench.having(kind, outcomes)) for kind in ("failed", "passed"))
    if not passed or len(failed) > MOST_FAILURES:
        raise redbench.Error(f"{len(passed)} tests pass and {len(failed)} fail")
    case["pytest_args"] += [f"--{'deselect' if '::' in t else 'ignore'}={t}" for t in failed]
    case |= {"passing_count": len(passed), "suite_seconds": round(time.monotonic() - began, 1)}
    for path, name in found[:TRIED_A_RELEASE]:
        (root / path).write_bytes(redbench.splice(good[path], old[path], name))
        red = sorted(redbench.having("failed", redbench.run_tests(case, root, SECONDS)[1]))
        (root / path).write_bytes(good[path])
        if 0 < len(red) <= MOST_FAILURES and all("::" in test for test in red):
            yield case | {"targets": [{"file": path, "qualname": name}], "failing_tests": red}


def cases_of(package, *requirements):
    for good, old in pairwise(releases(package)):
        with tempfile.TemporaryDirectory() as scratch:
            found = cases_in(green_case(package, [*requirements], good, old), Path(scratch, "repo"))
            for letter, case in zip("abcdef", found, strict=False):
                yield {"id": f"{package}-{good}-{letter}"} | case


if __name__ == "__main__":
    for wanted in sys.argv[1:]:
        try:
            for each in islice(cases_of(*wanted.split("+")), KEPT_A_PACKAGE):
                print(json.dumps(each), flush=True)
        except (redbench.Error, SyntaxError, redbench.tarfile.TarError) as error:
            print(f"{wanted}: {str(error)[-200:]}", file=sys.stderr)
