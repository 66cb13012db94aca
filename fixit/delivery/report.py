"""The Markdown report. All that it says comes from the journal."""

from fixit.core import events
from fixit.core.templates import Templates
from fixit.delivery import summary
from fixit.delivery.markdown import block, code, prose
from fixit.runs.archive import Run
from fixit.runs.story import Story

_TEMPLATES = Templates(__package__, "templates", {"block": block, "code": code, "prose": prose})


def render(template: str, story: Story, **values: object) -> str:
    shared = {
        "story": story,
        "summary": summary,
        "blamed": story.last(events.Blamed),
        "attempts": story.all(events.Attempted),
    }
    return _TEMPLATES.render(f"{template}.md", shared | values)


def render_report(run: Run, story: Story) -> str:
    return render(
        "report",
        story,
        run=run,
        end=story.end,
        failures=story.end.remaining if story.end else story.first_failures[:10],
        polluters={v: p for each in story.all(events.Triaged) for v, p in each.polluters.items()},
        searches=story.all(events.Searched),
    )
