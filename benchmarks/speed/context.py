"""Time the context on django and sympy together against aider's repo map, and at ten times a size.

python -m benchmarks.speed.context

Each figure is a whole process, from its start. Cold is with nothing of the tool's own on disk.
"""

import pickle
import shutil
import sys
import tempfile
from pathlib import Path

from msgspec.structs import replace

from benchmarks.arguments import parser_for
from benchmarks.redbench.redbench import find_python, read_archive, run, sdist, write_tree
from benchmarks.speed.meter import Cost, measure
from fixit.core.checks import Failure, Frame
from fixit.core.coverage import Coverage, span
from fixit.evidence.clues import Clues
from fixit.languages.running.orders import Selection
from tests.support.files import commit, write_files
from tests.support.project import FIXIT
from tests.support.running import rigged

RELEASES = {"django": "5.2.7", "sympy": "1.14.0"}
AIDER = "aider-chat==0.86.2"
FAULTY = "sympy/sympy/integrals/rationaltools.py"
FAULT = (b"result = poly.integrate(x).as_expr()", b"result = poly.diff(x).as_expr()")
TESTS = ".venv/bin/python -m pytest sympy/sympy/integrals/tests/test_rationaltools.py"
STATES = ("cold", "warm")
REPEATS = 3  # of fixit's runs, of which the middle one counts

CONTEXT = """
import pathlib, pickle, sys
from fixit.app.project import open_repository
from fixit.evidence.gather import gather
from fixit.symbols.index import SymbolIndex
from fixit.workspace.location import locate
clues = pickle.loads(pathlib.Path(".git/clues").read_bytes())
with open_repository(locate(pathlib.Path.cwd())) as repository:
    print(gather(SymbolIndex(repository.archive.symbols), repository.snapshot(), clues).context)
"""
# aider is spared its own start-up and its tokenizer.
REPO_MAP = """
import os, subprocess, types
from aider.io import InputOutput
from aider.repomap import RepoMap
names = subprocess.check_output(["git", "ls-files", "-z"], text=True).split("\\0")[:-1]
model = types.SimpleNamespace(token_count=lambda text: len(text) // 4)
repo_map = RepoMap(root=os.getcwd(), main_model=model, io=InputOutput(fancy_input=False))
print(repo_map.get_repo_map([], list(map(os.path.abspath, names))))
"""


def cold_and_warm(command: list, root: Path, state: str, expected: str, times: int) -> list[Cost]:
    pairs = []
    for _ in range(times):
        for folder in root.glob(state):
            shutil.rmtree(folder)
        pairs.append([measure(command, root, expected), measure(command, root, expected)])
    return [sorted(costs)[times // 2] for costs in zip(*pairs, strict=True)]


def environment(folder: Path, *requirements: str) -> Path:
    if not folder.exists():
        run("uv", "venv", "--python", find_python("3.12"), folder)
        run("uv", "pip", "install", "--compile-bytecode", "--python", folder, *requirements)
    return folder / "bin/python"


def commit_without_gc(root: Path, files: dict) -> None:
    """After so large a commit, git would start one in the background."""
    run("git", "init", "--quiet", cwd=root)
    run("git", "config", "gc.auto", "0", cwd=root)
    commit(root, files)


def build_large(root: Path) -> None:
    """Both releases with one fault, packed as a clone would be."""
    for package, version in RELEASES.items():
        write_tree(read_archive(sdist(package, version, None)), root / package)
    faulty = (root / FAULTY).read_bytes().replace(*FAULT)
    environment(root / ".venv", "pytest==8.4.2", "mpmath==1.3.0", "hypothesis")
    commit_without_gc(root, {FAULTY: faulty, ".gitignore": ".aider*\n"})
    run("git", "gc", "--quiet", cwd=root)
    (root / ".git/clues").write_bytes(pickle.dumps(reproduce(root)))


def reproduce(root: Path) -> Clues:
    with rigged(root, TESTS) as rig:
        report, coverage = rig.traced()
        watched = rig.run(selection=Selection(tuple(report.failures)), watch=True).failures
    return Clues([replace(f, calls=watched[n].calls) for n, f in report.failures.items()], coverage)


def build_generated(root: Path, size: int) -> None:
    """`size` modules with a test each, of which every tenth fails."""
    functions = "".join(f"def step_{n}(x):\n    return x + {n}\n\n" for n in range(20))
    failures, coverage = [], Coverage({}, {})
    for n in range(size):
        source, test = f"app/part_{n // 20}/m{n}.py", f"tests/test_m{n}.py"
        check = (
            f"from app.part_{n // 20} import m{n}\ndef test_it():\n    assert m{n}.step_0({n})\n"
        )
        write_files(root, {source: f"{functions}SIZE = {n}\n", test: check})
        name, ran = f"{test}::test_it", {source: span(2, 2), "app/part_0/m0.py": span(5, 5)}
        (coverage.passing if n % 10 else coverage.failing)[name] = ran
        if not n % 10:
            failures.append(Failure(name, test, 3, "AssertionError", "", (Frame(test, 3),)))
    commit_without_gc(root, {})
    (root / ".git/clues").write_bytes(pickle.dumps(Clues(failures, coverage)))


def context_costs(root: Path, expected: str) -> list[Cost]:
    return cold_and_warm([sys.executable, "-c", CONTEXT], root, ".git/fixit", expected, REPEATS)


def against_aider(folder: Path) -> None:
    if not (root := folder / "large").exists():
        build_large(root)
    aider = [environment(folder / "aider", AIDER), "-c", REPO_MAP]
    diagnose = [FIXIT, "diagnose", "--json", "--", *TESTS.split()]
    shown = FAULT[1].decode()
    theirs = cold_and_warm(aider, root, ".aider.tags*", "def ", 1)
    show("aider's repo map", theirs)
    show("snapshot, ranking and context", ours := context_costs(root, shown))
    compare(theirs, ours, "aider takes")
    whole = cold_and_warm(diagnose, root, ".git/fixit", shown, 1)
    show("`fixit diagnose`, tests and all", whole)
    compare(theirs, whole, "aider takes")


def at_ten_times(folder: Path) -> None:
    costs = []
    for size in (500, 5000):
        if not (root := folder / f"generated-{size}").exists():
            build_generated(root, size)
        costs.append(context_costs(root, "def step_0"))
        show(f"{2 * size:,} files, {size // 10} failures", costs[-1])
    compare(costs[1], costs[0], "ten times the size takes")


def show(label: str, costs: list[Cost]) -> None:
    for state, cost in zip(STATES, costs, strict=True):
        print(f"{label:32} {state} {cost}", flush=True)


def compare(costs: list[Cost], others: list[Cost], lead: str) -> None:
    for state, cost, other in zip(STATES, costs, others, strict=True):
        time, cpu, memory = (a / b for a, b in zip(cost, other, strict=True))
        print(
            f"  {state}, {lead} {time:.1f}x the time, {cpu:.1f}x the CPU, {memory:.1f}x the memory"
        )


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--keep", type=Path, help="build the inputs here, and reuse them")
    kept = parser.parse_args().keep
    with tempfile.TemporaryDirectory() as scratch:
        folder = (kept or Path(scratch)).resolve()
        against_aider(folder)
        at_ten_times(folder)


if __name__ == "__main__":
    main()
