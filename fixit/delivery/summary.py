"""What the terminal, the report and `--json` all say about a run."""

from fixit.core import events
from fixit.core.outcome import Outcome
from fixit.core.text import counted
from fixit.runs.archive import Run
from fixit.runs.phases import seconds_by_phase
from fixit.runs.story import Story

VERDICTS = {
    events.Verdict.BETTER: "kept",
    events.Verdict.FURTHER: "got further",
    events.Verdict.SAME: "rolled back",
    events.Verdict.WORSE: "rolled back",
    events.Verdict.REJECTED: "rejected",
    events.Verdict.REPEATED: "not run",
    events.Verdict.UNUSABLE: "not run",
    events.Verdict.SURRENDERED: "stopped",
}
_NEXT_STEPS = {
    Outcome.FIXED: "`fixit apply {id}` puts the patch in your working tree.",
    Outcome.PROPOSED: "If you agree with the patch, `fixit apply {id}`.",
    Outcome.PARTIAL: "`fixit apply {id}` takes what was fixed.",
    Outcome.UNFIXED: 'Start from the first suspect, or steer with `fixit resume --hint "..."`.',
    Outcome.FLAKY: "Look for what the test leaves to chance: time, order, threads or hashing.",
    Outcome.NOT_REPRODUCED: "Compare the log's commit, command and versions with yours.",
    Outcome.GREEN: "There is nothing to do.",
}


def as_json(run: Run, story: Story) -> dict[str, object]:
    end, usage, published = story.end, story.usage, story.last(events.Published)
    failing = list(story.baseline.failures) if story.baseline else []
    return {
        "run": run.id,
        "outcome": story.outcome,
        "summary": headline(story),
        "patch": str(run.patch) if end and end.proof else None,
        "report": str(run.report),
        "sandbox": story.sandbox,
        "rounds": len(story.all(events.Attempted)),
        "failing_before": failing,
        "failing_after": end.failing_after if end else failing,
        "excused": end.excuses if end else {},
        "usage": {
            "calls": len(story.all(events.Replied)),
            "input_tokens": usage.input_tokens,
            "output_tokens": usage.output_tokens,
            "cost_usd": usage.cost_usd,
        },
        "pull_request": published.pull_request if published else None,
    }


def headline(story: Story) -> str:
    if story.end:
        return story.end.summary
    return story.halt.cause if story.halt else "The run has not finished."


def search(searched: events.Searched) -> str:
    tried = f"{searched.tried:,} of {counted(searched.total, 'small edit')} tried"
    return f"{tried} in {searched.seconds:.1f} s, and {len(searched.finds) or 'none'} passed"


def rivals(story: Story) -> list[events.Find]:
    """What else passed in the searches that the patch came from, and was never turned down."""
    offered = {attempt.diff for attempt in story.all(events.Attempted)}
    in_patch = {attempt.diff for attempt in story.kept}
    fruitful = (s for s in story.all(events.Searched) if any(f.diff in in_patch for f in s.finds))
    return [find for searched in fruitful for find in searched.finds if find.diff not in offered]


def proof(story: Story, proved: events.Proof, end: events.Finished | None = None) -> str:
    red = len(ending.failing_after) if (ending := end or story.end) else 0
    counts = [f"{proved.passed:,} passed", f"{red:,} failed", f"{proved.skipped:,} skipped"]
    has_tests = proved.passed or red or proved.skipped
    result = f": {', '.join(counts)}" if has_tests else ", and succeeded"
    place = "on a fresh copy" if story.sandbox == "none" else f"in a fresh {story.sandbox} sandbox"
    return (
        f"The whole command ran {place}{result}. The repaired checks failed"
        f" {counted(proved.runs_before, 'run')} out of {proved.runs_before} without the patch,"
        f" and passed {proved.runs_after} out of {proved.runs_after} with it."
    )


def cost(story: Story) -> str:
    return f"{spending(story)}, {story.seconds:.1f} s"


def times(story: Story) -> str:
    spent = seconds_by_phase(story).items()
    return ", ".join(f"{seconds:.1f} s {phase}" for phase, seconds in spent if seconds >= 0.05)


def spending(story: Story) -> str:
    usage, calls = story.usage, len(story.all(events.Replied))
    parts = [counted(calls, "model call")]
    if calls:
        cached = f" ({usage.cached_tokens:,} cached)" if usage.cached_tokens else ""
        parts.append(f"{usage.input_tokens:,} tokens in{cached}, {usage.output_tokens:,} out")
        parts.append("price unknown" if usage.cost_usd is None else f"${usage.cost_usd:.4f}")
    return ", ".join(parts)


def next_step(run: Run, story: Story) -> str:
    if not (end := story.end):
        remedy = f"{story.halt.remedy} Then carry on" if story.halt else "Carry on"
        return f"{remedy} with `fixit resume {run.id}`."
    if story.last(events.Applied):
        return "The patch has been applied: review it with `git diff`, and commit."
    if (published := story.last(events.Published)) and published.pull_request:
        return f"Review the fix at {published.url or published.pull_request}"
    usual = _NEXT_STEPS[end.outcome].format(id=run.id)
    return f"{usual} {end.remedy}".strip() if end.proof else end.remedy or usual
