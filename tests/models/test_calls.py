import json
import socket
import threading
import time
from contextlib import ExitStack

import pytest

from fixit.core.conversation import Ending, Prompt, Reply, Request, Tool, ToolCall, Usage
from fixit.core.errors import ContextOverflow, ModelError
from fixit.models.providers import connect
from tests.support.model_server import Fault, Message, ScriptedServer, call

KEY = "an-unusual-key-1234"
TOOLS = [Tool("read", "Read.", {"type": "object", "properties": {}})]
HELLO = Request("Be brief.", [Prompt("Hello")], TOOLS)
PAGE = Fault(200, {"content-type": "text/html"}, "<html>Sign in. Tools required.</html>")
both_apis = pytest.mark.parametrize("spec", ["anthropic:m", "openai:m"])


def error(status, message, **fields):
    return Fault(status, body={"type": "error", "error": {"message": message, **fields}})


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    seconds = []
    monkeypatch.setattr(time, "sleep", seconds.append)
    return seconds


@pytest.fixture
def serve():
    with ExitStack() as stack:

        def serve(spec, *replies):
            server = stack.enter_context(ScriptedServer(replies))
            keys = {"ANTHROPIC_API_KEY": KEY, "OPENAI_API_KEY": KEY}
            return connect(spec, server.url, keys), server.requests

        yield serve


@both_apis
def test_tool_call_and_its_answer_make_the_round_trip(serve, spec):
    model, requests = serve(spec, call("read", path="é.py"), "Done")
    reply = model.complete(HELLO)
    (asked,) = reply.calls
    assert (asked.name, json.loads(asked.arguments)) == ("read", {"path": "é.py"})
    turns = [*HELLO.turns, reply, Prompt("Go on", ((asked.id, "the file"),))]
    assert model.complete(Request("", turns, TOOLS)).text == "Done"
    sent = json.dumps(requests[1]["messages"])
    assert sent.count(asked.id) == 2
    assert sent.index("the file") < sent.index("Go on")


@both_apis
def test_history_that_an_api_would_refuse_is_mended(serve, spec):
    model, requests = serve(spec, "Hi")
    broken = Reply("", Usage(), (ToolCall("1", "read", "{oops"),))
    turns = [Prompt("\udcff"), Reply("", Usage()), Prompt("b"), broken, Prompt("", (("1", ""),))]
    model.complete(Request("s", turns, TOOLS))
    sent = json.dumps(requests[0]["messages"])
    assert '""' not in sent and "[]" not in sent and "oops" not in sent


def test_anthropic_caches_the_conversation_and_gets_its_thinking_back(serve):
    thinking = {"type": "thinking", "thinking": "Hmm.", "signature": "abc"}
    counts = {"cache_read_input_tokens": 8000, "cache_creation_input_tokens": 1000}
    body = {
        "content": [thinking, {"type": "text", "text": "Hi"}],
        "usage": {"input_tokens": 1000, "output_tokens": 100, **counts},
    }
    model, requests = serve("anthropic:claude-sonnet-5-6", Fault(200, body=body))
    reply = model.complete(HELLO)
    model.complete(Request("s", [*HELLO.turns, reply, Prompt("More")]))
    assert (reply.text, reply.reasoning) == ("Hi", "Hmm.")
    assert (reply.usage.input_tokens, reply.usage.cached_tokens) == (10_000, 8000)
    assert model.price(2000, 100) < reply.usage.cost_usd < model.price(10_000, 100) / 2
    _, said, last = requests[1]["messages"]
    assert said["content"][0] == thinking
    assert last["content"][-1]["cache_control"] == {"type": "ephemeral"}
    assert json.dumps(requests[1]).count("cache_control") == 1


def test_openai_counts_cached_tokens_within_the_prompt(serve):
    usage = {"prompt_tokens": 9000, "completion_tokens": 9}
    usage["prompt_tokens_details"] = {"cached_tokens": 8000}
    body = {"choices": [{"message": {"content": "Hi"}}], "usage": usage}
    model, _ = serve("openai:gpt-6.2-sol", Fault(200, body=body))
    usage = model.complete(HELLO).usage
    assert (usage.input_tokens, usage.output_tokens, usage.cached_tokens) == (9000, 9, 8000)
    assert model.price(1000, 9) < usage.cost_usd < model.price(9000, 9)


def test_bare_reply_is_accepted_and_its_usage_estimated(serve):
    function = {"name": "read", "arguments": {"path": "a"}}
    message = {"content": "<think>A draft.</think>\nHi", "tool_calls": [{"function": function}]}
    model, _ = serve("openai:unheard-of", Fault(200, body={"choices": [{"message": message}]}))
    reply = model.complete(HELLO)
    assert (reply.text, reply.reasoning) == ("Hi", "A draft.")
    assert reply.calls == (ToolCall("call_1_0", "read", '{"path":"a"}'),)
    assert reply.usage == Usage(input_tokens=5, output_tokens=4, cost_usd=None)


@pytest.mark.parametrize(
    ("spec", "finish", "ending"),
    [
        ("anthropic:m", "end_turn", Ending.COMPLETE),
        ("anthropic:m", "max_tokens", Ending.CUT_OFF),
        ("anthropic:m", "model_context_window_exceeded", Ending.CUT_OFF),
        ("anthropic:m", "refusal", Ending.REFUSED),
        ("openai:m", "length", Ending.CUT_OFF),
        ("openai:m", "content_filter", Ending.REFUSED),
    ],
)
def test_empty_reply_says_how_it_ended(serve, spec, finish, ending):
    reply = serve(spec, Message(finish=finish))[0].complete(HELLO)
    assert (reply.text, reply.ending) == ("", ending)


@both_apis
@pytest.mark.parametrize(
    "fault",
    [
        Fault(429),
        Fault(500),
        Fault(502, body="<html>Bad gateway</html>"),
        error(529, "Overloaded", type="overloaded_error"),
        error(200, "Overloaded", type="overloaded_error"),
        error(429, "Rate limit reached: reduce the context length or wait.", code="rate_limit"),
        error(500, "The model wrote an invalid tool call."),
        PAGE,
        Fault(200, body={"choices": []}),
        Fault(200, {"content-length": 500}, '{"choices": [{"mess'),
    ],
)
def test_passing_fault_is_retried_with_the_same_request(serve, spec, fault):
    model, requests = serve(spec, fault, "Hi")
    assert model.complete(HELLO).text == "Hi"
    assert requests == [requests[0]] * 2


def test_retry_after_is_obeyed_up_to_a_minute(serve, waits):
    faults = [Fault(429, {"retry-after": value}) for value in ("3", "86400", "soon")]
    serve("openai:m", *faults, "Hi")[0].complete(HELLO)
    assert waits == [3, 60, 2]


def test_no_wait_outlasts_the_deadline(serve, waits):
    with pytest.raises(ModelError, match="busy"):
        serve("openai:m", Fault(429, {"retry-after": "50"}))[0].complete(HELLO, timeout=40)
    assert waits == []


@both_apis
@pytest.mark.parametrize(
    ("fault", "attempts", "says"),
    [
        (Fault(503), 7, "busy or failing"),
        (PAGE, 3, "something other than a reply"),
        (error(401, f"Incorrect key: {KEY}"), 1, "_API_KEY"),
        (error(429, "Quota.", code="insufficient_quota"), 1, "out of credit"),
        (error(429, "No.", details={"error_code": "org_spend_limit_reached"}), 1, "out of credit"),
        (error(400, "Your credit balance is too low."), 1, "out of credit"),
        (error(200, "No.", type="billing_error"), 1, "out of credit"),
        (error(404, "model: m"), 1, "Check --model"),
        (error(400, "x" * 280 + KEY), 1, "rejected the request"),
    ],
)
def test_lasting_fault_is_explained_without_the_key(serve, spec, fault, attempts, says):
    model, requests = serve(spec, fault)
    with pytest.raises(ModelError, match=says) as raised:
        model.complete(HELLO)
    assert len(requests) == attempts
    assert KEY[:8] not in str(raised.value)


@both_apis
@pytest.mark.parametrize(
    "fault",
    [
        error(400, "Too long.", code="context_length_exceeded"),
        error(400, "prompt is too long: 9 tokens > 8 maximum"),
        error(400, "Too long.", type="exceed_context_size_error"),
        error(429, "Request too large for m on tokens per min.", code="rate_limit_exceeded"),
        Fault(413),
    ],
)
def test_overflow_is_reported_at_once(serve, spec, fault):
    model, requests = serve(spec, fault)
    with pytest.raises(ContextOverflow):
        model.complete(HELLO)
    assert len(requests) == 1


@pytest.mark.parametrize("counted", [700, 4096])
def test_prompt_that_ollama_cut_is_an_overflow(serve, counted):
    request = Request("s", [Prompt("word" * 4500)])
    model, requests = serve("ollama:m", Message("Hi", input_tokens=counted), "Whole")
    with pytest.raises(ContextOverflow, match="OLLAMA_CONTEXT_LENGTH"):
        model.complete(request)
    assert model.complete(request).text == "Whole"
    assert requests[0]["max_tokens"] == request.max_output_tokens


@pytest.mark.parametrize(
    ("field", "fault"),
    [
        ("tools", error(400, "coder:7b does not support tools", type="invalid_request_error")),
        ("tools", error(500, "tools param requires --jinja flag")),
        ("tools", error(400, '"auto" tool choice requires --enable-auto-tool-choice')),
        ("tools", error(404, "No endpoints found that support tool use.")),
        ("tools", error(400, "no tools here")),
        ("max_completion_tokens", error(400, "max_tokens is too large: the context length is 8")),
        ("max_completion_tokens", error(422, "Unknown field: max_completion_tokens")),
    ],
)
def test_field_that_a_server_refuses_is_left_out_from_then_on(serve, field, fault):
    model, requests = serve("openai:m", lambda body: fault if field in body else "Hi")
    assert [model.complete(HELLO).text for _ in range(2)] == ["Hi", "Hi"]
    assert [field in body for body in requests] == [True, False, False]


def test_refused_connection_is_given_up_within_seconds(waits):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        model = connect("openai:m", f"http://me:hidden@127.0.0.1:{closed.getsockname()[1]}", {})
        with pytest.raises(ModelError, match=r"connection to 127\.0\.0\.1:\d+ failed") as raised:
            model.complete(HELLO)
    assert waits == [0.5, 1]
    assert "hidden" not in str(raised.value)


@both_apis
@pytest.mark.parametrize("trickles", [False, True])
def test_slow_server_is_left_at_the_deadline(serve, spec, trickles):
    over = threading.Event()

    def blanks():
        while not over.wait(0.02):
            yield b" " * trickles

    model, _ = serve(spec, "Hi", Fault(200, body=blanks()))
    model.complete(HELLO)
    with pytest.raises(ModelError, match="did not reply in time"):
        model.complete(HELLO, timeout=0.2)
    over.set()
