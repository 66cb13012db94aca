from fixit.core import events
from tests.support.project import FIX, RED, UNITTEST, unit_tests

AGES = {
    "src/calc.py": "def is_adult(age):\n    return age > 18\n",
    "tests/test_calc.py": unit_tests("assert calc.is_adult(18)", "assert calc.is_adult(30)"),
}


def test_with_no_model_a_slip_is_proposed_with_its_rivals_and_not_applied(make_project):
    project = make_project(AGES, packages=())
    result = project.fixit("run", "--apply", *UNITTEST)
    assert result.status == 3, result.stderr
    assert "\n+    return age >= 18\n" in result.stdout
    assert "Found by search, with no model: changing an operator" in result.stdout
    assert "Rival   src/calc.py:2 also passes by changing a number" in result.stdout
    assert (project.root / "src/calc.py").read_text() == AGES["src/calc.py"]

    rivals = project.fixit("show").stdout.partition("## Rivals")[2].partition("## Proof")[0]
    assert "+    return age > 17" in rivals
    assert "age >= 18" not in rivals
    assert "age == 18" not in rivals  # it breaks the test that passed


def test_a_test_that_goes_on_to_skip_itself_does_not_hide_the_patch(make_project):
    check = "assert calc.add(2, 3) == 5"
    tests = unit_tests(check, f"{check}\nself.skipTest('the rest needs a library')")
    project = make_project(RED | {"tests/test_calc.py": tests}, packages=())
    result = project.fixit("run", "--json", *UNITTEST)
    assert result.ending == ("partial", 4)
    assert b"+    return a + b" in result.patch


def test_with_a_model_there_is_no_search(make_project):
    result = make_project(RED, packages=()).repair([FIX], *UNITTEST)
    assert (result.ending, result.story.all(events.Searched)) == (("fixed", 0), [])
