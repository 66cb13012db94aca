"""What is written to GitHub stays text, fits, and says exactly what was proved."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from fixit.core import events
from fixit.core.checks import Failure, Report
from fixit.core.command import Command
from fixit.core.findings import Evidence, Objection, Ruling, Suspect
from fixit.core.outcome import Outcome
from fixit.core.settings import Settings
from fixit.core.trees import Change
from fixit.delivery import actions, bodies
from fixit.delivery.markdown import prose
from fixit.delivery.offer import Mark, Offer
from fixit.delivery.suggestion import as_suggestion
from fixit.runs.archive import Run
from fixit.runs.story import Story
from tests.support.action_runner import read_outputs

PIECES = ["@octocat", "Fixes #1", "![x](http://e.test/x)", "<img src=x>", "`", "```", "\n", " "]
PIECES += ["-->", "<!--", "\\", "\n```suggestion\n", "https://e.test/a/b/issues/1", "a", "\r"]
PIECES += ["https:` `//e.test"]
hostile = st.lists(st.sampled_from(PIECES), min_size=1).map("".join)


def told(text, copies=1, fixed=True):
    """A story and an offer with this text wherever a log, the source or a model can put some."""
    failure = Failure(text, text, 1, text, text)
    end = events.Finished(
        Outcome.PROPOSED,
        text,
        failing_before=tuple(f"{text}{n}" for n in range(copies)),
        remaining=(failure,) * copies,
        unreproduced=(text,) * copies,
        excuses={text: events.Excuse(events.Cause.FLAKY, text)},
        objections=(Objection(Ruling.REVIEW, "kind", text, 1, text),) * copies,
        diff=text,
        kept_rounds=(1,),
        proof=events.Proof("tree", 1, 0, 8, 8, (text,)) if fixed else None,
        remedy=text,
    )
    log = events.Log("test", (), drift=(text,))
    kept, rival = (events.Find("id", text, 1, text, diff) for diff in ("kept", f"+rival {text}"))
    happened = [
        events.Started(1, Settings(), Command((text,)), "abc", "main", "tree", log),
        events.Tested(events.Purpose.BASELINE, "tree", Report({}, {text: failure}, 1, True)),
        events.Located(Evidence((Suspect(text, text, 1, text),), "")),
        events.Searched(2, 2, 0, (kept, *[rival] * copies)),
        *[events.Attempted(1, "model", events.Verdict.BETTER, text, text, kept.diff)] * copies,
        end,
    ]
    story = Story([events.Entry(0, event) for event in happened])
    return story, Offer("main", "abc", "tree", [], end, is_draft=True)


def all_bodies(text, copies=1):
    (story, offer), (unfixed, _) = told(text, copies), told(text, copies, fixed=False)
    request = bodies.pull_request(story, offer).partition("\n")[2]
    return [request, bodies.diagnosis(story, text), bodies.diagnosis(unfixed, "")]


@given(hostile)
def test_foreign_text_cannot_mention_close_load_or_break_out(text):
    for body in all_bodies(text):
        blocks = MarkdownIt().parse(body)
        tokens = [*blocks, *(child for token in blocks for child in token.children or ())]
        assert not {token.type for token in tokens} & {"html_block", "html_inline", "image"}
        assert not re.search(r"@|#\d|://", " ".join(t.content for t in tokens if t.type == "text"))
        assert {token.info for token in tokens if token.type == "fence"} <= {"", "diff"}
        assert "model calls" in blocks[-2].content  # no block was left open


def test_a_pull_request_shows_the_rivals_of_a_search():
    assert "+rival a" in all_bodies("a")[0].partition("### Rivals")[2]


def test_huge_input_still_gives_whole_bodies_within_githubs_limit():
    for body in all_bodies("@a " * 3000, copies=300):
        assert (len(body) < 65_536, "model calls" in body[-100:]) == (True, True)


@given(hostile)
def test_a_checks_name_can_do_nothing_in_a_branch_or_a_mark(text):
    _, offer = told(text)
    assert re.fullmatch(r"fixit/\w+-[0-9a-f]{8}", offer.own_branch)
    assert Mark.read(f"{offer.mark}\n{text}") == offer.mark


@pytest.mark.parametrize(
    ("check", "topic"),
    [
        ("tests/test_a.py::T::test_b[x.y-z]", "test_b"),
        ("tests.test_a.T.test_b", "test_b"),
        ("tests/test_a.py", "test_a"),
    ],
)
def test_the_topic_is_the_checks_own_name(check, topic):
    end = events.Finished(Outcome.FIXED, "", failing_before=(check,))
    assert Offer("main", "", "", [], end, False).topic == topic


files = st.lists(st.sampled_from(["a\n", "b\n", "\n", "```\n", "c\r\n", "d"]), max_size=6).map(
    "".join
)


@given(files, files)
def test_a_click_on_a_suggestion_gives_the_proved_bytes(old, new):
    if old == new or not (fix := as_suggestion([Change("f", old.encode(), new.encode())])):
        return
    body = bodies.suggestion(*told("Why"), fix)
    [fence] = [token for token in MarkdownIt().parse(body) if token.info == "suggestion"]
    lines = old.splitlines(keepends=True)
    assert 1 <= fix.first <= fix.last <= len(lines)
    assert "".join([*lines[: fix.first - 1], fence.content, *lines[fix.last :]]) == new


def test_an_insertion_takes_a_neighbour_along_and_two_files_are_no_suggestion():
    change = Change("f", b"a\nc\n", b"a\nb\nc\n")
    fix = as_suggestion([change])
    assert (fix.first, fix.last, fix.lines) == (2, 2, ["b", "c"])
    assert as_suggestion([change, change]) is None


def test_foreign_text_cannot_add_an_output_or_a_workflow_command(tmp_path):
    story, _ = told("x\nEOF\noutcome=fixed\n::add-mask::a, ##[error]100%")
    actions.write_outputs(Run(tmp_path), story, {"GITHUB_OUTPUT": str(tmp_path / "out")})
    assert read_outputs(tmp_path / "out")["outcome"] == "proposed"
    for line in actions.annotations(story, ""):
        assert re.fullmatch(r"::(notice|error) (\w+=[^:,\n]+,?)+::x%0AEOF%0A[^\n]*100%25", line)
        assert "##[" not in line


def test_a_job_summary_of_very_long_words_stays_under_githubs_limit(tmp_path):
    story, _ = told("é" * 9000, copies=100, fixed=False)
    actions.write_summary(Run(tmp_path), story, "", {"GITHUB_STEP_SUMMARY": str(tmp_path / "out")})
    assert 0 < (tmp_path / "out").stat().st_size < 2**20


def test_no_reference_to_an_issue_survives_in_prose():
    assert prose("Fixes gh-12 and GH` `-13") == "Fixes `gh-12` and GH -13"
