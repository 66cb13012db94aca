import json
from contextlib import ExitStack
from dataclasses import dataclass, field

import pytest

from fixit.core.checks import Failure, Frame
from fixit.core.conversation import estimate_tokens
from fixit.core.errors import ContextOverflow, ModelError
from fixit.core.findings import Evidence
from fixit.core.outcome import Outcome
from fixit.core.redaction import Redactor
from fixit.models.providers import connect
from fixit.proposers.base import Candidate, Feedback, Misfire, Obstacle, Surrender
from fixit.proposers.model.ladder import Ladder
from fixit.proposers.model.proposer import MOST_TOOL_TURNS, ModelProposer
from fixit.symbols.index import SymbolIndex
from tests.support.model_server import Fault, Message, ScriptedServer, block, call

CALC = "class Calc:\n    def add(self, a, b):\n        return a - b\n\n\nLIMIT = 3\n"
FIX = block("calc.py", "        return a - b", "        return a + b")
WRONG = block("calc.py", "        return a - b", "        return a * b")
OVERFLOW = Fault(400, body={"error": {"code": "context_length_exceeded", "message": "Too long."}})


@dataclass
class Task:
    """The loop's side of the seam."""

    tree: object
    failures: tuple = (Failure("test_add"),)
    feedback: Feedback | None = None
    budgets: list = field(default_factory=list)

    def evidence(self, budget=None):
        self.budgets.append(budget)
        return Evidence((), f"{self.failures[0].name} fails ".ljust(4 * (budget or 2000), "."))

    def probe(self, code):
        return f"ran {code}"


@dataclass
class Session:
    task: Task
    server: ScriptedServer
    rounds: object

    def next(self):
        return next(self.rounds)

    def judge(self, candidate, feedback):
        if feedback.applied:
            self.task.tree = candidate.parent.changed(candidate.changes)
        self.task.feedback = feedback

    @property
    def messages(self):
        return self.server.requests[-1]["messages"]

    @property
    def told(self):
        return self.messages[-1]["content"]


@pytest.fixture
def start(make_tree):
    with ExitStack() as stack:

        def start(*replies, files=None):
            server = stack.enter_context(ScriptedServer(replies))
            task = Task(make_tree({"calc.py": CALC} | (files or {})))
            model = connect("openai:scripted", server.url, {})
            proposer = ModelProposer(Ladder([model]), SymbolIndex(), Redactor())
            return Session(task, server, proposer.propose(task))

        yield start


@pytest.fixture
def answer_to(start):
    def answer_to(reply, files=None):
        session = start(reply, FIX, files=files)
        assert isinstance(session.next(), Candidate)
        return session.told

    return answer_to


def test_one_call_gives_a_candidate_whose_rationale_is_the_prose(start):
    session = start(f"add subtracts.\n\n```python\n{FIX}```\n")
    candidate = session.next()
    assert candidate.rationale == "add subtracts."
    assert [change.after for change in candidate.changes] == [CALC.replace("-", "+").encode()]
    assert (candidate.parent, candidate.ceiling) == (session.task.tree, Outcome.FIXED)
    assert len(session.server.requests) == 1
    assert session.told == session.task.evidence().context


def test_instructions_and_tools_stay_near_500_tokens(start):
    session = start(FIX)
    session.next()
    tools = json.dumps(session.server.requests[0]["tools"])
    assert estimate_tokens(session.messages[0]["content"] + tools) < 520


def test_rollback_says_what_broke_and_which_text_stands(start):
    session = start(WRONG, FIX)
    frames = tuple(Frame("calc.py", line, f"depth{line}") for line in range(1, 6))
    broken = tuple(
        Failure(f"test_{n}", error_type="ValueError", message="long " * 900, frames=frames)
        for n in range(50)
    )
    session.judge(session.next(), Feedback(False, "It broke 50 tests.", broken))
    assert isinstance(session.next(), Candidate)
    for part in ("rolled back. It broke 50 tests.", "test_2", "46 more"):
        assert part in session.told
    assert "as first shown" in session.told and "another cause" in session.told
    assert "calc.py:3 in depth3: return a * b" in session.told
    assert session.told.count("ValueError") == 1
    assert estimate_tokens(session.told) < 550
    assert session.messages[:2] == session.server.requests[0]["messages"]


def test_a_test_that_an_edit_broke_is_shown_once(start):
    files = {"test_calc.py": "def test_limit():\n    limit = 3\n    assert LIMIT == limit\n"}
    session = start(WRONG, WRONG, FIX, files=files)
    broken = Feedback(False, "It broke one.", (Failure("test_calc.py::test_limit"),))
    session.judge(session.next(), broken)
    session.judge(session.next(), broken)
    assert files["test_calc.py"] in session.told
    session.next()
    assert "def test_limit" not in session.told


def test_an_ambiguous_name_lists_only_a_few_places(answer_to):
    files = {f"m{n:02}.py": "def run():\n    pass\n" for n in range(30)}
    answer = answer_to(call("read", symbol="run"), files)
    assert "m10.py:1 and 19 more" in answer and "m11.py" not in answer


def test_shortening_a_message_leaves_no_half_of_a_secret(start):
    session = start(WRONG, FIX)
    failure = Failure("test_add", message=f"ghp_{'a1' * 18} " * 100)
    session.judge(session.next(), Feedback(False, "No better.", (failure,)))
    session.next()
    assert "characters ...]" in session.told and "a1a1" not in session.told


def test_next_edit_builds_on_a_kept_one(start):
    session = start(WRONG, block("calc.py", "a * b", "a + b"))
    session.judge(session.next(), Feedback(True, "It gets further."))
    assert session.next().changes[0].before == CALC.replace("-", "*").encode()
    assert "was kept" in session.told and "another cause" not in session.told


def test_rewind_names_the_edit_that_stands(start):
    session = start(*(block(f"new{n}.py", "", "x = 1") for n in range(4)))
    session.judge(session.next(), Feedback(True, "It fixed one."))
    best = session.task.tree
    session.judge(session.next(), Feedback(True, "It gets further."))
    session.judge(session.next(), Feedback(False, "No better.", rewound=True))
    session.task.tree = best
    session.next()
    assert "earlier ones" in session.told and "edit number 1 left it" in session.told


def test_failures_that_a_kept_edit_reveals_come_with_evidence(start):
    session = start(FIX)
    session.judge(session.next(), Feedback(True, "The module loads."))
    session.task.failures = (Failure("test_hidden"),)
    session.next()
    assert "test_hidden fails" in session.told


@pytest.mark.parametrize(
    ("reply", "reason", "correction"),
    [
        ("", "The reply was empty.", "SEARCH/REPLACE"),
        ("It is the minus.", "The reply held no edit.", "SEARCH/REPLACE"),
        (Message(FIX, finish="length"), "The reply was cut off.", "Nothing in that reply"),
        (Message(finish="content_filter"), "The reply was a refusal.", "stop with a reason"),
        (
            block("calc.py", "return a - c", "return a + b"),
            "The lines to replace are not in calc.py.",
            "        return a - b\n",
        ),
    ],
)
def test_unusable_reply_is_a_misfire_and_gets_a_correction(start, reply, reason, correction):
    session = start(reply, FIX)
    assert session.next() == Misfire("model", reason)
    assert isinstance(session.next(), Candidate)
    assert correction in session.told


def test_a_reply_that_rambled_until_it_was_cut_off_is_not_sent_back_whole(start):
    session = start(Message("And so on. " * 2000, finish="length"), FIX)
    session.next(), session.next()
    assert len(session.messages[2]["content"]) < 1000


def test_call_in_a_cut_off_reply_is_neither_run_nor_sent_back(start):
    session = start(Message(calls=(("probe", '{"code": "pri'),), finish="length"), FIX)
    assert isinstance(session.next(), Misfire)
    session.next()
    assert [sorted(message) for message in session.messages] == [["content", "role"]] * 4


@pytest.mark.parametrize(
    "reply",
    [
        Message("STOP test_is_wrong: It wants 1 == 2.", (("read", {"path": "calc.py"}),)),
        "STOP test_is_wrong: It wants 1 == 2.",
        "I looked. STOP test_is_wrong: It wants 1 == 2.",
        "I looked.\n\n**STOP: test_is_wrong** - It wants 1 == 2.\n",
    ],
)
def test_stopping_ends_the_conversation(start, reply):
    assert list(start(reply).rounds) == [Surrender("model", Obstacle.TEST, "It wants 1 == 2.")]


def test_edit_that_comes_with_a_stop_can_only_be_proposed(start):
    assert start(f"{FIX}\nSTOP needs_a_person: Unsure.").next().ceiling is Outcome.PROPOSED


def test_calls_beside_an_edit_are_answered_after_its_trial(start):
    session = start(Message(WRONG, (("read", {"path": "calc.py"}),)), FIX)
    session.judge(session.next(), Feedback(True, "It gets further."))
    session.next()
    asked, answer, news = session.messages[2:]
    assert answer["tool_call_id"] == asked["tool_calls"][0]["id"]
    assert "return a * b" in answer["content"] and "was kept" in news["content"]


def test_several_calls_in_a_turn_are_all_answered(start):
    session = start(Message(calls=tuple(("probe", {"code": f"p{n}"}) for n in range(9))), FIX)
    session.next()
    answers = [message["content"] for message in session.messages[3:]]
    assert answers[:8] == [f"ran p{n}" for n in range(8)]
    assert answers[8].startswith("Not run")


def test_endless_browsing_becomes_a_misfire(start):
    session = start(call("search", regex="LIMIT"))
    assert isinstance(session.next(), Misfire)
    assert len(session.server.requests) == MOST_TOOL_TURNS + 1
    assert "no more tool calls" in session.told


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        (
            call("read", symbol="Calc.add"),
            "calc.py:2-3 of 6 lines\n    def add(self, a, b):\n        return a - b",
        ),
        (call("read", path="./calc.py", start="6", end=None), "calc.py:6-6 of 6 lines\nLIMIT = 3"),
        (call("search", regex=r"LIMIT = \d", glob="*.py"), "calc.py:6: LIMIT = 3"),
        (call("search", regex=r"LIMIT = \d", glob="**/*.py"), "calc.py:6: LIMIT = 3"),
        (call("search", regex="LIMIT", glob="*.md"), "No line matches."),
    ],
)
def test_tools_answer_from_the_tree(answer_to, reply, answer):
    assert answer_to(reply) == answer


@pytest.mark.parametrize(
    ("reply", "correction"),
    [
        (call("bash", command="ls"), "There is no tool bash"),
        (Message(calls=(("read", "{oops"),)), "JSON is malformed"),
        (call("read", file="calc.py"), "unknown field `file`"),
        (call("read", path="calc.py", start="top"), "`$.start`"),
        (call("read"), "Give a symbol or a path."),
        (call("read", path="calc.py", start=50), "calc.py has 6 lines"),
        (call("read", path="src/calc.py"), "Did you mean calc.py?"),
        (call("read", path="../outside.txt"), "There is no file ../outside.txt."),
        (call("read", path="logo.png"), "not a text file"),
        (call("read", symbol="Calc.sub"), "Nothing named Calc.sub"),
        (call("search"), "missing required field `regex`"),
        (call("search", regex="("), "Bad search"),
        (call("search", regex="a", glob="../*"), "Bad search"),
        (call("search", regex="a", glob="\0"), "Bad "),
        (call("stop", reason="x"), "STOP go in your reply"),
    ],
)
def test_bad_call_gets_a_precise_correction(answer_to, reply, correction):
    answer = answer_to(reply, {"logo.png": b"\x89PNG\0"})
    assert answer.startswith("Error: ") and correction in answer


@pytest.mark.parametrize(
    ("reply", "note"),
    [
        (call("read", path="long.txt"), "start=401"),
        (call("read", path="wide.txt"), "[...]"),
        (call("search", regex="word"), "Narrow the search"),
        (call("probe", code="word " * 50_000), "[...]"),
    ],
)
def test_answers_are_bounded(answer_to, reply, note):
    files = {"long.txt": "word\n" * 9000, "wide.txt": ("word " * 900 + "\n") * 300}
    answer = answer_to(reply, files)
    assert note in answer and len(answer) < 17_000


@pytest.mark.parametrize(
    "reply", [call("read", path="key.txt", start=2, end=2), call("search", regex="Zm9v")]
)
def test_one_line_of_a_private_key_is_still_hidden(answer_to, reply):
    label = "PRIVATE KEY-----"
    answer = answer_to(reply, {"key.txt": f"-----BEGIN {label}\n{'Zm9v' * 16}\n-----END {label}\n"})
    assert "REDACTED_" in answer and "Zm9v" not in answer


def test_overflow_starts_afresh_with_half_the_evidence_and_what_was_tried(start):
    session = start(f"It should multiply.\n{WRONG}", OVERFLOW, FIX)
    session.judge(session.next(), Feedback(False, "Nothing changed."))
    assert isinstance(session.next(), Candidate)
    assert session.task.budgets == [None, 1000]
    assert len(session.messages) == 2
    assert "Rolled back: It should multiply. Nothing changed." in session.told


def test_overflow_that_shrinking_cannot_cure_is_raised(start):
    session = start(OVERFLOW)
    with pytest.raises(ContextOverflow):
        session.next()
    sizes = [len(request["messages"][1]["content"]) for request in session.server.requests]
    assert sizes == [8000, 4000, 2000, 1600]


def test_other_model_errors_pass_through(start):
    with pytest.raises(ModelError, match="refused the key"):
        start(Fault(401)).next()


def test_same_replies_give_the_same_requests(start):
    def requests():
        session = start(call("search", regex="a"), "Hmm.", WRONG, FIX)
        session.next()
        session.judge(session.next(), Feedback(False, "No better."))
        session.next()
        return session.server.requests

    assert requests() == requests()
