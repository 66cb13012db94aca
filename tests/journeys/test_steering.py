"""A ladder of models, a fresh start when stuck, and a person's hint."""

import threading
import time

from fixit.core import events
from tests.support.model_server import Fault, ScriptedServer, block
from tests.support.project import FIX, RED, UNITTEST, model_options, prompt_text, unit_tests

STOP = "STOP needs_a_person: I cannot tell."


def wrong(number):
    return f"Guess {number}.\n" + block(
        "src/calc.py", "    return a - b", f"    return a * {number}"
    )


def climb(project, replies):
    with ScriptedServer(replies) as server:
        options = ["--json", "--model", "openai:cheap,openai:dear", "--base-url", server.url]
        result = project.fixit("run", *options, *UNITTEST)
    return result, server.requests


def test_the_next_model_takes_over_after_a_round_with_no_progress(make_project):
    result, requests = climb(make_project(RED, packages=()), [wrong(7), FIX])
    assert result.ending == ("fixed", 0)
    assert [request["model"] for request in requests] == ["cheap", "dear"]
    assert len(requests[1]["messages"]) == 2
    assert "Rolled back: Guess 7." in prompt_text(requests[1])


def test_the_next_model_takes_over_from_one_that_is_down(make_project):
    result, requests = climb(make_project(RED, packages=()), [Fault(404), FIX])
    assert result.ending == ("fixed", 0)
    assert [request["model"] for request in requests] == ["cheap", "dear"]
    assert "Going on with the next one" in result.stderr


def test_a_conversation_in_a_rut_starts_afresh_from_a_summary(make_project):
    with ScriptedServer([*map(wrong, (7, 8, 9)), FIX]) as server:
        result = make_project(RED, packages=()).fixit("run", *model_options(server), *UNITTEST)
    assert result.ending == ("fixed", 0)
    assert [len(request["messages"]) for request in server.requests] == [2, 4, 6, 2]
    assert prompt_text(server.requests[3]).count("Rolled back: Guess") == 3


def test_a_hint_reopens_an_unfixed_run_and_no_other(make_project):
    project = make_project(RED, packages=())
    first = project.repair([wrong(7), STOP], *UNITTEST)
    assert first.ending == ("unfixed", 1)
    with ScriptedServer([FIX]) as server:
        second = project.fixit("resume", "--hint", "add means plus", *model_options(server))
    assert second.ending == ("fixed", 0)
    assert (second.json["run"], second.json["usage"]["calls"]) == (first.json["run"], 3)
    assert second.verdicts == ["same", "surrendered", "better"]
    [prompt] = map(prompt_text, server.requests)
    assert "maintainer: add means plus" in prompt
    assert "Rolled back: Guess 7." in prompt
    refused = project.fixit("resume", "--hint", "again")
    assert (refused.status, "ended fixed" in refused.stderr) == (2, True)


TWO_FAULTS = RED | {
    "src/words.py": "def shout(text):\n    return text.lower()\n",
    "tests/test_words.py": unit_tests("assert words.shout('a') == 'A'", preamble="import words"),
}
SHOUT = block("src/words.py", "    return text.lower()", "    return text.upper()")


def test_independent_groups_are_asked_about_at_once_and_proved_together(make_project):
    both_waiting = threading.Barrier(2)

    def answer(request):
        both_waiting.wait(timeout=60)
        return SHOUT if "def shout" in prompt_text(request) else FIX

    result = make_project(TWO_FAULTS, packages=()).repair([answer], *UNITTEST)
    assert (result.ending, result.verdicts, len(result.prompts)) == (("fixed", 0), ["better"], 2)
    runs = result.story.all(events.Tested)
    assert [run.purpose for run in runs].count(events.Purpose.PROOF) == 1
    # A resumed run must choose the same groups, whatever it can trace by then.
    assert len(result.story.all(events.Grouped)[0].traced) == 2


def test_one_groups_wrong_edit_stays_out_of_the_others_fix(make_project):
    def answer(request):
        prompt = prompt_text(request)
        return SHOUT if "def shout" in prompt else STOP if "Guess 7" in prompt else wrong(7)

    result = make_project(TWO_FAULTS, packages=()).repair([answer], *UNITTEST)
    assert (result.ending, len(result.prompts)) == (("partial", 4), 3)
    assert b"calc.py" not in result.patch


def test_a_group_that_finds_no_budget_at_first_is_asked_about_in_its_turn(make_project):
    def answer(request):
        time.sleep(1)
        return SHOUT if "def shout" in prompt_text(request) else FIX

    project = make_project(TWO_FAULTS, packages=())
    result = project.repair([answer], "--max-tokens", "12000", *UNITTEST)
    assert (result.ending, len(result.prompts)) == (("fixed", 0), 2)


def test_a_hint_keeps_a_partial_fix_and_reaches_another_model(make_project):
    def answer(request):
        return SHOUT if "def shout" in prompt_text(request) else STOP

    project = make_project(TWO_FAULTS, packages=())
    assert climb(project, [answer])[0].ending == ("partial", 4)
    with ScriptedServer(
        [lambda request: FIX if "plus" in prompt_text(request) else STOP]
    ) as server:
        result = project.fixit("resume", "--hint", "add means plus", *model_options(server))
    assert (result.ending, b"upper" in result.patch) == (("fixed", 0), True)


def test_a_fix_that_was_proved_before_is_tried_first_on_the_changed_tree(make_project):
    project = make_project(RED, packages=())
    project.repair([FIX], *UNITTEST)
    (project.root / "src/calc.py").write_text(RED["src/calc.py"] + "\n\nLIMIT = 3\n")
    again = project.repair([STOP], *UNITTEST)
    assert (again.ending, again.prompts) == (("fixed", 0), [])
    assert b"LIMIT" not in again.patch


def test_a_test_that_was_flaky_and_now_always_fails_is_repaired(make_project):
    lucky = unit_tests("assert os.environ['PYTHONHASHSEED'] in '246'", preamble="import os")
    project = make_project(
        {"src/calc.py": RED["src/calc.py"], "tests/test_a.py": lucky}, packages=()
    )
    assert project.repair([STOP], *UNITTEST).ending == ("flaky", 5)
    (project.root / "tests/test_a.py").write_text(unit_tests("assert calc.add(2, 3) == 5"))
    result = project.repair([FIX], *UNITTEST)
    assert (result.ending, result.story.end.proof.runs_before) == (("fixed", 0), 22)
