"""What a run is busy with, as its events show it. Reruns go on behind the other phases."""

from collections import Counter
from enum import StrEnum
from itertools import pairwise

from fixit.core import events
from fixit.core.events import Purpose
from fixit.runs.story import PAUSES, Story


class Phase(StrEnum):
    STARTING = "starting"
    BUILDING = "building the image"
    REPRODUCING = "running the tests"
    TRIAGING = "checking that the failures are real"
    LOCATING = "looking for the cause"
    ASKING = "asking the model"
    ANSWERING = "answering its questions"
    SEARCHING = "searching"
    TRYING = "trying patches"
    PROVING = "proving the patch"
    PUBLISHING = "publishing"


def phase_after(event: events.Event, current: Phase) -> Phase:
    match event:
        case events.Publishing() | events.Prepared():
            return Phase.PUBLISHING
        case events.Building():
            return Phase.BUILDING
        case events.Confined():
            return Phase.REPRODUCING
        case events.Tested(purpose=Purpose.BASELINE):
            return Phase.TRIAGING
        case events.Grouped():
            return Phase.LOCATING
        case events.Asking():
            return Phase.ASKING
        case events.Searching():
            return Phase.SEARCHING
        case events.Replied() if event.reply.calls:
            return Phase.ANSWERING
        case events.Replied() | events.Searched() | events.Executed():
            return Phase.TRYING
        case events.Tested(purpose=Purpose.TRIAL) if not event.report.failures:
            return Phase.PROVING
    return current


def seconds_by_phase(story: Story) -> dict[Phase, float]:
    spent: Counter[Phase] = Counter()
    phase = Phase.STARTING
    for earlier, entry in pairwise(story.entries):
        phase = phase_after(earlier.event, phase)
        if not isinstance(entry.event, PAUSES):
            # A search stores nothing until its end.
            own = Phase.SEARCHING if isinstance(entry.event, events.Searched) else phase
            spent[own] += round((entry.at - earlier.at) * 1000)
    return {each: spent[each] / 1000 for each in Phase if each in spent}
