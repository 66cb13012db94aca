"""Vitest."""

from collections.abc import Iterator

from fixit.core.checks import Category, Failure
from fixit.languages.javascript.logs.stack import SOURCE, in_project, own_frame, read_error
from fixit.languages.logs.format import LogFormat
from fixit.languages.logs.text import Trace, before, lines, numbered, pick, sections, slashed

_SUMMARY = r" *Test Files  .*\(\d+\)"
_FILE = rf"(?:\|[^|\n]+\| +|[^\s>]+  +| [^>\n]{{1,60}}?  )?(?P<file>[^\s>]+{SOURCE})"
_HEADING = rf" ?FAIL  {_FILE}(?::\d+)*(?P<title> > .+| \[ .+ \])$"
_END = rf"⎯{{3}}|{_SUMMARY}"
_UNHANDLED = r"⎯+ (Un(?:handled|caught) (?:Rejection|Error|Exception)) ⎯+"
# Redirected in PowerShell, the cross comes out in the console's code page.
_CROSS = r"(?:\xd7|├ù|Ã—)"
_CROSSED = rf" +{_CROSS} (?P<title>.+?)(?: \d+m?s)?(?: \(retry x\d+\))?$(?P<why>(?:\n +→ .*)*)"


def _read(text: str) -> list[Failure]:
    return list(_detailed(text)) or list(_listed(text)) or list(_unhandled(text))


def _detailed(text: str) -> Iterator[Failure]:
    """Tests that fail alike are stacked above one error."""
    stacked = []
    for heading, body in sections(_HEADING, text):
        stacked.append((slashed(heading["file"]), heading["title"]))
        if body.strip():
            trace = read_error(before(_END, body))
            for file, title in stacked:
                name, hides = (file, file) if title.startswith(" [") else (file + title, None)
                yield trace.failure(name, own_frame(trace, file), file, hides)
            stacked = []


def _listed(text: str) -> Iterator[Failure]:
    """The errors go to stderr. Without it, only the list of tests is left."""
    for heading, body in sections(rf" \S{{1,3}} {_FILE} +\(\d+ tests? \| \d+ failed.*", text):
        file = slashed(heading["file"])
        yield from numbered(
            Trace(None, test["why"].replace("→ ", "")).failure(
                f"{file} > {test['title']}", None, file
            )
            for test in lines(_CROSSED, before(_SUMMARY, body))
        )


def _unhandled(text: str) -> Iterator[Failure]:
    for heading, body in sections(_UNHANDLED, text):
        trace = read_error(before(_END, body))
        yield trace.failure(heading[1], pick(trace.frames[::-1], in_project))


VITEST = LogFormat(Category.TEST, ("FAIL", " failed", "⎯ Unhandled"), _read, signature=_SUMMARY)
