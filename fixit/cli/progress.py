"""Shows a run's events as they happen, on stderr."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from textwrap import shorten

from fixit.cli import output, views
from fixit.cli.live import LiveLine, tally
from fixit.core import events
from fixit.core.checks import Report
from fixit.core.events import Purpose, Verdict
from fixit.core.findings import Suspect
from fixit.core.text import counted
from fixit.delivery import summary
from fixit.runs.journal import Listener

_say = partial(output.say, stderr=True)
_MOST_LISTED = 5
_WIDEST_STEP = 70
_SECONDS_BETWEEN_LINES = 10


@contextmanager
def progress() -> Iterator[Listener]:
    with ExitStack() as stack:
        line, said_at = LiveLine(), 0.0
        named: set[tuple[Suspect, ...]] = set()
        if is_live := sys.stderr.isatty():
            stack.enter_context(output.console(True).status(line))

        def listen(event: events.Event) -> None:
            nonlocal said_at
            line.note(event)
            _show(event)
            if isinstance(event, events.Located) and event.evidence.suspects[:3] not in named:
                named.add(event.evidence.suspects[:3])
                views.suspects(event.evidence.suspects[:3], stderr=True)
            if isinstance(event, events.Asking) and not is_live:
                _say(("Asking  ", "bold"), event.model)
            if isinstance(event, events.Searching) and not is_live:  # a pipe cannot redraw a bar
                beat = event.seconds // _SECONDS_BETWEEN_LINES
                if beat and beat != said_at:
                    _say(("Search  ", "bold"), tally(event))
                said_at = beat

        yield listen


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
        case events.Building():
            _say(("Image   ", "bold"), (shorten(event.step, _WIDEST_STEP), "dim"))
        case events.Confined():
            _say(("Sandbox ", "bold"), event.sandbox)
        case events.Tested(purpose=Purpose.BASELINE) if event.report.failures:
            _show_baseline(event.report)
        case events.Tested(purpose=Purpose.PROOF) if event.report.seconds > _SECONDS_BETWEEN_LINES:
            _say(("Ran     ", "bold"), f"the whole command in {event.report.seconds:.0f} s")
        case events.Triaged():
            views.excuses(event.excuses, stderr=True)
            for victim, polluter in list(event.polluters.items())[:_MOST_LISTED]:
                _say(("Order   ", "bold"), f"{victim} fails only after {polluter}")
        case events.Blamed(last_good=str()):
            subject = event.message.partition("\n")[0]
            change = f"{event.commit[:7]} {subject}" if event.commit else "uncommitted changes"
            _say(("Broken  ", "bold"), f"by {change}")
        case events.Searched():
            _say(("Search  ", "bold"), summary.search(event))
        case events.Attempted():
            style = "green" if event.verdict in (Verdict.BETTER, Verdict.FURTHER) else "yellow"
            verdict = f"{summary.VERDICTS[event.verdict]}. "
            origin = "" if event.origin == "model" else f" ({event.origin})"
            _say((f"Round {event.round} ", "bold"), (verdict, style), event.reason, (origin, "dim"))


def _show_baseline(report: Report) -> None:
    total = counted(len(report.results), "check")
    _say(("Failing ", "bold red"), f"{len(report.failures):,} of {total} ({report.seconds:.1f} s)")
    views.failures(list(report.failures.values()), _MOST_LISTED, stderr=True)
