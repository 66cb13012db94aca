import pytest
from hypothesis import given
from hypothesis import strategies as st

from fixit.core.command import Command, Service
from fixit.intake.documents import MOST_BYTES
from fixit.intake.scripts import commands_in
from fixit.intake.workflow import read_jobs

WORKFLOW = """\
name: CI
on:
  push:
env:
  MODE: test
  TOKEN: ${{ secrets.TOKEN }}
  NOTHING:
defaults:
  run: {working-directory: backend}
jobs:
  test:
    runs-on: ${{ matrix.os }}
    strategy:
      matrix:
        os: [windows-latest, ubuntu-latest]
        python: [3.10, 3.12]
    services:
      db:
        image: postgres:16
        env: {POSTGRES_USER: shop, POSTGRES_PASSWORD: "${{ secrets.DB }}"}
        ports: [5433:5432]
      cache: {image: redis, ports: [6379/tcp]}
      search: {image: elasticsearch:8}
    steps:
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: |
          # the unit tests
          export LEVEL=2 PATH=$HOME/bin:$PATH
          cd api && FAST=yes pytest -k "not slow" \\
              --mode $MODE 2>&1 | tee out.log
        env:
          CACHE_PORT: ${{ job.services.cache.ports[6379] }}
          SEARCH: elasticsearch://localhost
          DATA: ${{ github.workspace }}/data
  windows:
    runs-on: windows-latest
"""


@pytest.fixture
def jobs(make_tree):
    return lambda text: read_jobs(make_tree({".github/workflows/ci.yml": text}), "/repo")


def with_steps(steps):
    return f"on: [push]\njobs:\n  test:\n    steps:\n{steps}"


def test_a_job_is_read_as_its_first_linux_variant(jobs):
    test, windows = jobs(WORKFLOW)
    env = {"MODE": "test", "NOTHING": "", "LEVEL": "2", "FAST": "yes"}
    env |= {"CACHE_PORT": "6379", "DATA": "/repo/data"}
    argv = ("pytest", "-k", "not slow", "--mode", "test")
    assert [(s.command, s.exact) for s in test.steps] == [(Command(argv, "backend/api", env), True)]
    assert test.services == (
        Service("postgres", "db", 5433, "postgres:16", "shop", "shop"),
        Service("redis", "cache", 6379, "redis"),
    )
    assert test.other_services == ("elasticsearch",)
    assert (test.name, test.versions) == ("test (ci.yml)", {"python": "3.10"})
    assert test.variants == ("os: windows-latest, ubuntu-latest", "python: 3.10, 3.12")
    assert (test.on_linux, windows.on_linux) == (True, False)


def test_a_file_saved_on_windows_reads_the_same(jobs):
    assert jobs("\ufeff" + WORKFLOW.replace("\n", "\r\n")) == jobs(WORKFLOW)


def test_a_job_in_a_container_reaches_a_services_own_port(jobs):
    test, _ = jobs(WORKFLOW.replace("    services:", "    container: python:3.12\n    services:"))
    assert (test.container, test.services[0].port) == ("python:3.12", 5432)


@pytest.mark.parametrize(
    "script",
    [
        "pytest ${{ inputs.flags }}",
        "pytest $FLAGS",
        "ruff check . || true",
        "if [ -d tests ]; then\\n pytest\\n fi",
        "cd ../elsewhere && pytest",
        "cd /etc && pytest",
        "(cd api && pytest -q)",
    ],
)
def test_a_command_that_only_ci_could_complete_is_not_exact(jobs, script):
    [job] = jobs(with_steps(f'    - run: "{script}"'))
    assert job.steps and not any(step.exact for step in job.steps)


@pytest.mark.parametrize("mark", ["continue-on-error: true", "if: runner.os == 'Windows'"])
def test_a_step_that_cannot_fail_a_linux_build_is_left_out(jobs, mark):
    assert jobs(with_steps(f"    - run: mypy\n      {mark}"))[0].steps == ()


def test_a_workflow_that_no_change_starts_is_left_out(jobs):
    assert jobs(WORKFLOW.replace("  push:", "  schedule:")) == []


LAUGHS = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
UNUSABLE = {
    "empty": "",
    "broken": "jobs: [",
    "binary": b"\xff\x00",
    "another shape": "jobs: [a]",
    "deep": "[" * 100_000,
    "endless": WORKFLOW + "self: &self [*self]",
    "exploding": WORKFLOW + LAUGHS,
    "huge": WORKFLOW + "#" * MOST_BYTES,
}


@pytest.mark.parametrize("text", UNUSABLE.values(), ids=UNUSABLE)
def test_an_unusable_file_has_no_jobs(jobs, text):
    assert jobs(text) == []


PIECES = [
    "cd",
    "export",
    "A=$A$A",
    "$A",
    "'",
    '"',
    "\\",
    "\n",
    "&&",
    "| tee x",
    "#",
    "env",
    "\0",
    "x",
]


@given(st.lists(st.sampled_from(PIECES)).map(" ".join))
def test_any_script_gives_commands_with_plain_variables(script):
    for command in commands_in(script, ".", {"A": "a"}):
        assert command.argv
        assert not any("$A" in value or "\0" in value for value in command.env.values())
