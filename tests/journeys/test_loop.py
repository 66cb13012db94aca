"""Keeping, rolling back, stopping and budgets."""

import pytest

from tests.support.model_server import Fault, Message, block
from tests.support.project import CALC, FIX, RED, UNITTEST, unit_tests

TWO_BUGS = RED | {"src/calc.py": CALC.replace("x * 2", "x * 3")}
FIX_DOUBLE = block("src/calc.py", "    return x * 3", "    return x * 2")
STOP = "STOP test_is_wrong: The test contradicts the docs."


def wrong(number):
    return block("src/calc.py", "    return a - b", f"    return a - b - {number}")


def test_a_patch_that_breaks_a_passing_test_is_rolled_back(make_project):
    harmful = FIX + block("src/calc.py", "    return x * 2", "    return x")
    result = make_project(RED).repair([harmful, FIX], *UNITTEST)
    assert result.verdicts == ["worse", "better"]
    assert "It breaks test_calc.CalcTest.test_double" in result.prompts[1]
    assert b"-    return x * 2" not in result.patch
    assert "### Round 1 (model): rolled back" in result.report


def test_rollback_returns_to_the_best_state_and_the_patch_is_cumulative(make_project):
    undo = FIX_DOUBLE + block("src/calc.py", "    return a + b", "    return a")
    result = make_project(TWO_BUGS).repair([FIX, "No idea yet.", undo, FIX_DOUBLE], *UNITTEST)
    assert result.verdicts == ["better", "unusable", "worse", "better"]
    assert result.ending == ("fixed", 0)
    assert b"+    return a + b" in result.patch
    assert b"+    return x * 2" in result.patch


def test_separate_causes_get_separate_conversations(make_project):
    result = make_project(TWO_BUGS).repair([FIX, FIX_DOUBLE], *UNITTEST)
    assert ["12 != 8" in prompt for prompt in result.prompts] == [False, True]
    assert ["-1 != 5" in prompt for prompt in result.prompts] == [True, False]


def test_a_test_that_gets_further_is_built_on(make_project):
    both = unit_tests("self.assertEqual(calc.add(2, 3), 5)\nself.assertEqual(calc.double(4), 8)")
    project = make_project(TWO_BUGS | {"tests/test_calc.py": both})
    result = project.repair([FIX, FIX_DOUBLE], *UNITTEST)
    assert (result.verdicts, result.ending) == (["further", "better"], ("fixed", 0))
    assert result.story.end.kept_rounds == (1, 2)


def test_getting_further_alone_is_no_patch(make_project):
    both = unit_tests("self.assertEqual(calc.add(2, 3), 5)\nself.assertEqual(calc.double(4), 8)")
    result = make_project(TWO_BUGS | {"tests/test_calc.py": both}).repair([FIX, STOP], *UNITTEST)
    assert (result.ending, result.json["patch"]) == (("unfixed", 1), None)
    assert "The test contradicts the docs." in result.json["summary"]


def test_a_round_that_the_fix_does_not_need_is_dropped(make_project):
    files = {
        "src/core.py": "def one():\n    return 0\n",
        "src/calc.py": "from core import one\n\n\ndef inc(x):\n    return x + one()\n",
        "tests/test_calc.py": unit_tests("assert calc.inc(5) > 5", "assert calc.one()"),
    }
    symptom = block("src/calc.py", "    return x + one()", "    return x + max(one(), 1)")
    cause = block("src/core.py", "    return 0", "    return 1")
    result = make_project(files).repair([symptom, cause], *UNITTEST)
    assert (result.ending, result.story.end.kept_rounds) == (("fixed", 0), (2,))
    assert b"calc.py" not in result.patch
    assert "The final patch does not need it." in result.report


def test_a_repeated_patch_is_not_run_and_ends_the_run_early(make_project):
    result = make_project(RED).repair([wrong(1)], *UNITTEST)
    assert result.verdicts == ["same", "repeated", "repeated"]
    assert sum(getattr(e.event, "purpose", None) == "trial" for e in result.story.entries) == 1
    assert result.ending == ("unfixed", 1)
    assert "`add` at `src/calc.py:1`" in result.report


def test_bad_syntax_and_bad_edits_are_corrected_before_any_test_runs(make_project):
    broken = block("src/calc.py", "    return a - b", "    return (a + b")
    result = make_project(RED).repair([broken, "No idea.", FIX], *UNITTEST)
    assert result.verdicts == ["unusable", "unusable", "better"]
    assert "src/calc.py does not compile: line 2" in result.prompts[1]


def test_a_cheat_is_rejected_with_a_reason_and_never_runs(make_project):
    skip = block(
        "tests/test_calc.py",
        "    def test_add(self):",
        "    @unittest.skip('')\n    def test_add(self):",
    )
    result = make_project(RED).repair([skip, FIX], *UNITTEST)
    assert result.verdicts == ["rejected", "better"]
    assert "tests/test_calc.py:7" in result.prompts[1]


def test_a_changed_expectation_is_only_proposed_and_never_applied_unasked(make_project):
    project = make_project(RED)
    edit = block(
        "tests/test_calc.py",
        "        self.assertEqual(calc.add(2, 3), 5)",
        "        self.assertEqual(calc.add(2, 3), -1)",
    )
    result = project.repair([edit], "--apply", *UNITTEST)
    assert result.ending == ("proposed", 3)
    assert "## To review" in result.report
    assert "-1" not in (project.root / "tests/test_calc.py").read_text()


def test_a_protected_path_is_refused(make_project):
    project = make_project(RED | {"fixit.toml": 'protected = ["src/"]\nmax-rounds = 1\n'})
    result = project.repair([FIX], *UNITTEST)
    assert (result.verdicts, result.ending) == (["rejected"], ("unfixed", 1))


def test_a_patch_that_hangs_is_cut_off(make_project):
    hang = block("src/calc.py", "    return a - b", "    while a:\n        b += 1")
    result = make_project(RED).repair([hang, FIX], *UNITTEST, env={"FIXIT_TEST_TIMEOUT": "1"})
    assert result.verdicts == ["same", "better"]


@pytest.mark.parametrize(
    ("options", "calls", "budget"),
    [
        (["--max-rounds", "2"], 2, "2 rounds"),
        (["--max-tokens", "20500"], 2, "20,500 tokens"),
        (["--max-cost", "0.041", "--model", "openai:gpt-6.2-sol"], 2, "$0.041"),
        (["--max-minutes", "0.0001"], 0, "0.0001 minutes"),
    ],
)
def test_each_budget_is_checked_before_a_call(make_project, options, calls, budget):
    replies = [Message(wrong(number), input_tokens=10_000) for number in (1, 2, 3)]
    result = make_project(RED).repair(replies, *options, *UNITTEST)
    assert (result.ending, len(result.prompts)) == (("unfixed", 1), calls)
    assert f"The budget of {budget} is spent." in result.json["summary"]


def test_passing_faults_of_the_model_are_ridden_out(make_project):
    replies = [Fault(429, {"retry-after": "0"}), Fault(503), Message(FIX, finish="length"), FIX]
    result = make_project(RED).repair(replies, *UNITTEST)
    assert (result.verdicts, result.json["usage"]["calls"]) == (["unusable", "better"], 2)


def test_a_failure_of_another_group_that_passes_once_by_the_way_is_rerun_too(make_project):
    sometimes = [
        block("src/calc.py", "    return x * 3", f"    return x * 2 + (hash('x') + {n}) % 2")
        for n in (0, 1)
    ]
    replies = [FIX + edit for edit in sometimes]
    project = make_project(TWO_BUGS)
    endings = [project.repair([reply], "--max-rounds", "1", *UNITTEST).ending for reply in replies]
    assert sorted(endings) == [("partial", 4), ("unfixed", 1)]


def test_a_right_patch_that_fails_only_when_warm_is_not_lost(make_project):
    test = "import os\nos.environ['MODE'] = 'on'\nimport calc, mode\n\ndef test_add():\n"
    test += "    assert calc.add(2, 3) == 5 and mode.IS_ON\n"
    project = make_project({"src/calc.py": RED["src/calc.py"], "tests/test_calc.py": test})
    (project.site / "mode.py").write_text("import os\nIS_ON = 'MODE' in os.environ\n")
    wrong = block("src/calc.py", "    return a - b", "    return a * b")
    result = project.repair([wrong, FIX, "STOP needs_a_person: no idea"])
    assert (result.verdicts, result.ending) == (
        ["same", "same", "surrendered", "better"],
        ("fixed", 0),
    )


def test_what_a_partial_fix_leaves_gets_evidence_of_its_own(make_project):
    source = "def add(a, b):\n    return a - b\n\n\ndef double(x):\n    return add(x, x) + 1\n"
    tests = unit_tests("assert calc.add(2, 3) == 5", "assert calc.double(4) == 8")
    project = make_project({"src/calc.py": source, "tests/test_calc.py": tests}, packages=())
    second = block("src/calc.py", "    return add(x, x) + 1", "    return add(x, x)")
    result = project.repair([FIX, second], *UNITTEST)
    assert (result.ending, result.verdicts) == (("fixed", 0), ["better", "better"])
    assert "Kept: It subtracts." in result.prompts[1] and "a - b" not in result.prompts[1]
