"""A journal of each released format. Never edit one: later releases must open it as it is."""

import json
import shutil
from pathlib import Path

import msgspec
import pytest

from fixit.core.events import FORMAT_VERSION, Resumed
from fixit.core.redaction import Redactor
from fixit.delivery import actions, summary
from fixit.delivery.report import render_report
from fixit.runs.archive import Run
from fixit.runs.journal import open_journal
from fixit.runs.story import Story


def holds(whole, part):
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def run(tmp_path, request):
    run = Run(tmp_path)
    shutil.copy(Path(__file__).with_name("stored") / f"format-{request.param}.jsonl", run.journal)
    return run


def test_a_stored_run_opens_whole(run):
    story = Story.of(run)
    for entry, line in zip(story.entries, run.journal.read_text().splitlines(), strict=True):
        assert holds(json.loads(msgspec.json.encode(entry)), json.loads(line))
    assert story.outcome == "fixed"
    assert "-    return a - b\n+    return a + b" in render_report(run, story)


@pytest.mark.parametrize("torn", [b"", b'{"at":17'], ids=["between lines", "inside a line"])
def test_a_stored_run_that_was_killed_at_any_line_can_be_shown_and_carried_on(run, torn):
    lines, whole = run.journal.read_bytes().splitlines(keepends=True), Story.of(run)
    for count in range(1, len(lines) + 1):
        run.journal.write_bytes(b"".join(lines[:count]) + torn)
        story = Story.of(run)
        assert story.entries == whole.entries[:count]
        assert render_report(run, story).startswith(f"# fixit: {story.outcome or 'unfinished'}")
        assert (summary.as_json(run, story)["patch"] is None) == (story.end is None)
        assert list(actions.annotations(story, ""))
        with open_journal(run.journal, Redactor(), lambda _: None) as journal:
            for entry in story.entries:
                assert not entry.key or journal.step(entry.key, pytest.fail) == entry.event
            journal.record(resumed := Resumed(story.settings))
        *before, last = Story.of(run).entries
        assert (before, last.event) == (story.entries, resumed)
