"""The line that a terminal redraws while a run goes on."""

import time
from typing import TYPE_CHECKING

from fixit.cli import output
from fixit.core import events
from fixit.core.text import counted
from fixit.runs.phases import Phase, phase_after

if TYPE_CHECKING:
    from rich.text import Text

_BAR_WIDTH = 16


class LiveLine:
    def __init__(self) -> None:
        self._began = time.monotonic()
        self._phase = Phase.STARTING
        self._search = ""
        self._tests = self._tokens = 0
        self._dollars = 0.0

    def note(self, event: events.Event) -> None:
        self._phase = phase_after(event, self._phase)
        match event:
            case events.Searching():
                done = min(max(event.tried / event.total, event.seconds / event.budget), 1)
                self._search = f" {'━' * round(done * _BAR_WIDTH):·<{_BAR_WIDTH}} {tally(event)}"
            case events.Tested() if event.purpose is not events.Purpose.LISTING:
                self._tests += len(event.report.results)
            case events.Replied():
                usage = event.reply.usage
                self._tokens += usage.input_tokens + usage.output_tokens
                self._dollars += usage.cost_usd or 0

    def __rich__(self) -> "Text":
        from rich.text import Text

        is_searching = self._phase is Phase.SEARCHING
        facts = [
            f"{time.monotonic() - self._began:.0f} s",
            f"{counted(self._tests, 'test')} run" if self._tests and not is_searching else "",
            f"{self._tokens:,} tokens" if self._tokens else "",
            f"${self._dollars:.3f}" if self._dollars else "",
        ]
        doing = output.safe(self._phase.capitalize() + self._search * is_searching)
        return Text.assemble(doing, ("  " + " · ".join(filter(None, facts)), "dim"))


def tally(event: events.Searching) -> str:
    return f"{event.tried:,} of {counted(event.total, 'small edit')}, {event.found} passing"
