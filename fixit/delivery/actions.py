"""What a GitHub Actions job shows and hands on: outputs, the job summary and annotations."""

import secrets
from collections.abc import Iterator, Mapping
from pathlib import Path
from urllib.parse import quote

from fixit.core import events
from fixit.core.text import printable
from fixit.delivery import summary
from fixit.delivery.markdown import prose
from fixit.delivery.report import render_report
from fixit.runs.archive import Run
from fixit.runs.story import Story

_LARGEST_SUMMARY = 500_000  # bytes; past 1 MiB, GitHub drops a step's summary whole
_MOST_ANNOTATIONS = 10
_IN_TEXT = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_IN_PROPERTY = _IN_TEXT | {":": "%3A", ",": "%2C"}


def write_outputs(run: Run, story: Story, environ: Mapping[str, str]) -> None:
    result = summary.as_json(run, story)
    for name in ("run", "outcome", "summary", "patch", "report", "pull_request"):
        end = secrets.token_hex(16)  # which the value cannot guess, and so cannot add an output
        value = printable(str(result[name] or ""))
        _append(environ.get("GITHUB_OUTPUT"), f"{name.replace('_', '-')}<<{end}\n{value}\n{end}\n")


def write_summary(run: Run, story: Story, note: str, environ: Mapping[str, str]) -> None:
    published = story.last(events.Published)
    link = f" <{quote(published.url, safe=':/#')}>" if published and published.url else ""
    lines = [prose(note), prose(published.summary) + link if published else ""]
    text = "".join(f"> {line}\n\n" for line in lines if line) + render_report(run, story)
    if len(encoded := text.encode()) > _LARGEST_SUMMARY:
        text = encoded[: encoded.rfind(b"\n", 0, _LARGEST_SUMMARY)].decode()
    _append(environ.get("GITHUB_STEP_SUMMARY"), f"{text}\n")


def annotations(story: Story, note: str) -> Iterator[str]:
    """Workflow commands, one to a line."""
    yield _command("notice", summary.headline(story), title=f"fixit: {story.outcome}")
    if note:
        yield _command("warning", note, title="fixit")
    if story.end and story.end.remaining:
        for each in story.suspects[:3]:
            title = f"fixit suspects {each.symbol}"
            yield _command("notice", each.why, title=title, file=each.file, line=each.line)
    for failure in story.first_failures[:_MOST_ANNOTATIONS]:
        text = ": ".join(filter(None, [failure.error_type, failure.message]))
        yield _command("error", text, title=failure.name, file=failure.file, line=failure.line)


def _command(kind: str, text: str, **properties: object) -> str:
    pairs = (f"{k}={_escaped(str(v), _IN_PROPERTY)}" for k, v in properties.items() if v)
    return f"::{kind} {','.join(pairs)}::{_escaped(text, _IN_TEXT)}"


def _escaped(text: str, escapes: dict[str, str]) -> str:
    return printable(text[:1000]).replace("##[", "## [").translate(str.maketrans(escapes))


def _append(path: str | None, text: str) -> None:
    if path:
        with Path(path).open("a", encoding="utf-8") as file:
            file.write(text)
