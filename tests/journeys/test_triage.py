"""Real failures, told apart from luck, order and surroundings."""

import socket

import pytest

from tests.support.files import commit, write_files
from tests.support.model_server import block
from tests.support.project import CALC, FIX, GREEN, RED, UNITTEST, unit_tests

SEED = "import os\nSEED = int(os.environ.get('PYTHONHASHSEED'))"
# Each run has a hash seed of its own, which stands in for chance and keeps these tests steady.
FAILS_FIRST = unit_tests("assert SEED % 2 == 0", preamble=SEED)
PASSES_FIRST = unit_tests("assert SEED % 2 == 1", preamble=SEED)
LOG = """\
..F
======================================================================
FAIL: test_0 (test_other.T.test_0)
----------------------------------------------------------------------
Traceback (most recent call last):
  File "/home/runner/work/p/p/tests/test_other.py", line 7, in test_0
AssertionError

----------------------------------------------------------------------
Ran 3 tests in 0.001s

FAILED (failures=1)
"""


def test_a_flaky_test_costs_no_call_and_gets_no_patch(make_project):
    result = make_project(GREEN | {"tests/test_other.py": FAILS_FIRST}).repair([FIX], *UNITTEST)
    assert (result.ending, result.json["patch"], result.prompts) == (("flaky", 5), None, [])
    assert "On the same code it failed" in result.report


def test_a_test_that_failed_in_the_log_and_passes_here_is_tried_again(make_project):
    project = make_project(GREEN | {"tests/test_other.py": PASSES_FIRST})
    result = project.repair([FIX], "--log", "-", *UNITTEST, stdin=LOG)
    assert result.ending == ("flaky", 5)
    assert "failed 7 of 14 runs" in result.report


def test_a_failure_that_only_the_log_has_is_not_reproduced(make_project):
    project = make_project(GREEN | {"tests/test_other.py": unit_tests("pass")})
    assert project.repair([FIX], "--log", "-", *UNITTEST, stdin=LOG).ending == ("not-reproduced", 6)
    assert project.repair([FIX], *UNITTEST).ending == ("green", 0)


def test_a_fix_is_partial_while_a_failure_of_the_log_is_unexplained(make_project):
    project = make_project(RED | {"tests/test_other.py": unit_tests("pass")})
    result = project.repair([FIX], "--log", "-", *UNITTEST, stdin=LOG)
    assert result.ending == ("partial", 4)
    assert "## In the log, but not failing here" in result.report


def test_an_unrelated_flaky_test_does_not_block_a_fix(make_project):
    result = make_project(RED | {"tests/test_other.py": FAILS_FIRST}).repair([FIX], *UNITTEST)
    assert result.ending == ("fixed", 0)
    assert result.json["excused"]["test_other.T.test_0"]["cause"] == "flaky"
    assert "test_other" not in result.prompts[0]


def test_a_flaky_test_that_first_fails_in_the_proof_does_not_block_a_fix(make_project):
    unlucky = unit_tests(
        "assert (SEED + calc.add(0, 1) // 2) % 2 == 0", preamble=SEED + "\nimport calc"
    )
    result = make_project(RED | {"tests/test_other.py": unlucky}).repair([FIX], *UNITTEST)
    assert (result.ending, result.verdicts) == (("fixed", 0), ["better"])
    assert result.json["failing_after"] == ["test_other.T.test_0"]
    assert result.json["excused"]["test_other.T.test_0"]["cause"] == "flaky"


def test_a_patch_that_passes_only_sometimes_is_no_fix(make_project):
    lucky = block("src/calc.py", "    return a - b", "    return a + b + hash('x') % 2")
    other = lucky.replace("hash('x') % 2", "(hash('x') + 1) % 2")
    result = make_project(RED).repair([lucky, other], "--max-rounds", "2", *UNITTEST)
    assert (result.ending, result.verdicts) == (("unfixed", 1), ["same", "same"])
    assert "passed once, but failed again" in result.report


def test_a_patch_that_makes_a_flaky_test_fail_for_good_breaks_it(make_project):
    flaky = unit_tests(
        "assert SEED % 2 == 0 and calc.add(0, 1) < 0", preamble=SEED + "\nimport calc"
    )
    project = make_project(RED | {"tests/test_other.py": flaky})
    assert project.repair([FIX], "--max-rounds", "1", *UNITTEST).verdicts == ["worse"]


def test_tests_that_a_patch_uncovers_must_pass_every_time(make_project):
    test = unit_tests("assert pick() == 1", preamble="from calc import pick")
    project = make_project({"src/calc.py": "ONE = 1\n", "tests/test_calc.py": test})
    dice = block("src/calc.py", "ONE = 1", "def pick():\n    return hash('x') % 2")
    result = project.repair([dice], "--max-rounds", "1", *UNITTEST)
    assert result.ending == ("partial", 4)
    assert "passes only sometimes" in result.json["summary"]


def test_the_polluting_test_is_named_and_the_loop_fixes_it(make_project):
    source = "ITEMS = []\n\n\ndef collect(x, into=ITEMS):\n    into.append(x)\n    return into\n"
    bodies = ["pass", "pass", "calc.collect(1)", "pass", "pass", "assert calc.collect(2) == [2]"]
    project = make_project({"src/calc.py": source, "tests/test_calc.py": unit_tests(*bodies)})
    fix = block("src/calc.py", "    into.append(x)\n    return into", "    return [*into, x]")
    result = project.repair([fix], *UNITTEST)
    assert result.ending == ("fixed", 0)
    assert (
        "`test_calc.T.test_5` passes alone, and fails after `test_calc.T.test_2`" in result.report
    )
    assert "def test_2" in result.prompts[0]


def test_a_missing_dependency_is_an_error_that_resume_gets_past(make_project):
    files = GREEN | {"src/calc.py": "import iniconfig\n" + GREEN["src/calc.py"]}
    project = make_project(files, packages=())
    result = project.repair([FIX], *UNITTEST)
    assert (result.ending, result.prompts) == (("error", 7), [])
    assert "needs iniconfig, which is not installed" in result.json["summary"]
    project.install("iniconfig")
    assert project.fixit("resume", "--json").ending == ("green", 0)


def test_a_misspelt_import_is_a_real_failure(make_project):
    project = make_project(GREEN | {"src/calc.py": "import itertool\n" + GREEN["src/calc.py"]})
    result = project.repair(
        [block("src/calc.py", "import itertool", "import itertools")], *UNITTEST
    )
    assert result.ending == ("fixed", 0)


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server.getsockname()[1]


def test_failures_that_only_the_sandbox_causes_are_named_with_their_setting(
    make_project, listener, tmp_path
):
    data = tmp_path / "data.txt"
    data.write_text("x")
    tests = unit_tests(
        "assert os.environ['SHOP_REGION']",
        f"socket.create_connection(('127.0.0.1', {listener})).close()",
        f"open({str(data)!r}).close()",
        preamble="import os, socket",
    )
    project, env = make_project(RED | {"tests/test_other.py": tests}), {"SHOP_REGION": "north"}
    result = project.repair([FIX], *UNITTEST, env=env)
    assert result.ending == ("fixed", 0)
    assert "test_other" not in result.prompts[0]
    remedies = [excuse["remedy"] for excuse in result.json["excused"].values()]
    grants = ["--pass-env SHOP_REGION", f"--port {listener}", f"--mount {data}"]
    assert remedies == [f"Allow it with {grant}." for grant in grants]
    granted = project.repair([FIX], *" ".join(grants).split(), *UNITTEST, env=env)
    assert (granted.ending, granted.json["failing_after"]) == (("fixed", 0), [])


def test_a_service_that_is_down_everywhere_keeps_the_fix_partial(make_project):
    with socket.create_server(("127.0.0.1", 0)) as closed:
        port = closed.getsockname()[1]
    needy = unit_tests(f"socket.socket().connect(('127.0.0.1', {port}))", preamble="import socket")
    result = make_project(RED | {"tests/test_other.py": needy}).repair([FIX], *UNITTEST)
    assert result.ending == ("partial", 4)
    assert f"a service on port {port} that is not running" in result.report


def test_the_commit_and_hunk_that_broke_the_test_reach_the_model(make_project):
    padding = "".join(f"C{n} = {n}\n" for n in range(12))
    project = make_project(GREEN | {"src/calc.py": padding + GREEN["src/calc.py"]})
    commit(project.root, {"a.txt": ""}, "Before")
    tidied = padding.replace("C0 = 0", "C0 = 100") + CALC
    guilty = commit(project.root, {"src/calc.py": tidied}, "Tidy the arithmetic")
    for number in range(4):
        commit(project.root, {"notes.txt": str(number)}, "After")
    write_files(project.root, {"notes.txt": "unsaved"})
    result = project.repair([FIX], *UNITTEST)
    assert result.ending == ("fixed", 0)
    assert f"fails from `{guilty[:12]}`: Tidy the arithmetic" in result.report
    assert "Tidy the arithmetic" in result.prompts[0]
    assert "-    return a + b\n+    return a - b" in result.prompts[0]
    assert "+C0 = 100" not in result.prompts[0]
