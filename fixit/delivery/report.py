"""The Markdown report. All that it says comes from the journal."""

from importlib import resources

import jinja2

from fixit.core import events
from fixit.core.text import counted
from fixit.delivery import markdown, summary
from fixit.runs.archive import Run
from fixit.runs.story import Story


def render_report(run: Run, story: Story) -> str:
    environment = jinja2.Environment(
        undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"code": markdown.code, "block": markdown.block}
    environment.filters |= {"prose": markdown.prose, "counted": counted}
    source = resources.files("fixit.delivery").joinpath("templates/report.md.jinja")
    located, baseline = story.all(events.Located), story.baseline
    first_failures = list(baseline.failures.values()) if baseline else []
    return environment.from_string(source.read_text(encoding="utf-8")).render(
        run=run,
        story=story,
        end=story.end,
        failures=story.end.remaining if story.end else first_failures[:10],
        suspects=located[-1].evidence.suspects[:5] if located else (),
        blamed=story.last(events.Blamed),
        polluters={v: p for each in story.all(events.Triaged) for v, p in each.polluters.items()},
        attempts=story.all(events.Attempted),
        summary=summary,
    )
