"""The Markdown report. All that it says comes from the journal."""

from functools import cache
from typing import TYPE_CHECKING

from fixit.core import events
from fixit.core.text import counted
from fixit.delivery import markdown, summary
from fixit.runs.archive import Run
from fixit.runs.story import Story

if TYPE_CHECKING:
    import jinja2


@cache
def _environment() -> "jinja2.Environment":
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("fixit.delivery"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"code": markdown.code, "block": markdown.block}
    environment.filters |= {"prose": markdown.prose, "counted": counted}
    return environment


def render(template: str, **values: object) -> str:
    return _environment().get_template(f"{template}.md.jinja").render(summary=summary, **values)


def render_report(run: Run, story: Story) -> str:
    located, baseline = story.all(events.Located), story.baseline
    first_failures = list(baseline.failures.values()) if baseline else []
    return render(
        "report",
        run=run,
        story=story,
        end=story.end,
        failures=story.end.remaining if story.end else first_failures[:10],
        suspects=located[-1].evidence.suspects[:5] if located else (),
        blamed=story.last(events.Blamed),
        polluters={v: p for each in story.all(events.Triaged) for v, p in each.polluters.items()},
        searches=story.all(events.Searched),
        attempts=story.all(events.Attempted),
    )
