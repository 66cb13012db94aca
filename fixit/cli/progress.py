"""Shows a run's events as they happen, on stderr."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

from fixit.cli import output, views
from fixit.core import events
from fixit.core.checks import Report
from fixit.core.events import Purpose, Verdict
from fixit.core.text import counted
from fixit.delivery import summary
from fixit.runs.journal import Listener

_say = partial(output.say, stderr=True)
_MOST_LISTED = 5
_SECONDS_BETWEEN_LINES = 10
_BAR_WIDTH = 24


@contextmanager
def progress() -> Iterator[Listener]:
    with ExitStack() as stack:
        status = output.console(True).status("Starting") if sys.stderr.isatty() else None
        if status:
            stack.enter_context(status)

        said_at = 0.0

        def listen(event: events.Event) -> None:
            nonlocal said_at
            _show(event)
            if isinstance(event, events.Searching) and not status:  # a pipe cannot redraw a bar
                beat = event.seconds // _SECONDS_BETWEEN_LINES
                if beat and beat != said_at:
                    _say(("Search  ", "bold"), _tally(event))
                said_at = beat
            if status and (activity := _next_activity(event)):
                status.update(output.safe(activity).replace("[", r"\["))

        yield listen


def _next_activity(event: events.Event) -> str | None:
    match event:
        case events.Publishing() | events.Prepared():
            return "Publishing"
        case events.Confined():
            return "Running the tests"
        case events.Tested(purpose=Purpose.BASELINE):
            return "Checking that the failures are real"
        case events.Grouped():
            return "Looking for the cause"
        case events.Asking():
            return f"Asking {event.model}"
        case events.Searching():
            done = min(max(event.tried / event.total, event.seconds / event.budget), 1)
            return f"Searching {'━' * round(done * _BAR_WIDTH):·<{_BAR_WIDTH}} {_tally(event)}"
        case events.Searched(finds=[_, *_]):
            return "Trying the patch"
        case events.Replied():
            return "Answering the model's questions" if event.reply.calls else "Trying the patch"
        case events.Tested(purpose=Purpose.TRIAL) if not event.report.failures:
            return "Proving it with the whole command"
    return None


def _show(event: events.Event) -> None:
    match event:
        case events.Started():
            _say(("Testing ", "bold"), str(event.command))
            if event.log and event.log.drift:
                _say(("Unlike CI ", "bold yellow"), "; ".join(event.log.drift[:_MOST_LISTED]))
        case events.Publishing():
            _say(("Publishing ", "bold"), f"for origin/{event.branch}")
        case events.Resumed():
            _say(("Resuming", "bold"))
        case events.Unanswered():
            _say(("Model   ", "bold yellow"), f"{event.cause} Going on with the next one.")
        case events.Confined():
            _say(("Sandbox ", "bold"), event.sandbox)
        case events.Tested(purpose=Purpose.BASELINE) if event.report.failures:
            _show_baseline(event.report)
        case events.Triaged():
            views.excuses(event.excuses, stderr=True)
            for victim, polluter in list(event.polluters.items())[:_MOST_LISTED]:
                _say(("Order   ", "bold"), f"{victim} fails only after {polluter}")
        case events.Blamed(last_good=str()):
            subject = event.message.partition("\n")[0]
            change = f"{event.commit[:7]} {subject}" if event.commit else "uncommitted changes"
            _say(("Broken  ", "bold"), f"by {change}")
        case events.Located():
            views.suspects(event.evidence.suspects[:3], stderr=True)
        case events.Searched():
            _say(("Search  ", "bold"), summary.search(event))
        case events.Attempted():
            style = "green" if event.verdict in (Verdict.BETTER, Verdict.FURTHER) else "yellow"
            verdict = f"{summary.VERDICTS[event.verdict]}. "
            _say((f"Round {event.round} ", "bold"), (verdict, style), event.reason)


def _tally(event: events.Searching) -> str:
    return f"{event.tried:,} of {counted(event.total, 'small edit')}, {event.found} passing"


def _show_baseline(report: Report) -> None:
    total = counted(len(report.results), "check")
    _say(("Failing ", "bold red"), f"{len(report.failures):,} of {total} ({report.seconds:.1f} s)")
    views.failures(list(report.failures.values()), _MOST_LISTED, stderr=True)
