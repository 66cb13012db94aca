"""The main job, and the traps that would make its green a lie."""

import os
import subprocess
import sysconfig
from pathlib import Path

import pytest

from tests.support.files import commit, contents, git, write_files
from tests.support.model_server import ScriptedServer, block, call
from tests.support.project import CALC, FIX, GREEN, RED, TEST_CALC, UNITTEST, unit_tests
from tests.support.sandboxes import require

DISCOVER = "import unittest\nunittest.main(None, argv=['', 'discover', '-s', 'tests'])\n"
ADD = "tests/test_calc.py::CalcTest::test_add"


def plain_run(project):
    return subprocess.run(UNITTEST[1:], cwd=project.root, env={}, capture_output=True).returncode


@pytest.mark.parametrize("kind", ["bubblewrap", "docker", "none"])
def test_an_editable_install_is_repaired_without_touching_the_checkout(make_project, kind):
    require(kind)
    project = make_project(RED, name="mon projet, d'été")
    before = contents(project.root)
    result = project.repair([FIX], "--sandbox", kind)
    assert result.ending == ("fixed", 0)
    expected = {"sandbox": kind, "rounds": 1, "failing_before": [ADD], "failing_after": []}
    assert expected.items() <= result.json.items()
    assert result.json["usage"]["calls"] == 1
    assert "return a - b" in result.prompts[0]
    assert contents(project.root) == before
    git(project.root, "apply", result.json["patch"])
    assert plain_run(project) == 0


def test_the_key_alone_chooses_the_model_and_the_terminal_shows_diff_and_proof(make_project):
    project = make_project(RED)
    with ScriptedServer([FIX]) as server:
        env = {"ANTHROPIC_API_KEY": "key-for-this-test", "ANTHROPIC_BASE_URL": server.url}
        result = project.fixit("run", "--apply", env=env)
    assert result.status == 0
    assert "-    return a - b\n+    return a + b" in result.stdout
    assert "failed 8 runs out of 8 without the patch, and passed 8 out of 8" in result.stdout
    assert (project.root / "src/calc.py").read_text() == GREEN["src/calc.py"]


def test_same_size_edits_never_meet_stale_bytecode(make_project):
    project = make_project(RED)
    assert plain_run(project) == 1
    assert list(project.root.glob("src/__pycache__/calc.*.pyc"))
    wrong = block("src/calc.py", "    return a - b", "    return a * b")
    result = project.repair([wrong, FIX], *UNITTEST)
    assert result.verdicts == ["same", "better"]
    assert "6 != 5" in result.prompts[1]


def test_a_package_installed_as_a_copy_is_refreshed_for_each_trial(make_project):
    project = make_project(RED | {"pyproject.toml": '[project]\nname = "My-Calc"\n'})
    (project.site / "__editable__.calc.pth").unlink()
    write_files(project.site, {"calc.py": CALC, "my_calc-1.0.dist-info/RECORD": "calc.py,,\n"})
    before = contents(project.root)
    result = project.repair([FIX], *UNITTEST)
    assert result.ending == ("fixed", 0)
    assert "src/calc.py" in result.prompts[0]
    assert contents(project.root) == before


def test_exitfirst_in_the_projects_options_hides_nothing(make_project):
    files = RED | {
        "src/calc.py": CALC.replace("x * 2", "x * 3"),
        "pytest.ini": "[pytest]\naddopts = -x --lf\n",
    }
    result = make_project(files).repair([FIX, "STOP needs_a_person: No."])
    assert result.ending == ("partial", 4)
    assert result.json["failing_after"] == ["tests/test_calc.py::CalcTest::test_double"]
    assert len(result.json["failing_before"]) == 2


def test_fixing_a_collection_error_is_progress_though_it_reveals_a_failure(make_project):
    project = make_project(RED | {"src/calc.py": CALC.replace("def double(x):", "def double(x)")})
    colon = block("src/calc.py", "def double(x)", "def double(x):")
    result = project.repair([colon, FIX])
    assert result.ending == ("fixed", 0)
    assert result.json["failing_before"] == ["tests/test_calc.py"]
    assert result.verdicts == ["better", "better"]
    assert "SyntaxError" in result.prompts[0]


def test_a_conftest_that_cannot_be_imported_is_repaired(make_project):
    files = GREEN | {
        "tests/conftest.py": "import calc\n",
        "src/calc.py": "ONE = UNO\n" + GREEN["src/calc.py"],
    }
    result = make_project(files).repair([block("src/calc.py", "ONE = UNO", "ONE = 1")])
    assert (result.ending, result.json["failing_before"]) == (("fixed", 0), ["tests/conftest.py"])


def test_a_dirty_tree_is_repaired_as_it_stands_and_its_credentials_stay_out(make_project):
    project = make_project(GREEN)
    sees_no_secret = unit_tests("self.assertFalse(os.path.exists('.env'))", preamble="import os")
    work = {"src/calc.py": "# unsaved work\n" + CALC, "tests/test_new.py": sees_no_secret}
    write_files(project.root, work | {".env": "TOKEN=1"})
    git(project.root, "add", "src")
    before = contents(project.root)
    result = project.repair([FIX], *UNITTEST)
    assert (result.ending, result.story.end.proof.passed) == (("fixed", 0), 3)
    assert contents(project.root) == before
    assert "fails with the uncommitted changes" in result.report
    git(project.root, "gc", "--prune=now", "--quiet")
    assert project.fixit("apply").status == 0
    assert (project.root / "src/calc.py").read_text() == "# unsaved work\n" + GREEN["src/calc.py"]


def test_line_endings_encoding_and_mode_survive(make_project):
    source = f"# coding: latin-1\n# café\n{CALC}".replace("\n", "\r\n").encode("latin-1")
    project = make_project(RED | {"src/calc.py": source})
    (project.root / "src/calc.py").chmod(0o755)
    commit(project.root, {})
    result = project.repair([FIX], *UNITTEST)
    git(project.root, "apply", result.json["patch"])
    assert (project.root / "src/calc.py").read_bytes() == source.replace(b"a - b", b"a + b")
    assert os.access(project.root / "src/calc.py", os.X_OK)


WRAPPERS = {
    "make": ({"Makefile": "test:\n\tpython -m pytest -q\n"}, ["make", "test"]),
    "own path": ({"t.sh": "PYTHONPATH=src .venv/bin/python -m pytest\n"}, ["sh", "t.sh"]),
    "swallowed status": ({}, ["python -m unittest discover -s tests 2>&1 | cat || true"]),
    "script": (
        {"manage.py": DISCOVER},
        ["python", "manage.py", "test"],
    ),
}


@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_the_command_may_be_a_wrapper(make_project, wrapper):
    files, command = WRAPPERS[wrapper]
    result = make_project(RED | files).repair([FIX], "--", *command)
    assert result.ending == ("fixed", 0)
    [failing] = result.json["failing_before"]
    assert failing.endswith("test_add")


def test_a_crash_before_any_test_is_repaired(make_project):
    runner = "import calc\n" + DISCOVER
    project = make_project(
        GREEN | {"run.py": runner, "src/calc.py": "ONE = UNO\n" + GREEN["src/calc.py"]}
    )
    result = project.repair(
        [block("src/calc.py", "ONE = UNO", "ONE = 1")], "--", "python", "run.py"
    )
    assert result.ending == ("fixed", 0)
    assert "NameError" in result.prompts[0]


def test_a_bare_exit_status_proves_too_little_for_fixed(make_project):
    project = make_project(
        {"src/calc.py": CALC, "check.py": "import calc\nassert calc.add(2, 3) == 5\n"}
    )
    assert project.repair([FIX], "--", "python", "check.py").ending == ("proposed", 3)


def test_a_project_in_a_subfolder_is_patched_from_the_root(make_project):
    files = {"api/calc.py": CALC, "api/test_calc.py": TEST_CALC, "api/pytest.ini": ""}
    result = make_project(files).repair([FIX.replace("src/", "api/")], cwd="api")
    assert result.json["failing_before"] == ["api/test_calc.py::CalcTest::test_add"]
    assert result.patch.startswith(b"diff --git a/api/calc.py")


def test_an_endless_loop_is_a_failure_with_a_stack(make_project):
    project = make_project(RED | {"src/calc.py": CALC.replace("return a - b", "while True: pass")})
    fix = block("src/calc.py", "    while True: pass", "    return a + b")
    result = project.repair([fix], *UNITTEST, env={"FIXIT_TEST_TIMEOUT": "1"})
    assert result.ending == ("fixed", 0)
    assert "Timeout" in result.prompts[0]
    assert "src/calc.py:2" in result.prompts[0]


def test_a_probe_runs_on_a_throwaway_copy(make_project):
    probe = call("probe", code="import calc; print('got', calc.add(7, 1)); open('junk', 'w')")
    result = make_project(RED).repair([probe, FIX], *UNITTEST)
    assert "got 6" in result.prompts[1]
    assert b"junk" not in result.patch
    assert result.json["rounds"] == 1


def test_diagnose_names_the_suspect_and_keeps_nothing(make_project):
    project = make_project(RED)
    result = project.fixit("diagnose", "--json")
    [failure] = result.json["failures"]
    assert (failure["name"], failure["line"], failure["error_type"]) == (ADD, 8, "AssertionError")
    assert {"file": "src/calc.py", "symbol": "add", "line": 1}.items() <= result.json["suspects"][
        0
    ].items()
    assert "def test_add" in result.json["context"]
    assert (result.status, project.fixit("runs", "--json").json) == (0, {"runs": []})


def test_the_report_names_new_lines_that_no_test_runs_and_skipped_tests(make_project):
    tests = unit_tests(
        "assert calc.add(0, 0) == 0", "self.skipTest('x')", "assert calc.add(2, 3) == 5"
    )
    branches = (
        "    if not a:\n        return b\n    if b is None:\n        return a\n    return a + b"
    )
    project = make_project(RED | {"tests/test_calc.py": tests})
    result = project.repair([block("src/calc.py", "    return a - b", branches)], *UNITTEST)
    assert result.story.end.proof.unproved == (
        "new lines that no related test runs: src/calc.py:5",
        "tests that were skipped here, and may run in CI: test_calc.T.test_1",
    )
    assert "Not proved:" in result.report


WORKFLOW = """\
on: push
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - run: python -m unittest discover -s tests
      - run: python -m mypy --cache-dir /dev/null --no-site-packages src
  windows-test:
    runs-on: windows-latest
    steps:
      - run: python -m unittest discover -s tests
"""


def test_a_fix_must_also_satisfy_the_jobs_type_checker_and_may_not_silence_it(make_project):
    typed = CALC.replace("def add(a, b):", "def add(a: int, b: int) -> int:")
    project = make_project(RED | {"src/calc.py": typed, ".github/workflows/ci.yml": WORKFLOW})
    tools = sysconfig.get_path("purelib")
    (project.site / "tools.pth").write_text(f"{tools}\n")
    for part in Path(tools).glob("*mypy*"):
        (project.site / part.name).symlink_to(part)
    as_float = block("src/calc.py", "    return a - b", "    return float(a) + b")
    silenced = as_float.replace("float(a) + b", "float(a) + b  # type: ignore")
    result = project.repair([as_float, silenced, FIX], "--mount", tools)
    assert (result.verdicts, result.ending) == (["worse", "rejected", "better"], ("fixed", 0))
    assert "Incompatible return value" in result.prompts[1]
    assert "windows-test" in result.report
