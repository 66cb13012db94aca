"""How failures, suspects, diffs and whole runs look in a terminal."""

import sys
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from fixit.cli.output import console, safe, say
from fixit.core import events
from fixit.core.checks import CheckId, Failure
from fixit.core.findings import Suspect
from fixit.core.outcome import Outcome
from fixit.core.text import counted, some
from fixit.delivery import summary
from fixit.languages.logs.summary import summary_of
from fixit.runs.archive import Run
from fixit.runs.story import Story

if TYPE_CHECKING:
    from fixit.intake.log import ParsedLog

_COLOURS = {Outcome.FIXED: "green", Outcome.GREEN: "green", Outcome.UNFIXED: "red"}
_COLOURS[Outcome.ERROR] = "red"
_DIFF_STYLES = (("+++", "bold"), ("---", "bold"), ("+", "green"), ("-", "red"), ("@@", "cyan"))
_LONGEST_MESSAGE = 200
_MOST_RIVALS, _RIVAL_LINES = 3, 4


def failures(found: Sequence[Failure], most: int, stderr: bool = False) -> None:
    for failure in found[:most]:
        place = f"  {failure.file}:{failure.line}" if failure.file and failure.line else ""
        named = failure.file and failure.name.startswith(failure.file)
        say(failure.name, ("" if named else place, "dim"), indent=2, stderr=stderr)
        first_line = summary_of(failure.message)[:_LONGEST_MESSAGE]
        kind = "" if first_line.startswith(failure.error_type or "") else failure.error_type
        if message := ": ".join(filter(None, [kind, first_line])):
            say((message, "dim"), indent=4, stderr=stderr)
    if len(found) > most:
        say(f"and {len(found) - most:,} more", indent=2, stderr=stderr)


def failure_as_json(failure: Failure) -> dict[str, object]:
    """With every key, where the journal leaves empty ones out."""
    frames = [{"file": f.file, "line": f.line, "function": f.function} for f in failure.frames]
    keys = ("name", "file", "line", "error_type", "message")
    return {key: getattr(failure, key) for key in keys} | {"frames": frames}


def suspect_as_json(suspect: Suspect) -> dict[str, object]:
    return {key: getattr(suspect, key) for key in ("file", "symbol", "line", "why")}


def log(parsed: "ParsedLog") -> None:
    if not parsed.recognised:
        say("The log is empty, or shows no test run or CI job that fixit knows.")
        return
    facts = {"Category": parsed.category, "Command": parsed.command, "Folder": parsed.directory}
    for label, fact in (facts | {"Cause": parsed.cause}).items():
        if fact:
            say((f"{label:9}", "bold"), fact)
    say(("Failures ", "bold"), f"{len(parsed.failures):,}")
    failures(parsed.failures, most=100)


def suspects(ranked: Sequence[Suspect], stderr: bool = False) -> None:
    if ranked:
        say(("Suspects", "bold"), stderr=stderr)
    for suspect in ranked:
        say((suspect.symbol, "cyan"), f"  {suspect.file}:{suspect.line}", indent=2, stderr=stderr)
        say((suspect.why, "dim"), indent=4, stderr=stderr)


def excuses(found: Mapping[CheckId, events.Excuse], stderr: bool = False) -> None:
    for excuse in list(dict.fromkeys(found.values()))[:10]:
        checks = [check for check, own in found.items() if own == excuse]
        say(("Set aside ", "bold yellow"), f"{some(checks)} ({excuse.cause})", stderr=stderr)
        say(f"{excuse.reason} {excuse.remedy}".strip(), indent=4, stderr=stderr)


def ending(run: Run, story: Story) -> None:
    say()
    if story.end and story.end.proof:
        for cause in story.causes:
            say(cause)
            say()
        for line in story.end.diff.splitlines():
            style = next((style for start, style in _DIFF_STYLES if line.startswith(start)), "")
            say((line, style), wrap=False)
        say()
    say(_outcome(story), f": {summary.headline(story)}")
    for objection in story.end.objections if story.end else ():
        say(("Review  ", "bold yellow"), str(objection))
    for rival in summary.rivals(story)[:_MOST_RIVALS]:
        _rival(rival)
    if story.end and story.end.proof:
        say(("Proof   ", "bold"), summary.proof(story, story.end.proof))
    say(("Cost    ", "bold"), summary.cost(story))
    is_below = run.report.is_relative_to(Path.cwd())
    report = run.report.relative_to(Path.cwd()) if is_below else run.report
    say(("Report  ", "bold"), str(report), wrap=False)
    if published := story.last(events.Published):
        say(("GitHub  ", "bold"), f"{published.summary} {published.url}".strip(), wrap=False)
    say(("Next    ", "bold"), summary.next_step(run, story))


def history(stories: Mapping[Run, Story]) -> None:
    for run, story in stories.items():
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(story.entries[0].at))
        outcome, style = ("running", "bold") if run.is_open() else _outcome(story)
        cost = f"  ${story.usage.cost_usd:.4f}" if story.usage.cost_usd else ""
        rounds = counted(len(story.all(events.Attempted)), "round")
        facts = rounds + cost + ("  applied" if story.last(events.Applied) else "")
        say(f"{run.id}  {when}  ", (f"{outcome:14}", style), f"  {facts}", wrap=False)
    ended = Counter(story.outcome for story in stories.values() if story.outcome)
    totals = [counted(len(stories), "run"), *(f"{n} {each}" for each, n in ended.most_common())]
    everything = Story([entry for story in stories.values() for entry in story.entries])
    say(("Total   ", "bold"), f"{', '.join(totals)}; {summary.spending(everything)}")


def report(markdown: str) -> None:
    if not sys.stdout.isatty():
        say(markdown.rstrip())
        return
    from rich.markdown import Markdown

    console(False).print(Markdown(safe(markdown), hyperlinks=False))


def _rival(find: events.Find) -> None:
    say(("Rival   ", "bold yellow"), f"{find.path}:{find.line} also passes by {find.kind}")
    changed = [line for line in find.diff.splitlines()[2:] if line.startswith(("+", "-"))]
    for line in changed if len(changed) <= _RIVAL_LINES else ():  # the report has them all
        say((f"{line[0]} {line[1:].strip()}", "dim"), indent=8, wrap=False)


def _outcome(story: Story) -> tuple[str, str]:
    outcome = story.outcome
    return (
        outcome or "unfinished",
        f"bold {_COLOURS.get(outcome, 'yellow') if outcome else 'yellow'}",
    )
