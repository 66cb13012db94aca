"""Ways in which a verdict once came out wrong, in either direction."""

import pytest

from tests.support.files import contents, git, write_files
from tests.support.model_server import Fault, ScriptedServer, block
from tests.support.project import CALC, FIX, GREEN, RED, UNITTEST, model_options, unit_tests

ONCE = ("--max-rounds", "1")
BREAK_DOUBLE = block("src/calc.py", "    return x * 2", "    return x * 3")
ONLY_ADD = {"src/calc.py": CALC, "tests/test_calc.py": unit_tests("assert calc.add(2, 3) == 5")}
STATE = "import calc\nSTATE = {}"


def test_a_broken_test_that_needs_an_earlier_one_is_not_taken_for_flaky(make_project):
    chain = unit_tests("STATE['x'] = 4", "assert calc.double(STATE['x']) == 8", preamble=STATE)
    project = make_project(ONLY_ADD | {"tests/test_chain.py": chain}, packages=())
    assert project.repair([FIX + BREAK_DOUBLE], *ONCE, *UNITTEST).verdicts == ["worse"]


def test_a_failing_test_that_needs_an_earlier_one_can_be_fixed(make_project):
    chain = unit_tests("STATE['x'] = 2", "assert calc.add(STATE['x'], 3) == 5", preamble=STATE)
    project = make_project(RED | {"tests/test_calc.py": chain}, packages=())
    assert project.repair([FIX], *ONCE, *UNITTEST).ending == ("fixed", 0)


def test_an_import_that_fails_by_chance_is_flaky(make_project):
    unlucky = unit_tests("pass", preamble="import os\nassert os.environ['PYTHONHASHSEED'] != '1'")
    project = make_project(GREEN | {"tests/test_other.py": unlucky}, packages=())
    result = project.repair([BREAK_DOUBLE.replace("x * 3", "2 * x")], *UNITTEST)
    assert (result.ending, result.prompts) == (("flaky", 5), [])


@pytest.mark.parametrize("runner", ["unittest discover -s", "pytest"])
def test_an_excused_failure_does_not_hide_the_rest_of_the_command(make_project, runner):
    files = {
        "tests/test_needy.py": unit_tests("os.environ['SHOP_REGION']", preamble="import os"),
        "later/test_later.py": unit_tests("assert calc.double(4) == 8"),
    }
    project, env = make_project(ONLY_ADD | files), {"SHOP_REGION": "north"}
    command = ("--", f"python -m {runner} tests && python -m {runner} later")
    harmful = project.repair([FIX + BREAK_DOUBLE], *command, env=env)
    assert (harmful.ending, "test_later" in harmful.json["summary"]) == (("partial", 4), True)
    assert project.repair([FIX], *command, env=env).ending == ("fixed", 0)


def test_a_test_that_only_mentions_a_variable_is_a_real_failure(make_project):
    bodies = "env = {'EDITOR': 2}\nassert calc.add(env['EDITOR'], int(os.getenv('EDITOR', 3))) == 5"
    test = unit_tests(bodies, preamble="import calc, os")
    project = make_project(RED | {"tests/test_calc.py": test}, packages=())
    result = project.repair([FIX], *UNITTEST, env={"EDITOR": "vi"})
    assert (result.ending, result.json["excused"]) == (("fixed", 0), {})


def test_a_patch_after_which_every_test_is_skipped_is_not_a_fix(make_project):
    test = (
        "import calc, pytest\n@pytest.mark.skipif(not calc.READY, reason='')\ndef test_a(): pass\n"
    )
    files = {
        "conftest.py": "import calc\n",
        "src/calc.py": "READY = YES\n",
        "tests/test_a.py": test,
    }
    off = block("src/calc.py", "READY = YES", "READY = False")
    assert make_project(files).repair([off], *ONCE).ending == ("partial", 4)


def test_a_module_with_no_tests_that_failed_to_load_can_be_fixed(make_project):
    project = make_project(GREEN | {"src/other.py": "ONE = UNO\n"})
    fix = block("src/other.py", "ONE = UNO", "ONE = 1")
    result = project.repair([fix], *ONCE, "--", "python -m pytest --doctest-modules")
    assert (result.ending, result.json["failing_before"]) == (("fixed", 0), ["src/other.py"])


def test_a_patch_offered_for_the_wrong_group_is_tried_again_for_its_own(make_project):
    project = make_project(RED | {"src/calc.py": CALC.replace("x * 2", "x * 3")}, packages=())
    fix_double = block("src/calc.py", "    return x * 3", "    return x * 2")
    stop = "STOP needs_a_person: No."
    result = project.repair([fix_double, fix_double, stop], *UNITTEST)
    assert result.verdicts == ["same", "surrendered", "better"]


def test_fewer_failing_subtests_is_getting_further(make_project):
    body = "for got, wanted in [(calc.add(2, 3), 5), (calc.double(4), 8)]:\n"
    body += "    with self.subTest():\n        self.assertEqual(got, wanted)"
    files = {"src/calc.py": CALC.replace("x * 2", "x * 3"), "tests/test_calc.py": unit_tests(body)}
    fix_double = block("src/calc.py", "    return x * 3", "    return x * 2")
    result = make_project(files, packages=()).repair([FIX, fix_double], *UNITTEST)
    assert (result.verdicts, "12 != 8" in result.prompts[0]) == (["further", "better"], True)


def test_a_commit_hooks_variables_do_not_lead_to_the_users_index(make_project):
    project = make_project(RED, packages=())
    write_files(project.root, {"staged.txt": "first", "loose.txt": ""})
    git(project.root, "add", "staged.txt")
    write_files(project.root, {"staged.txt": "second"})
    before, folder = contents(project.root), project.root / ".git"
    env = {"GIT_INDEX_FILE": f"{folder}/index", "GIT_OBJECT_DIRECTORY": f"{folder}/objects"}
    assert project.fixit("diagnose", env=env).status == 0
    assert contents(project.root) == before


def test_a_resumed_run_has_the_workflows_variables_as_they_were(make_project):
    url = "postgres://app:s3cretpass99@db/shop"
    workflow = "on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n"
    workflow += (
        f"      - run: python -m unittest discover -s tests\n        env: {{SHOP: '{url}'}}\n"
    )
    test = unit_tests(f"assert os.environ['SHOP'] == {url!r}", preamble="import os")
    files = {".github/workflows/ci.yml": workflow, "tests/test_other.py": test}
    project = make_project(RED | files, packages=())
    with ScriptedServer([Fault(401), FIX]) as server:
        assert project.fixit("run", *model_options(server)).ending == ("error", 7)
        result = project.fixit("resume", "--json")
    assert (result.ending, result.json["failing_after"]) == (("fixed", 0), [])


def test_a_stale_case_whose_id_changes_with_its_expectation_is_proposed(make_project):
    test = "import calc, pytest\n@pytest.mark.parametrize('x, y', [(1, 2), (4, 9)])\n"
    test += "def test_double(x, y):\n    assert calc.double(x) == y\n"
    project = make_project(GREEN | {"tests/test_calc.py": test})
    edits = [block("tests/test_calc.py", "(4, 9)", f"(4, {y})") for y in (7, 8)]
    result = project.repair(edits)
    assert (result.ending, result.story.end.kept_rounds) == (("proposed", 3), (2,))
