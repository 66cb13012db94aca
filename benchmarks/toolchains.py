"""Repairs one small project for each way of managing Python, with the real tools.

    .venv/bin/python -m benchmarks.toolchains FOLDER [CASE...]

The tools are installed in a home folder under FOLDER, which needs uv, a package index, a C
compiler and, for the conda case, micromamba. A scripted model gives a wrong patch and then the
right one. Each project is repaired with no command, and with each command of its tool.
"""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from benchmarks.arguments import chosen, folder_parser
from benchmarks.running import repair_scripted
from tests.support.extension import ADDER, C_FIX, C_WRONG
from tests.support.files import commit, contents
from tests.support.model_server import block
from tests.support.project import CALC, RED

TOOLS = ("tox", "nox", "poetry", "hatch")
IGNORED = {".gitignore": ".venv/\nbuild/\n*.egg-info/\n*.so\n"}


def manifest(name, more=""):
    backend = 'requires = ["setuptools"]\nbuild-backend = "setuptools.build_meta"'
    return f'[build-system]\n{backend}\n[project]\nname = "{name}"\nversion = "1"\n{more}\n'


def replies(path):
    return [block(path, "    return a - b", f"    return a {sign} b") for sign in "*+"]


@dataclass(frozen=True)
class Case:
    files: dict
    setup: str  # what the user has run before, with a network
    commands: tuple
    replies: tuple = tuple(replies("src/calc.py"))


PACKAGE = RED | {"pyproject.toml": manifest("calc")}
TOX = {"tox.ini": "[tox]\nenv_list = one, two\n[testenv]\ndeps = pytest\ncommands = pytest\n"}
CASES = {
    "uv-workspace": Case(
        {
            "pyproject.toml": '[tool.uv.workspace]\nmembers = ["libs/*"]\n'
            '[dependency-groups]\ndev = ["pytest"]\n',
            "libs/calc/pyproject.toml": manifest("calc"),
            "libs/calc/src/calc.py": CALC,
            "libs/shop/pyproject.toml": manifest(
                "shop", 'dependencies = ["calc"]\n[tool.uv.sources]\ncalc = { workspace = true }'
            ),
            "libs/shop/src/shop.py": "import calc\n\ndef total(a, b):\n    return calc.add(a, b)\n",
            "libs/shop/test_shop.py": "import shop\n\ndef test_total():\n"
            "    assert shop.total(2, 3) == 5\n",
            "Makefile": "test:\n\tuv sync --all-packages\n\tuv run --locked pytest\n",
        },
        "uv sync --all-packages",
        ("uv run --package shop pytest", "make test"),
        tuple(replies("libs/calc/src/calc.py")),
    ),
    "tox": Case(PACKAGE | TOX, "tox --notest", ("tox",)),
    "nox": Case(
        PACKAGE
        | {
            "noxfile.py": "import nox\n\n@nox.session\ndef tests(session):\n"
            '    session.install(".", "pytest")\n    session.run("pytest")\n'
        },
        "nox --install-only",
        ("nox -s tests",),
    ),
    "poetry": Case(
        RED
        | {
            "pyproject.toml": '[tool.poetry]\nname = "calc"\nversion = "1"\n'
            'packages = [{ include = "calc.py", from = "src" }]\n'
            '[tool.poetry.dependencies]\npython = "^3.10"\n'
            '[tool.poetry.group.dev.dependencies]\npytest = "*"\n',
            "test.sh": "set -e\npoetry install\npoetry run pytest\n",
        },
        "poetry install",
        ("poetry run pytest", "sh test.sh"),
    ),
    "hatch": Case(
        RED
        | {
            "pyproject.toml": manifest(
                "calc", '[tool.hatch.envs.default]\ndependencies = ["pytest"]'
            )
        },
        "hatch env create && hatch test --collect-only",
        ("hatch run pytest", "hatch test"),
    ),
    "conda": Case(
        RED
        | {
            "environment.yml": "name: calc\nchannels: [conda-forge]\n"
            "dependencies: [python=3.14, pytest]\n",
            "pytest.ini": "[pytest]\npythonpath = src\n",
        },
        "micromamba create --yes --file environment.yml",
        ("micromamba run -n calc pytest",),
    ),
    "pip-and-make": Case(
        PACKAGE | {"Makefile": "test:\n\tpython -m pip install -e .\n\tpytest\n"},
        "uv venv --seed && uv pip install pytest -e .",
        ("make test",),
    ),
    "c-in-place": Case(ADDER, "uv venv && uv pip install pytest -e .", (), (C_WRONG, C_FIX)),
    "c-with-tox": Case(ADDER | TOX, "tox --notest -e one", ("tox -e one",), (C_WRONG, C_FIX)),
    "cython": Case(
        {
            "pyproject.toml": manifest("calc").replace('"setuptools"]', '"setuptools", "cython"]'),
            "setup.py": "from Cython.Build import cythonize\nfrom setuptools import setup\n\n"
            'setup(ext_modules=cythonize("src/calc.pyx"))\n',
            "src/calc.pyx": CALC,
            "src/.gitignore": "*.c\n",
            "tests/test_calc.py": RED["tests/test_calc.py"],
        },
        "uv venv && uv pip install pytest cython -e .",
        (),
        tuple(replies("src/calc.pyx")),
    ),
}


def build(case, root, env):
    """The project's own tool makes its environment."""
    commit(root, IGNORED | case.files)
    subprocess.check_output(case.setup, shell=True, cwd=root, env=env)
    commit(root, {}, "Lock the dependencies")


def furnish(home):
    """The variables of a user whose tools lie in their home folder, and in no system folder."""
    programs = home / ".local/bin"
    programs.mkdir(parents=True, exist_ok=True)
    for name in ("VIRTUAL_ENV", "UV", "XDG_CACHE_HOME", "XDG_DATA_HOME", "MAMBA_ROOT_PREFIX"):
        os.environ.pop(name, None)
    path = f"{programs}:{Path(sys.base_prefix, 'bin')}:{os.environ['PATH']}"
    env = os.environ | {"HOME": str(home), "PATH": path}
    if not (programs / "uv").exists():
        shutil.copy(shutil.which("uv"), programs)
    for tool in TOOLS:
        if not (programs / tool).exists():
            subprocess.check_call(["uv", "tool", "install", "--quiet", tool], cwd=home, env=env)
    return env


def attempt(case, root, command, env, sandbox):
    before, words = contents(root), [command] if command else []
    done = repair_scripted(root, case.replies, ["--sandbox", sandbox], words, env)
    good = (done.outcome, done.verdicts) == ("fixed", ["same", "better"])
    good = good and contents(root) == before
    told = f"{' then '.join(done.verdicts)}: {done.outcome}, {done.seconds:.0f} s"
    print(f"{'ok' if good else 'MISS':5}{root.name:14}{command:32}{told}", flush=True)
    if not good:
        print(done.stderr)
    return good


def main():
    parser = folder_parser(__doc__)
    parser.add_argument("--sandbox", default="auto")
    arguments = parser.parse_args()
    cases, results = chosen(CASES, arguments.names), []
    env = furnish(arguments.folder / "home")
    for name, case in cases.items():
        if not (root := arguments.folder / name).exists():
            build(case, root, env)
        for command in ("", *case.commands):
            results.append(attempt(case, root, command, env, arguments.sandbox))
    print(f"{sum(results)} of {len(results)} reject the wrong patch and prove the right one")
    return not all(results)


if __name__ == "__main__":
    sys.exit(main())
