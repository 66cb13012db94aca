"""A journal of each released format. Never edit one: later releases must open it as it is."""

import json
import shutil
from pathlib import Path

import msgspec
import pytest

from fixit.core.events import FORMAT_VERSION
from fixit.delivery.report import render_report
from fixit.runs.archive import Run
from fixit.runs.story import Story


def holds(whole, part):
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_stored_run_opens_whole(tmp_path, version):
    run = Run(tmp_path)
    shutil.copy(Path(__file__).with_name("stored") / f"format-{version}.jsonl", run.journal)
    story = Story.of(run)
    for entry, line in zip(story.entries, run.journal.read_text().splitlines(), strict=True):
        assert holds(json.loads(msgspec.json.encode(entry)), json.loads(line))
    assert story.outcome == "fixed"
    assert "-    return a - b\n+    return a + b" in render_report(run, story)
