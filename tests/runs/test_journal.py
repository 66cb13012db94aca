import pytest
from hypothesis import given
from hypothesis import strategies as st

from fixit.core import events
from fixit.core.checks import Failure, Frame, Report, Status
from fixit.core.command import Command
from fixit.core.conversation import Reply, ToolCall, Usage
from fixit.core.errors import UsageError
from fixit.core.redaction import Redactor
from fixit.core.settings import Settings
from fixit.runs.journal import open_journal, read_entries

START = events.Started(1, Settings(), Command(("pytest",)), "c0ffee", "main", "7ee", None)
TEXT = st.text(max_size=20)
FAILURES = st.builds(
    Failure, TEXT, message=TEXT, frames=st.tuples(st.builds(Frame, TEXT, st.integers(1, 9)))
)
REPORTS = st.builds(
    Report,
    st.dictionaries(TEXT, st.sampled_from(Status), max_size=3),
    st.dictionaries(TEXT, FAILURES, max_size=2),
    st.integers(0, 255),
    st.booleans(),
)
REPLIES = st.builds(Reply, TEXT, st.just(Usage()), st.tuples(st.builds(ToolCall, TEXT, TEXT, TEXT)))
EVENTS = st.one_of(
    st.builds(events.Tested, st.sampled_from(events.Purpose), TEXT, REPORTS),
    st.builds(events.Replied, REPLIES, st.floats(0, 9)),
    st.builds(events.Attempted, st.integers(1, 9), TEXT, st.sampled_from(events.Verdict), TEXT),
)
REPLIED = events.Replied(Reply("an edit", Usage()), 1.0)


def journal_at(path, listener=lambda _: None, known=frozenset()):
    return open_journal(path, Redactor(known), listener)


def never():
    raise AssertionError("the step was done again")


@given(st.lists(EVENTS, max_size=4), st.floats(0, 1))
def test_a_journal_cut_at_any_byte_keeps_every_whole_event_and_can_go_on(
    tmp_path_factory, written, share
):
    path = tmp_path_factory.mktemp("run") / "journal"
    with journal_at(path) as journal:
        for event in (START, *written):
            journal.record(event)
    whole = path.read_bytes()
    first = whole.index(b"\n") + 1
    cut = whole[: first + round(share * (len(whole) - first))]
    path.write_bytes(cut)
    with journal_at(path) as journal:
        journal.record(REPLIED)
    survivors = [START, *written][: cut.count(b"\n")]
    assert [entry.event for entry in read_entries(path)] == [*survivors, REPLIED]


def test_a_step_is_done_once_and_shown_once_in_each_sitting(tmp_path):
    with journal_at(tmp_path / "journal") as journal:
        journal.record(START)
        journal.step("call:1", lambda: REPLIED)
    shown = []
    with journal_at(tmp_path / "journal", shown.append) as journal:
        assert [journal.step("call:1", never) for _ in range(2)] == [REPLIED, REPLIED]
    assert shown == [REPLIED]


@pytest.mark.parametrize(("replies", "expected"), [([], "new"), ([REPLIED], "old")])
def test_after_an_error_findings_are_kept_only_if_a_reply_rests_on_them(
    tmp_path, replies, expected
):
    with journal_at(tmp_path / "journal") as journal:
        journal.record(START)
        journal.step("probe", lambda: events.Probed("", "old"))
        for reply in replies:
            journal.record(reply, "call:1")
        journal.record(events.Overflowed("Too long.", ""), "call:2")
        journal.record(events.Halted("It broke.", "Mend it."))
    with journal_at(tmp_path / "journal") as journal:
        assert journal.step("probe", lambda: events.Probed("", "new")).output == expected
        assert journal.step("call:2", lambda: REPLIED) == REPLIED


def test_a_live_run_sees_an_event_as_a_resumed_one_will(tmp_path):
    secret = 'pa"ss\\Word-123'
    with journal_at(tmp_path / "journal", known=frozenset([secret])) as journal:
        journal.record(START)
        seen = journal.record(events.Probed("", f"a\n{secret}"))
    assert seen.output.startswith("a\nREDACTED_")
    assert list(read_entries(tmp_path / "journal"))[1].event == seen


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'"format":1', b'"format":2', "newer fixit"),
        (b'"replied"', b"\xff", "Line 2 .* is damaged"),
    ],
)
def test_a_newer_or_damaged_journal_is_named(tmp_path, old, new, message):
    path = tmp_path / "journal"
    with journal_at(path) as journal:
        journal.record(START)
        journal.record(REPLIED)
    path.write_bytes(path.read_bytes().replace(old, new))
    with pytest.raises(UsageError, match=message):
        list(read_entries(path))
