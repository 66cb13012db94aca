"""Fixers and exact repairs, through the command line."""

import shutil
import sys
from pathlib import Path

import pytest

from fixit.core import events
from tests.support.files import commit, contents, git
from tests.support.model_server import block
from tests.support.project import CALC, GREEN, RED, UNITTEST, unit_tests

RULES = {"ruff.toml": 'lint.select = ["F", "I"]\nunsafe-fixes = true\n'}
WORKFLOW = """\
on: push
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - run: ruff check .
      - run: python -m unittest discover -s tests
"""


@pytest.fixture
def with_ruff(make_project):
    def make(files):
        project = make_project(RULES | files, packages=())
        shutil.copy(Path(sys.executable).with_name("ruff"), project.root / ".venv/bin")
        return project

    return make


def repaired(project, *command):
    """The result, and then the patch is in the checkout."""
    before = contents(project.root)
    result = project.fixit("run", "--json", *command)
    assert contents(project.root) == before
    if result.json["patch"]:
        git(project.root, "apply", result.json["patch"])
    return result


def test_a_wrapper_of_two_tools_is_fixed_in_many_files_and_in_tests(with_ruff):
    untidy = {f"tests/test_{n}.py": "import sys\nimport os\nassert os,sys\n" for n in range(120)}
    makefile = "ALL = .\nlint:\n\truff check $(ALL)\n\truff format --check $(ALL)\n"
    project = with_ruff(untidy | {"late.py": "x=1\n", "Makefile": makefile})
    result = repaired(project, "--", "make", "lint")
    assert result.ending == ("fixed", 0)
    assert (
        project.root / "tests/test_7.py"
    ).read_text() == "import os\nimport sys\n\nassert os, sys\n"
    assert (project.root / "late.py").read_text() == "x = 1\n"
    assert (project.root / "Makefile").read_text() == makefile
    assert events.Purpose.RERUN not in [run.purpose for run in result.story.all(events.Tested)]


def test_what_has_no_safe_fix_goes_to_the_model_with_all_its_rounds(with_ruff):
    source = "import os\n\n\ndef f():\n    spare = print()\n"
    project = with_ruff(GREEN | {"src/a.py": source, ".github/workflows/ci.yml": WORKFLOW})
    reply = block("src/a.py", "    spare = print()", "    print()")
    result = project.repair([reply], "--max-rounds", "1", *UNITTEST)
    assert result.ending == ("fixed", 0)
    [prompt] = result.prompts
    assert "F841" in prompt and "spare = print()" in prompt and "F401" not in prompt
    assert b"-import os" in result.patch


def test_a_lint_fix_that_breaks_the_jobs_tests_is_not_kept(with_ruff):
    files = {
        "src/calc.py": "from plugins import setup\n\nKINDS = __import__('sys').modules\n",
        "src/plugins.py": "setup = None\n",
        "tests/test_calc.py": unit_tests(
            "assert 'plugins' in calc.KINDS", preamble="\nimport calc\n"
        ),
        ".github/workflows/ci.yml": WORKFLOW,
    }
    result = repaired(with_ruff(files), "--", "ruff", "check", "src")
    assert result.ending == ("unfixed", 1)
    assert set(result.verdicts) == {events.Verdict.WORSE}


def test_dropping_the_import_of_an_own_module_needs_a_person(with_ruff):
    project = with_ruff({"app.py": "import signals\n", "signals.py": "print('connected')\n"})
    result = repaired(project, "--", "ruff", "check", ".")
    assert result.ending == ("proposed", 3)
    assert "no longer imports signals" in result.report


def test_stale_generated_files_are_made_anew_and_a_resumed_run_runs_no_tool(make_project):
    script = "rm -r out; mkdir out; for n in $(cat names); do echo $n > out/$n; done; date > x.log"
    files = {"gen.sh": script, "names": "a c\n", "out/a": "stale\n", "out/b": "b\n"}
    project = make_project(files | {".gitignore": ".venv/\n*.log\n"}, packages=())
    result = repaired(project, "--", 'sh gen.sh && test -z "$(git status --porcelain)"')
    assert result.ending == ("fixed", 0)
    assert {f.name: f.read_text() for f in project.root.glob("out/*")} == {"a": "a\n", "c": "c\n"}
    assert not (project.root / "x.log").exists()

    journal, patch = Path(result.json["report"]).with_name("journal.jsonl"), result.patch
    lines = journal.read_text().splitlines(keepends=True)
    last = max(n for n, line in enumerate(lines) if '"type":"executed"' in line)
    journal.write_text("".join(lines[: last + 1]))
    resumed = project.fixit("resume", "--json")
    assert resumed.patch == patch
    assert resumed.story.all(events.Executed) == result.story.all(events.Executed)
    assert journal.read_text().count('"type":"executed"') == "".join(lines).count('"executed"')


def test_a_missed_caller_is_fixed_before_the_model_is_asked(make_project):
    calc = CALC.replace("a - b", "plus(a, b)") + "\n\ndef plus(a, b):\n    return a + b\n"
    project = make_project(RED | {"src/calc.py": calc}, packages=())
    commit(project.root, {"src/calc.py": calc.replace("def plus", "def total")}, "Rename plus")
    result = project.repair([], *UNITTEST)
    assert result.ending == ("fixed", 0) and not result.prompts
    assert b"+    return total(a, b)" in result.patch


def test_two_answers_that_pass_are_left_to_a_person(make_project):
    calc = "def add(left, lift):\n    return loft\n"
    files = {"src/calc.py": calc, "tests/test_calc.py": unit_tests("assert calc.add(1, 1) == 1")}
    result = repaired(make_project(files, packages=()), "--proposers", "fixers", *UNITTEST)
    assert result.ending == ("proposed", 3)
    assert "`left`" in result.report and "`lift`" in result.report


DIFF = "sh gen.sh && git diff --exit-code"
RECORDING = "ruff format --check . && (cmp answer tests/out || ! cp answer tests/out)"


@pytest.mark.parametrize(
    ("files", "last_commit", "command", "doubt"),
    [
        (
            {"compat.py": "import json\n", "app.py": "from compat import json\n\nprint(json)\n"},
            {},
            "ruff check .",
            "app.py takes it from there",
        ),
        (
            {"a.py": "def f():\n    x = 1\n", "ci.sh": 'ruff check "$@" .\n'},
            {},
            "sh ci.sh --unsafe-fixes",
            "unsafe fixes",
        ),
        (
            {"a.py": "x=1\n", "answer": "4\n", "tests/out": "5\n"},
            {},
            RECORDING,
            "may be what a test expects",
        ),
        (
            {"test_a.py": "def test_a():\n    assert 2+2 == 5\n"},
            {},
            "ruff format --check . && sed -i s/5/4/ test_a.py",
            "test_a.py may be what a test expects",
        ),
        ({"gen.sh": "fetch | sort > out\n", "out": "a\n"}, {}, DIFF, "may have failed"),
        (
            {"gen.sh": "cp names out\n", "names": "a\n", "out": "a\n"},
            {"out": "a b\n"},
            DIFF,
            "undoes the last change",
        ),
    ],
    ids=[
        "re-export",
        "unsafe",
        "recorded answer",
        "inline snapshot",
        "broken generator",
        "edit by hand",
    ],
)
def test_a_tools_work_that_may_lose_something_needs_a_person(
    with_ruff, files, last_commit, command, doubt
):
    project = with_ruff(files)
    if last_commit:
        commit(project.root, last_commit)
    result = repaired(project, "--proposers", "fixers", "--", command)
    assert result.ending == ("proposed", 3)
    assert doubt in result.report


def test_only_flagged_files_are_changed_whatever_their_names(with_ruff):
    flagged = dict.fromkeys(["a/util.py", "-my file.py"], "\ufeffimport os\r\n\r\nx = 1\r\n")
    spared = {
        "b/util.py": "import os\n",
        "ci.sh": "ruff check --exit-zero b >/dev/null\nruff check a ./-*",
    }
    project = with_ruff(flagged | spared)
    assert repaired(project, "--", "sh", "ci.sh").ending == ("fixed", 0)
    assert (project.root / "b/util.py").read_text() == "import os\n"
    assert (project.root / "-my file.py").read_bytes() == "\ufeff\r\nx = 1\r\n".encode()


def test_a_patch_that_is_merely_misformatted_is_tidied_with_no_other_call(with_ruff):
    workflow = WORKFLOW.replace("ruff check .", "ruff format --check .")
    project = with_ruff(RED | {".github/workflows/ci.yml": workflow})
    result = project.repair([block("src/calc.py", "    return a - b", "    return a+b")], *UNITTEST)
    assert result.ending == ("fixed", 0) and len(result.prompts) == 1
    assert b"+    return a + b" in result.patch
