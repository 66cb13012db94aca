"""A ladder of models, a fresh start when stuck, and a person's hint."""

from tests.support.model_server import Fault, ScriptedServer, block
from tests.support.project import FIX, RED, UNITTEST, model_options, prompt_text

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
