"""`fixit init`."""

import difflib
import subprocess

import pytest
import yaml

from fixit.app.setting_up import add_to_workflow
from fixit.core.errors import UsageError
from fixit.workspace.location import locate
from tests.support.files import commit
from tests.support.project import FIXIT, RED
from tests.support.tools import actionlint

FILE = ".github/workflows/ci.yml"
WORKFLOW = """\
# Our CI
on: [push]
permissions:
  contents: read
  packages: read
jobs:
  lint:
    runs-on: ubuntu-latest
    steps:
      - run: ruff check .
  test:
    runs-on: ubuntu-latest
    strategy:
      matrix:
        python: ['3.10', "3.12"]  # both
    services:
      db:
        image: postgres
        ports: ["6543:5432"]
    env:
      DATABASE_URL: postgres://localhost:6543
    steps:
      - uses: actions/checkout@v7

      - run: pip install pytest

      - name: Test
        env:
          TZ: UTC
          DEPLOY: ${{ secrets.DEPLOY }}
        run: |
          pytest -q tests

      # Last of all
      - run: echo done
"""
COMPACT = """\
on: push
jobs:
    test:
        permissions:
            contents: read
            id-token: write  # for coverage
        steps:
        -   id: unit
            working-directory: tests
            run: python -m pytest
        runs-on: ubuntu-latest"""


def init(root, text, report_only=False):
    commit(root, RED | {FILE: text})
    said = add_to_workflow(locate(root), "acme/fixit@v1", report_only)
    edited = (root / FILE).read_bytes().decode()
    return edited, yaml.safe_load(edited)["jobs"]["test"], " ".join(said)


@pytest.mark.parametrize("text", [WORKFLOW, "\ufeff" + WORKFLOW.replace("\n", "\r\n")])
def test_the_step_follows_the_tests_and_no_line_is_lost(tmp_path, text):
    edited, job, said = init(tmp_path, text)
    assert job["steps"][3] == {
        "name": "Repair with fixit",
        "if": f"failure() && steps.{job['steps'][2]['id']}.outcome == 'failure'",
        "uses": "acme/fixit@v1",
        "timeout-minutes": 20,
        "with": {"command": "pytest -q tests", "pass-env": "DATABASE_URL,TZ", "ports": "6543"},
        "env": {
            "TZ": "UTC",
            "ANTHROPIC_API_KEY": "${{ secrets.ANTHROPIC_API_KEY }}",
            "OPENAI_API_KEY": "${{ secrets.OPENAI_API_KEY }}",
        },
    }
    assert job["permissions"] == {"contents": "write", "packages": "read", "pull-requests": "write"}
    assert (job["strategy"]["fail-fast"], "DEPLOY" in said) == (False, True)
    difference = difflib.ndiff(text.splitlines(True), edited.splitlines(True))
    assert [line for line in difference if line.startswith("-")] == []
    assert edited.count("\r\n") in (0, edited.count("\n"))
    assert edited.splitlines()[-3:] == ["", "      # Last of all", "      - run: echo done"]


def test_another_layout_works_too(tmp_path):
    edited, job, _ = init(tmp_path, COMPACT)
    assert job["steps"][1]["with"] == {"command": "python -m pytest", "working-directory": "tests"}
    assert "steps.unit.outcome" in job["steps"][1]["if"]
    assert (job["permissions"]["contents"], "# for coverage" in edited) == ("write", True)


def test_report_only_grants_nothing(tmp_path):
    _, job, _ = init(tmp_path, WORKFLOW, report_only=True)
    assert (job["steps"][3]["with"]["mode"], "permissions" in job) == ("report", False)


def test_a_second_init_changes_nothing_and_the_result_passes_actionlint(tmp_path):
    edited, _, _ = init(tmp_path, WORKFLOW)
    again = subprocess.run([FIXIT, "init"], cwd=tmp_path, capture_output=True, text=True)
    assert ("already has" in again.stdout, (tmp_path / FILE).read_text()) == (True, edited)
    lint = subprocess.run(actionlint(), cwd=tmp_path)
    assert lint.returncode == 0


@pytest.mark.parametrize(
    "text", ["jobs: [", "on: push\njobs:\n  test: {runs-on: x, steps: [{run: pytest}]}\n"]
)
def test_a_workflow_that_cannot_be_edited_is_left_alone(tmp_path, text):
    with pytest.raises(UsageError, match="by hand"):
        init(tmp_path, text)
    assert (tmp_path / FILE).read_text() == text


def test_a_dummy_key_of_the_tests_does_not_let_the_real_one_into_the_sandbox(tmp_path):
    dummies = "OPENAI_API_KEY: dummy, GITHUB_TOKEN: dummy, APP: '${{ steps.app.outputs.token }}'"
    text = COMPACT.replace("        steps:", f"        env: {{{dummies}, TZ: UTC}}\n        steps:")
    assert init(tmp_path, text)[1]["steps"][1]["with"]["pass-env"] == "TZ"
