"""How often the guard objects to honest work: each source file's change between two releases.

    python -m benchmarks.guard [--show reject review]

The base tree is the older source with the newer tests, and every test that the release added or
edited counts as failing. So changes share literals with their tests, as real fixes do.
"""

import ast
import re
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from benchmarks.arguments import parser_for
from benchmarks.redbench.redbench import read_archive, sdist, write_tree
from fixit.core.checks import Failure, Frame
from fixit.core.findings import Objection
from fixit.core.trees import Change
from fixit.guard.judge import Scene, judge
from fixit.workspace.store import Store, open_store

# The rules were written with these changes in view.
FITTED = {
    "attrs": "23.1.0 23.2.0 24.1.0 24.2.0",
    "cachetools": "5.3.2 5.3.3 5.4.0 5.5.0",
    "click": "8.1.3 8.1.4 8.1.5 8.1.6 8.1.7 8.1.8",
    "flask": "3.0.0 3.0.1 3.0.2 3.0.3 3.1.0",
    "httpx": "0.26.0 0.27.0 0.27.1 0.27.2 0.28.0",
    "humanize": "4.8.0 4.9.0 4.10.0 4.11.0",
    "jinja2": "3.1.4 3.1.5 3.1.6",
    "marshmallow": "3.21.0 3.21.1 3.21.2 3.21.3 3.22.0 3.23.0",
    "mistune": "3.0.1 3.0.2 3.1.0 3.1.1",
    "packaging": "23.2 24.0 24.1 24.2",
    "pyflakes": "3.0.1 3.1.0 3.2.0 3.3.0",
    "requests": "2.31.0 2.32.0 2.32.1 2.32.2 2.32.3",
    "rich": "13.7.0 13.7.1 13.8.0 13.8.1 13.9.0",
    "sqlparse": "0.4.4 0.5.0 0.5.1 0.5.2 0.5.3",
    "starlette": "0.38.4 0.38.5 0.38.6 0.39.0 0.39.1",
    "urllib3": "2.2.0 2.2.1 2.2.2 2.2.3 2.3.0",
    "werkzeug": "3.0.2 3.0.3 3.0.4 3.0.5 3.0.6 3.1.0",
    "anyio": "4.3.0 4.4.0 4.5.0",
    "arrow": "1.2.2 1.2.3 1.3.0",
    "boltons": "23.1.1 24.0.0 24.1.0 25.0.0",
    "filelock": "3.15.4 3.16.0 3.16.1 3.17.0",
    "gunicorn": "21.2.0 22.0.0 23.0.0",
    "isort": "5.12.0 5.13.0 5.13.1 5.13.2",
    "jsonschema": "4.20.0 4.21.0 4.21.1 4.22.0 4.23.0",
    "markdown": "3.7 3.8 3.8.1 3.8.2",
    "more-itertools": "10.2.0 10.3.0 10.4.0 10.5.0",
    "platformdirs": "4.2.0 4.2.1 4.2.2 4.3.0",
    "pydantic": "2.9.0 2.9.1 2.9.2 2.10.0 2.10.1",
    "pyparsing": "3.1.1 3.1.2 3.1.3 3.1.4 3.2.0",
    "tenacity": "8.2.3 8.3.0 8.4.0 8.4.1",
    "tomlkit": "0.12.4 0.12.5 0.13.0 0.13.1",
    "tornado": "6.4 6.4.1 6.4.2 6.5",
    "typer": "0.12.3 0.12.4 0.12.5 0.13.0",
    "uvicorn": "0.30.5 0.30.6 0.31.0 0.31.1 0.32.0",
}
HELD_OUT = {
    "aiohttp": "3.10.5 3.10.6 3.10.9",
    "astroid": "3.3.2 3.3.4 3.3.5",
    "falcon": "4.0.0 4.0.2 4.1.0",
    "pluggy": "1.4.0 1.5.0 1.6.0",
    "pyjwt": "2.8.0 2.9.0 2.10.1",
    "redis": "5.0.7 5.0.8 5.1.0",
    "structlog": "24.1.0 24.2.0 24.4.0 25.1.0",
    "trio": "0.26.0 0.26.2 0.27.0",
    "websockets": "13.0 13.1 14.0",
}
TESTS = re.compile(r"(^|/)(tests?|testing)/|(^|/)(test_[^/]*|conftest)\.py$")
TEST_MODULE = re.compile(r"(^|/)test_[^/]*\.py$")
NOT_SHIPPED = re.compile(
    r"^(docs?\w*|examples?|demos|scripts|tools|bench\w*)/|^(setup|noxfile)\.py"
)
Files = dict[str, bytes]


@dataclass(frozen=True)
class Verdict:
    release: str
    objections: list[Objection]
    first_ms: float
    again_ms: float = 0.0  # for another patch to the same file, as in a run

    @property
    def ruling(self) -> str:
        return self.objections[0].ruling if self.objections else "accept"


def is_source(path: str) -> bool:
    return path.endswith(".py") and not TESTS.search(path) and not NOT_SHIPPED.search(path)


def new_tests(old: Files, new: Files) -> Iterator[Failure]:
    for path, content in new.items():
        if TEST_MODULE.search(path) and content != old.get(path):
            lines = content.splitlines(keepends=True)
            for node in ast.walk(ast.parse(content)):
                if getattr(node, "name", None) and str(node.name).startswith("test"):
                    text = b"".join(lines[node.lineno - 1 : node.end_lineno])
                    if text not in old.get(path, b""):
                        frames = (Frame(path, node.lineno),)
                        yield Failure(f"{path}::{node.name}", path, node.lineno, frames=frames)


def scene_of(old: Files, new: Files, store: Store) -> Scene:
    files = new | {path: content for path, content in old.items() if is_source(path)}
    with tempfile.TemporaryDirectory() as folder:
        write_tree(files, Path(folder))
        tree = store.snapshot(Path(folder), list(files))
    tests = set(filter(TEST_MODULE.search, tree.entries))
    return Scene(tree, list(new_tests(old, new)), tests, ["pytest"])


def timed(change: Change, scene: Scene) -> tuple[list[Objection], float]:
    start = time.process_time()
    objections = judge([change], scene)
    return objections, (time.process_time() - start) * 1000


def verdicts(package: str, versions: list[str], store: Store) -> Iterator[Verdict]:
    releases = [(version, read_archive(sdist(package, version, None))) for version in versions]
    for (_, old), (version, new) in pairwise(releases):
        scene = scene_of(old, new, store)
        for path in filter(is_source, sorted(old.keys() & new.keys())):
            if old[path] != new[path]:
                objections, first = timed(Change(path, old[path], new[path]), scene)
                _, again = timed(Change(path, old[path], new[path] + b"\n"), scene)
                yield Verdict(f"{package} {version}", objections, first, again)


def show(found: list[Verdict], rulings: list[str]) -> None:
    for verdict in found:
        for objection in verdict.objections:
            if objection.ruling in rulings:
                print(f"{verdict.release} {objection.ruling} {objection.kind} {objection}")


def rejects_too_many(found: list[Verdict]) -> bool:
    return sum(verdict.ruling == "reject" for verdict in found) >= len(found) / 100


def report(title: str, found: list[Verdict]) -> None:
    print(f"{title}: {len(found)} changes to source files")
    for ruling, count in sorted(Counter(verdict.ruling for verdict in found).items()):
        print(f"  {ruling}: {count} ({count / len(found):.2%})")
    kinds = Counter(k for v in found for k in {f"{o.ruling} {o.kind}" for o in v.objections})
    print("  " + ", ".join(f"{kind} {count}" for kind, count in sorted(kinds.items())))
    for label in ("first_ms", "again_ms") if found[0].again_ms else ("first_ms",):
        times = statistics.quantiles((getattr(verdict, label) for verdict in found), n=20)
        print(f"  CPU, {label}: median {times[9]:.1f}, 95th percentile {times[-1]:.1f}")


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument("--show", choices=["reject", "review"], nargs="+", default=[])
    options = parser.parse_args()
    packages = FITTED | HELD_OUT
    with tempfile.TemporaryDirectory() as folder, open_store(Path(folder)) as store:
        found = [v for name, text in packages.items() for v in verdicts(name, text.split(), store)]
    show(found, options.show)
    report("held out", [verdict for verdict in found if verdict.release.split()[0] in HELD_OUT])
    report("all", found)
    return rejects_too_many(found)


if __name__ == "__main__":
    raise SystemExit(main())
